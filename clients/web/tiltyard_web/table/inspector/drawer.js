// The side panel, with tabs for the log, the timeline and the socket's messages; or with a sandbox's editor.

import { h } from "../dom.js";
import { editorPane } from "../playtest/editor-pane.js";
import { t } from "../words.js";
import { logTab } from "./log-tab.js";
import { messagesTab } from "./messages-tab.js";
import { timelineTab } from "./timeline-tab.js";

/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */
/** @import {WordKey} from "../words.js" */

/** @type {Record<string, [WordKey, (context: RenderContext) => Child]>} */
const TABS = {
  log: ["header.log", logTab],
  timeline: ["inspector.timeline", timelineTab],
  messages: ["inspector.messages", messagesTab],
};

/** @param {RenderContext} context */
export function drawer(context) {
  const { screen } = context;
  if (!screen.drawer) return undefined;
  const tabs = Object.entries(TABS).map(([id, [name]]) =>
    h(
      "button.tab",
      {
        role: "tab",
        "aria-selected": String(id === screen.drawer),
        onclick: () => screen.show({ drawer: id }),
      },
      t(name),
    ),
  );
  const close = h(
    "button.tab.close",
    { "aria-label": t("button.close"), onclick: () => screen.show({ drawer: "" }) },
    "✕",
  );
  if (screen.drawer === "editor")
    return h(
      "aside.drawer",
      null,
      h("div.drawer-header", null, h("b.drawer-title", null, t("editor.title")), close),
      editorPane(context),
    );
  return h(
    "aside.drawer",
    null,
    h("div.drawer-header", null, h("div.tabs", { role: "tablist" }, tabs), close),
    TABS[screen.drawer][1](context),
  );
}

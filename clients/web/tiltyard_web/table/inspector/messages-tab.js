// The drawer's tab that lists the socket's messages.

import { h } from "../dom.js";
import { t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function messagesTab({ screen }) {
  const items = screen.messageLog.items.map(({ key, direction, message }) => {
    const onclick = () =>
      screen.show({
        dialog: {
          title: message.kind,
          body: () => h("pre.raw-json", null, JSON.stringify(message, null, 2)),
        },
      });
    const summary =
      message.type ??
      message.code ??
      (message.sequence ? t("inspector.sequence", { sequence: message.sequence }) : "");
    return h(
      "li",
      { key },
      h(
        `button.message.${direction}`,
        { onclick },
        direction === "in" ? "← " : "→ ",
        h("b", null, message.kind),
        ` ${summary}`,
      ),
    );
  });
  return h("div.pane.from-bottom", null, h("ol.messages", null, items));
}

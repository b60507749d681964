// The log, and beside it the designer's tools: the timeline and the raw messages.

import { h } from "../dom.js";
import { attempt } from "../notices.js";
import { trace } from "./trace.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @import {Child, Tree} from "../dom.js" */
/** @import {Line} from "../play/narration.js" */
/** @import {Scene} from "../play/scene.js" */
/** @import {Sitting} from "../play/sitting.js" */

/** @type {Record<string, [string, (scene: Scene) => Child]>} */
const TABS = { log: ["Log", log], timeline: ["Timeline", timeline], messages: ["Messages", messages] };
/** Lines never change, so each is built once. @type {WeakMap<Line, Tree>} */
const entries = new WeakMap();

/** @param {Scene} scene */
export function drawer(scene) {
  const { sitting } = scene;
  if (!sitting.drawer) return undefined;
  const tabs = Object.entries(TABS).map(([id, [name]]) =>
    h(
      "button.tab",
      {
        role: "tab",
        "aria-selected": String(id === sitting.drawer),
        onclick: () => sitting.show({ drawer: id }),
      },
      name,
    ),
  );
  const close = h(
    "button.tab.close",
    { "aria-label": "Close", onclick: () => sitting.show({ drawer: "" }) },
    "✕",
  );
  return h(
    "aside.drawer",
    null,
    h("div.tabs", { role: "tablist" }, tabs, close),
    TABS[sitting.drawer][1](scene),
  );
}

/** @param {Scene} scene */
function log({ sitting, playback }) {
  const lines = playback.log.map((line) => entry(sitting, line));
  return h(
    "div.pane.from-bottom",
    null,
    lines.length
      ? h("ol.log", null, lines)
      : h("p.hint", null, "What happens from now on is written here. The timeline has what came before."),
  );
}

/** @param {Sitting} sitting @param {Line & {frame: Frame, key?: number}} line */
function entry(sitting, line) {
  const { text, icon, tone, frame, key } = line;
  const onclick = () => sitting.show({ dialog: { title: text, body: ({ board }) => trace(board, frame) } });
  const words = frame.applications
    ? h("button.traced", { onclick, title: "Show the calculation" }, text)
    : h("span", null, text);
  const tree =
    entries.get(line) ?? h(`li.${tone ?? "effect"}`, { key }, icon && h("span.icon", null, icon), words);
  entries.set(line, tree);
  return tree;
}

/** @param {Scene} scene */
function timeline({ sitting, board }) {
  const { timeline: time, connection } = sitting;
  const [last, at] = [connection.head.sequence, time.wanted ?? connection.head.sequence];
  const canBranch = board.mode.solo || board.mode.sandbox || connection.head.runOutcome;
  const step = (/** @type {number} */ to, /** @type {string} */ label, /** @type {string} */ sign) =>
    h(
      "button.button",
      { disabled: to < 1 || to > last, "aria-label": label, onclick: () => time.seek(to) },
      sign,
    );
  const oninput = (/** @type {Event} */ event) =>
    time.seek(/** @type {HTMLInputElement} */ (event.target).valueAsNumber);
  const toPresent = () => {
    time.leave();
    sitting.draw();
  };
  return h(
    "div.pane.timeline",
    null,
    h("h3", null, `Command ${at} of ${last}`),
    h(
      "div.scrubber",
      null,
      step(at - 1, "Earlier", "‹"),
      h("input", { type: "range", min: 1, max: last, value: at, "aria-label": "Command", oninput }),
      step(at + 1, "Later", "›"),
    ),
    h(
      "div.row",
      null,
      h(
        "button.button.primary",
        { disabled: !canBranch, onclick: () => attempt(() => time.branch(at)) },
        "Branch from here",
      ),
      h("button.button", { disabled: !time.wanted, onclick: toPresent }, "Back to now"),
    ),
    !canBranch && h("p.hint", null, "A game between players can be branched once it is over."),
    time.point
      ? h(
          "ol.log",
          null,
          time.point.lines.map((line) => entry(sitting, line)),
        )
      : h(
          "p.hint",
          null,
          "Drag the slider to see the table after any command. An underlined change opens its calculation.",
        ),
  );
}

/** @param {Scene} scene */
function messages({ sitting }) {
  const items = sitting.messages.map(({ key, direction, message }) => {
    const onclick = () =>
      sitting.show({
        dialog: { title: message.kind, body: () => h("pre.raw", null, JSON.stringify(message, null, 2)) },
      });
    const gist = message.type ?? message.code ?? (message.sequence ? `sequence ${message.sequence}` : "");
    return h(
      "li",
      { key },
      h(
        `button.message.${direction}`,
        { onclick },
        direction === "in" ? "← " : "→ ",
        h("b", null, message.kind),
        ` ${gist}`,
      ),
    );
  });
  return h("div.pane.from-bottom", null, h("ol.messages", null, items));
}

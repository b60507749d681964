// The drawer's tab that lists what has happened.

import { h } from "../dom.js";
import { t } from "../words.js";
import { trace } from "./trace.js";

/** @import {VNode} from "../dom.js" */
/** @import {LogEntry} from "../play/frame-reader.js" */
/** @import {RenderContext} from "../play/render-context.js" */
/** @import {GameScreen} from "../play/game-screen.js" */

/**
 * A line never changes, so its element is built once for each screen.
 * @type {WeakMap<GameScreen, WeakMap<LogEntry, VNode>>}
 */
const treesByScreen = new WeakMap();

/** @param {RenderContext} context */
export function logTab({ screen, playback }) {
  const lines = playback.log.items.map((line) => logEntry(screen, line));
  return h(
    "div.pane.from-bottom",
    null,
    lines.length ? h("ol.log", null, lines) : h("p.hint", null, t("inspector.emptyLog")),
  );
}

/** @param {GameScreen} screen @param {LogEntry & {key?: number}} line */
export function logEntry(screen, line) {
  const { text, icon, tone, frame, key } = line;
  const onclick = () => screen.show({ dialog: { title: text, body: ({ board }) => trace(board, line) } });
  const content =
    frame.type === "resource.changed" && frame.applications
      ? h("button.trace-link", { onclick, title: t("inspector.showCalculation") }, text)
      : h("span", null, text);
  const treeByLine = treesByScreen.get(screen) ?? new WeakMap();
  treesByScreen.set(screen, treeByLine);
  const tree =
    treeByLine.get(line) ?? h(`li.${tone ?? "effect"}`, { key }, icon && h("span.icon", null, icon), content);
  treeByLine.set(line, tree);
  return tree;
}

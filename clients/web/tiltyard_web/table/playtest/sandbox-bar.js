// The bar above a sandbox's table: the seats that this tab plays, and the way to the editor.

import { h } from "../dom.js";
import { t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function sandboxBar({ board, screen }) {
  if (!board.mode.sandbox || !board.seatId) return undefined;
  const { playtest } = screen;
  const seatButton = (/** @type {string} */ id) =>
    h(
      "button.button",
      { key: id, "aria-current": id === board.seatId && "true", onclick: () => playtest?.pick(id) },
      board.appearance(id).name,
    );
  const isOpen = screen.drawer === "editor";
  return h(
    "div.table-bar.sandbox-bar",
    null,
    playtest &&
      h(
        "div.seats",
        { role: "group", "aria-label": t("editor.playAs") },
        h("span.hint", null, t("editor.playAs")),
        playtest.seats.map(seatButton),
      ),
    h(
      "button.button",
      { "aria-expanded": String(isOpen), onclick: () => screen.show({ drawer: isOpen ? "" : "editor" }) },
      t("editor.open"),
    ),
  );
}

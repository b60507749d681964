// What the others can do about a player who has stayed away.

import { h } from "../dom.js";
import { tryOrNotify } from "../notices.js";
import { t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function absenceBars(context) {
  const { board, screen } = context;
  if (screen.connection.head.runOutcome || screen.timeline.board) return undefined;
  return screen.connection.absent
    .filter((id) => board.entity(id)?.alive)
    .map((id) => absenceBar(context, id));
}

/** @param {RenderContext} context @param {string} id */
function absenceBar({ board, screen }, id) {
  const { connection } = screen;
  const [{ name }, isPlayedByAi] = [board.appearance(id), board.entity(id)?.controller === "AI"];
  const canDecide = board.seatId !== id && board.entity(board.seatId)?.alive && screen.isOnline;
  const button = (/** @type {string} */ label, /** @type {() => unknown} */ work) =>
    h("button.button", { key: label, onclick: () => tryOrNotify(work) }, label);
  const text =
    id === board.seatId
      ? t("absence.own")
      : isPlayedByAi
        ? t("absence.aiPlays", { name })
        : t("absence.other", { name });
  return h(
    "div.table-bar.absence",
    { key: id, role: "status" },
    h("p", null, text),
    canDecide &&
      h(
        "div.row",
        null,
        board.areOpposed(board.viewpointId, id) &&
          button(t("absence.claimVictory"), () => connection.claimVictory(id)),
        !isPlayedByAi && button(t("absence.replace"), () => connection.replaceWithAi(id)),
      ),
  );
}

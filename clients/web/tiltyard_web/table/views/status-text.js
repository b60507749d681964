// The sentence that says what the game waits for.

import { formatList } from "../format.js";
import { parseInputId } from "../play/press-sequences.js";
import { formatRange, joinSentences, t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context @returns {string} */
export function statusText(context) {
  const { board, screen, selection, playback } = context;
  const { run, view } = board;
  if (screen.timeline.point) return t("status.lookingBack", { sequence: screen.timeline.point.sequence });
  if (selection) return promptText(context, selection);
  if (run.outcome) return t("status.over");
  if (run.awaitingLoadouts || (!view.flow && !run.stage)) return t("status.notBegun");
  if (playback.isPlaying) return playback.headline;
  const others = board.awaitedActors.filter((id) => id && id !== board.seatId);
  const names = formatList(others.map((id) => board.appearance(id).name));
  return names && t("status.waitingFor", { names });
}

/** @param {RenderContext} context @param {NonNullable<RenderContext["selection"]>} selection */
function promptText({ board, legal }, selection) {
  const { openChoice: choice, picks, source, nextField, actorId = "" } = selection;
  const subject = source ? nameOf(board, source) : "";
  if (choice) {
    const question = subject || board.catalogue.translate(board.view.choice?.text ?? "");
    const values = { range: formatRange(choice.min, choice.max), picked: picks.length };
    return joinSentences([
      /\P{Sentence_Terminal}$/u.test(question) ? t("format.term", { name: question }) : question,
      t(choice.max > 1 ? "status.chooseSeveral" : "status.choose", values),
    ]);
  }
  if (selection.isChoosingPlace) return t("status.choosePlace", { subject });
  const question = nextField && board.catalogue.presentation.parameters?.[nextField];
  if (question) return t("format.labelled", { label: subject, text: question });
  if (subject) {
    const kinds = new Set([...legal].map((inputId) => parseInputId(inputId).kind));
    return kinds.has("entity")
      ? t("status.chooseTarget", { subject })
      : kinds.has("pay")
        ? t("status.choosePayment", { subject })
        : kinds.has("value")
          ? t("status.chooseOption", { subject })
          : subject;
  }
  if (!board.inBattle) return board.run.stage === "map" ? t("status.chooseRoad") : t("status.makeChoice");
  const top = board.ids("table/stack").at(-1);
  if (board.flow.window)
    return top ? t("status.answer", { name: board.appearance(top).name }) : t("status.answerIt");
  const { name } = board.appearance(actorId);
  if (board.isCommitting) return board.isUnit(actorId) ? t("status.commitFor", { name }) : t("status.commit");
  if (board.isUnit(actorId)) return t("status.chooseFor", { name });
  return board.catalogue.presentation.prompts?.[board.flow.phase] ?? t("turn.yours");
}

/** @param {RenderContext["board"]} board @param {string} inputId */
function nameOf(board, inputId) {
  const { kind, id } = parseInputId(inputId);
  return (
    kind === "entity"
      ? board.appearance(id)
      : kind === "node"
        ? board.nodeAppearance(id)
        : board.catalogue.appearance("action", id)
  ).name;
}

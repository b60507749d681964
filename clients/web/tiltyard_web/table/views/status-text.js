// The sentence that says what the game waits for.

import { formatList, formatRange } from "../format.js";
import { parseInputId } from "../play/press-sequences.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context @returns {string} */
export function statusText(context) {
  const { board, screen, selection, playback } = context;
  const { run, view } = board;
  if (screen.timeline.point) return `Looking back at command ${screen.timeline.point.sequence}`;
  if (selection) return promptText(context, selection);
  if (run.outcome) return "The game is over";
  if (run.awaitingLoadouts || (!view.flow && !run.stage)) return "Waiting for the game to begin…";
  if (playback.isPlaying) return playback.headline;
  const others = board.awaitedActors.filter((id) => id && id !== board.seatId);
  return others.length
    ? `Waiting for ${formatList(others.map((/** @type {string} */ id) => board.appearance(id).name))}…`
    : "";
}

/** @param {RenderContext} context @param {NonNullable<RenderContext["selection"]>} selection */
function promptText({ board, legal }, { openChoice: choice, pressed, picks }) {
  const subject = pressed.length ? nameOf(board, pressed[0]) : "";
  if (choice) {
    const question = (subject || board.view.choice?.text || "").replace(/([^.?!])$/, "$1.");
    return `${question} Choose ${formatRange(choice.min, choice.max)}${choice.max > 1 ? ` (${picks.length} so far)` : ""}`.trim();
  }
  if (subject) {
    const kinds = new Set([...legal].map((inputId) => parseInputId(inputId).kind));
    return kinds.has("entity")
      ? `${subject}: choose a target`
      : kinds.has("pay")
        ? `${subject}: choose how to pay`
        : subject;
  }
  if (!board.inBattle) return board.run.stage === "map" ? "Choose your road" : "Make your choice";
  const top = board.ids("table/stack").at(-1);
  if (board.flow.window) return `Answer ${top ? board.appearance(top).name : "it"}, or pass`;
  return board.catalogue.presentation.prompts?.[board.flow.phase] ?? "Your turn";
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

// Why a game has ended and who has won, in sentences.

import { formatList, formatNumber } from "../format.js";
import { actionAppearance } from "./frame-text.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

/** By the outcome's reason. @type {Record<string, string>} */
const REASONS = {
  concession: "A player conceded.",
  map_completed: "The road is walked to its end.",
  turn_cap: "The turns ran out.",
  stall: "The game could not go on.",
  no_show: "The game was called off.",
  abandoned: "Every player had left, so the game was closed.",
  admin: "An administrator ended this game.",
  defeat: "The last fighter of a side fell.",
  rule: "A rule of this game ended it.",
};
/** By the way in which players left. @type {Record<string, (names: string) => string>} */
const LEAVINGS = {
  conceded: (names) => `${names} conceded.`,
  timed_out: (names) => `${names} ran out of time.`,
  disconnected: (names) => `${names} stayed away too long.`,
  no_show: (names) => `${names} did not come in time.`,
};
const CAUSE_FRAMES = ["card.played", "action.taken", "combat.reaction.resolved", "rule.triggered"];

/**
 * @param {Board} board @param {string} result As `describeOutcome` gives it.
 * @param {Record<string, string>} left By seat: how its player left.
 * @param {Frame[]} frames Those of the last command.
 */
export function explainEnding(board, result, left, frames) {
  const { reason } = board.run.outcome;
  const leavings = describeLeavings(board, left);
  if (reason === "no_show") return [...leavings, REASONS.no_show].join(" ");
  const exact =
    (reason === "concession" && leavings.join(" ")) ||
    (reason === "defeat" && describeLastFall(board, frames)) ||
    (reason === "rule" && (packEnding(board, result) || describeDecidingRule(board, frames)));
  return exact || REASONS[reason] || REASONS.rule;
}

/** It is empty where the headline says as much. @param {Board} board */
export function nameWinners(board) {
  const winners = board.seats.filter((id) => board.run.outcome.winners.includes(board.entity(id)?.sideId));
  const others = winners.filter((id) => id !== board.seatId).map((id) => board.appearance(id).name);
  if (!board.seatId || !others.length) return "";
  if (winners.includes(board.seatId)) return `You win with ${formatList(others)}.`;
  return others.length > 1 ? `${formatList(others)} win.` : `${others[0]} wins.`;
}

/** @param {Board} board @param {Record<string, string>} left */
function describeLeavings(board, left) {
  return Object.entries(LEAVINGS).flatMap(([way, describe]) => {
    const seats = Object.keys(left).filter((seatId) => left[seatId] === way);
    const names = seats.map((id) =>
      id === board.seatId && seats.length === 1 ? "You" : board.appearance(id).name,
    );
    return names.length ? describe(formatList(names)) : [];
  });
}

/** @param {Board} board @param {Frame[]} frames */
function describeLastFall(board, frames) {
  const { actorId, sourceId } =
    frames.findLast(({ type }) => type === "actor.defeated") ?? /** @type {Json} */ ({});
  if (!actorId) return "";
  const [fallen, round] = [board.appearance(actorId).name, formatNumber(board.flow.round)];
  const isYou = (/** @type {string} */ id) => id === board.seatId;
  if (sourceId === actorId || !board.actors.includes(sourceId))
    return isYou(actorId) ? `You fell in round ${round}.` : `${fallen} fell in round ${round}.`;
  if (isYou(sourceId)) return `You felled ${fallen} in round ${round}.`;
  const { name } = board.appearance(sourceId);
  return isYou(actorId)
    ? `${name} felled you in round ${round}.`
    : `${name} felled ${fallen} in round ${round}.`;
}

/** @param {Board} board @param {string} result */
function packEnding(board, result) {
  const { won, lost } = board.catalogue.presentation.endings ?? {};
  const hasWon = board.run.outcome.winners.includes(board.entity(board.viewpointId)?.sideId);
  const text = result !== "draw" && (hasWon ? won : lost);
  return text ? board.fillTemplate(text, board.facts(board.viewpointId)) : "";
}

/** @param {Board} board @param {Frame[]} frames */
function describeDecidingRule(board, frames) {
  const cause = frames.findLast(({ type }) => CAUSE_FRAMES.includes(type));
  const name =
    cause?.name ??
    ((board.entity(cause?.entityId) || cause?.definitionId) && actionAppearance(cause ?? {}, board).name);
  return name ? `${name} decided the game in round ${formatNumber(board.flow.round)}.` : "";
}

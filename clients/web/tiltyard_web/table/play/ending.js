// Why a game has ended and who has won, in sentences.

import { formatList, formatNumber } from "../format.js";
import { joinSentences, t, tFor } from "../words.js";
import { actionAppearance } from "./frame-text.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

/** The ways in which players leave, in the order in which they are told. */
const WAYS_TO_LEAVE = ["conceded", "timed_out", "disconnected", "no_show"];
const CAUSE_FRAMES = ["card.played", "action.taken", "combat.reaction.resolved", "rule.triggered"];

/**
 * @param {Board} board @param {string} result As `describeOutcome` gives it.
 * @param {Record<string, string>} left By seat: how its player left.
 * @param {Frame[]} frames Those of the last command.
 */
export function explainEnding(board, result, left, frames) {
  const { reason } = board.run.outcome;
  const departures = describeDepartures(board, left);
  if (reason === "no_show") return joinSentences([...departures, t("endReason.no_show")]);
  if (reason === "defeat" && result === "draw") return t("ending.allFell", { round: board.flow.round });
  const exact =
    (reason === "concession" && joinSentences(departures)) ||
    (reason === "defeat" && describeLastFall(board, frames)) ||
    (reason === "rule" && (packEnding(board, result) || describeDecidingRule(board, frames)));
  return exact || tFor("endReason", reason) || t("endReason.rule");
}

/** It is empty where the headline says as much. @param {Board} board */
export function nameWinners(board) {
  const winners = board.seats.filter((id) => board.run.outcome.winners.includes(board.entity(id)?.sideId));
  const others = winners.filter((id) => id !== board.seatId).map((id) => board.appearance(id).name);
  if (!board.seatId || !others.length) return "";
  if (winners.includes(board.seatId)) return t("ending.youWinWith", { names: formatList(others) });
  return t("ending.winners", { names: formatList(others), count: others.length });
}

/** @param {Board} board @param {Record<string, string>} left */
function describeDepartures(board, left) {
  return WAYS_TO_LEAVE.map((way) => {
    const seats = Object.keys(left).filter((seatId) => left[seatId] === way);
    if (seats.length === 1 && seats[0] === board.seatId) return tFor("youLeft", way);
    const names = formatList(seats.map((id) => board.appearance(id).name));
    return names && tFor("othersLeft", way, { names, count: seats.length });
  });
}

/** @param {Board} board @param {Frame[]} frames */
function describeLastFall(board, frames) {
  const isDecisive = (/** @type {Json} */ { type, actorId }) =>
    type === "actor.defeated" && board.entity(actorId) && !board.isUnit(actorId);
  const { actorId, sourceId: strikerId } = frames.findLast(isDecisive) ?? /** @type {Json} */ ({});
  if (!actorId) return "";
  const sourceId = board.commanderOf(strikerId);
  const [fallen, round] = [board.appearance(actorId).name, formatNumber(board.flow.round)];
  const isYou = (/** @type {string} */ id) => id === board.seatId;
  if (board.entity(actorId)?.onField === false)
    return isYou(actorId) ? t("ending.yourTeamFell", { round }) : t("ending.teamFell", { fallen, round });
  if (sourceId === actorId || !board.actors.includes(sourceId))
    return isYou(actorId) ? t("ending.youFell", { round }) : t("ending.fell", { fallen, round });
  if (isYou(sourceId)) return t("ending.youFelled", { fallen, round });
  const { name } = board.appearance(sourceId);
  return isYou(actorId)
    ? t("ending.felledYou", { name, round })
    : t("ending.felled", { name, fallen, round });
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
    (cause?.name && board.catalogue.translate(cause.name)) ??
    ((board.entity(cause?.entityId) || cause?.definitionId) && actionAppearance(cause ?? {}, board).name);
  return name ? t("ending.decided", { name, round: board.flow.round }) : "";
}

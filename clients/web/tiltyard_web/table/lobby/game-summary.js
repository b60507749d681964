// What the lobby's list says of one of this browser's games.

import { formatList } from "../format.js";
import { language } from "../language.js";
import { describeOutcome } from "../play/frame-text.js";
import { t } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {StoredGame} from "../storage.js" */
/**
 * @typedef {object} GameSummary
 * @property {string[]} facts Who plays, with which options, and how far the game has come.
 * @property {string} state Whose turn it is, or the result.
 * @property {boolean} isOwnTurn
 * @property {string} [locale] That of its texts.
 * @property {boolean} hasPeople Whether another person has a seat.
 */

/**
 * @param {Board} board @param {StoredGame} game
 * @param {{prompt?: Json, waitingFor?: string[]}} snapshot
 * @returns {Partial<StoredGame>}
 */
export function summarise(board, game, { prompt, waitingFor = [] }) {
  const { name: title, emoji: icon } = board.gameAppearance;
  const options = Object.values(board.run.options ?? {}).map((value) => board.formatValue(value));
  const missing = [...waitingFor, ...(board.run.awaitingLoadouts ?? []), ...Object.keys(game.invites ?? {})];
  const isFull = missing.every((id) => id === board.seatId || game.bots?.[id]);
  const isOwnTurn = isFull && Boolean(prompt?.legalActions.length);
  const summary = {
    facts: [describePlayers(board, game), ...options, describeProgress(board)].filter(Boolean),
    state: isOwnTurn ? t("turn.yours") : describeState(board, game, isFull),
    isOwnTurn,
    locale: language.locale,
    hasPeople: !game.seatTokens && board.seats.some((id) => id !== board.seatId && !game.bots?.[id]),
  };
  return { title, icon, isOver: Boolean(board.run.outcome), summary };
}

/** @param {Board} board */
export function describeProgress(board) {
  const { progress } = board.catalogue.presentation;
  const { path = [], awaitingLoadouts } = board.run;
  if (awaitingLoadouts || !(board.isCampaign ? path.length : board.flow.round)) return t("summary.notBegun");
  if (progress) return board.fillTemplate(progress, board.facts(board.viewpointId));
  return board.isCampaign
    ? t("summary.stop", { number: path.length, name: board.nodeAppearance(path.at(-1)).name })
    : t("turn.round", { round: board.flow.round });
}

/** @param {Board} board @param {StoredGame} game */
function describePlayers(board, { bots = {}, invites = {}, seatTokens }) {
  if (seatTokens) return t("summary.playtest");
  const nameOf = (/** @type {string} */ id) =>
    bots[id] || !board.seats.includes(id) ? t("summary.ai") : board.appearance(id).name;
  const others = (board.isCampaign ? board.seats : board.actors).filter(
    (id) => id !== board.seatId && !invites[id],
  );
  const isOpposed = (/** @type {string} */ id) => board.areOpposed(board.viewpointId, id);
  const [partners, opponents] = [
    others.filter((id) => board.seats.includes(id) && !isOpposed(id)),
    others.filter((id) => isOpposed(id) && (board.seats.length === 1 || board.seats.includes(id))),
  ].map((ids) => formatList([...new Set(ids.map(nameOf))]));
  if (partners)
    return opponents ? t("summary.withAndAgainst", { partners, opponents }) : t("summary.with", { partners });
  return opponents && t("summary.against", { opponents });
}

/** @param {Board} board @param {StoredGame} game @param {boolean} isFull */
function describeState(board, { bots = {} }, isFull) {
  const { run } = board;
  if (run.outcome) return describeOutcome(run.outcome, board).text;
  if (board.entity(board.seatId)?.alive === false) return t("summary.fallen");
  if (!isFull) return t("waiting.title");
  const [awaited] = board.awaitedActors;
  const isPerson = board.seats.includes(awaited) && !bots[awaited];
  return isPerson ? t("turn.other", { name: board.appearance(awaited).name }) : t("turn.ai");
}

// Goes through the frames of one command, and gives each its board and its lines for the log. A frame alone does
// not always tell its cause, so this remembers the rule or action that is under way.

import { humanise } from "../format.js";
import { t } from "../words.js";
import { actionAppearance, announcement, describeFrame } from "./frame-text.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @import {LogLine} from "./frame-text.js" */
/** @typedef {LogLine & {frame: Frame, cause?: string}} LogEntry */
/** @typedef {{frame: Frame, before: Board, board: Board, lines: LogEntry[]}} Step */
/** @typedef {{holderId: string, name: string}} Origin A named rule, an action or a card. */

/** These end whatever was under way. */
const BOUNDARIES = [
  "combat.reaction.resolved",
  "action.taken",
  "turn.started",
  "phase.started",
  "actor.defeated",
  "combat.ended",
];
const MOVES = ["action.taken", "card.played", "action.fizzled"];
const AFTER_TURN = ["turn.started", "round.started"];
/** The frames of these types name their cause. */
const TYPES_WITH_CAUSE = ["resource.changed", "status.applied", "rule.triggered"];
/** The names of these kinds say little about which of their rules has acted. */
const KINDS_WITH_MANY_RULES = ["actor", "mode", "encounter"];

/**
 * @param {Frame[]} frames @param {Board} first The board before them.
 * @param {(board: Board, frame: Frame) => Board} [advance]
 * @returns {Generator<Step>}
 */
export function* readFrames(frames, first, advance = (board, frame) => board.after(frame)) {
  let [board, beforeEvent] = [first, first];
  /** @type {Origin | undefined} */
  let origin;
  for (const [index, frame] of frames.entries()) {
    const [before, previous] = [board, frames[index - 1]];
    board = advance(before, frame);
    if (!isOfStat(frame)) beforeEvent = before;
    origin = originAfter(frame, board, origin);
    // An entity that has left the view is named as it was last seen.
    const boards = [board, before, first];
    const name = (/** @type {string} */ id) => boards.find((one) => one.entity(id))?.appearance(id).name;
    const cause = causeOf(frame, board, name, origin);
    const line =
      !isRenewed(frames, index) &&
      describeFrame(frame, {
        board,
        before,
        beforeEvent,
        first,
        previous,
        cause,
        name: (id) => name(id) ?? nameOfUnseen(id),
      });
    const lines = line ? [...triggerLine(previous, frame, before), { ...line, frame, cause }] : [];
    if (isPassedTurn(frames, index, board))
      lines.push({ frame, text: t("log.doesNothing", { actor: board.appearance(frame.actorId).name }) });
    yield { frame, before, board, lines };
  }
}

/** Such a frame follows from the event before it. @param {Frame} frame */
function isOfStat({ type, reason }) {
  return type === "stat.changed" || reason === "stat";
}

/** The first later frame that passes the test. @param {Frame[]} frames @param {number} index @param {(frame: Frame) => boolean} test */
function nextFrame(frames, index, test) {
  let next = index + 1;
  while (next < frames.length && !test(frames[next])) next++;
  return frames.at(next);
}

/** Whether a status ends only to begin again. @param {Frame[]} frames @param {number} index */
function isRenewed(frames, index) {
  const { type, statusId, targetId } = frames[index];
  const next = type === "status.removed" ? nextFrame(frames, index, (one) => !isOfStat(one)) : undefined;
  return next?.type === "status.applied" && next.statusId === statusId && next.targetId === targetId;
}

/** Whether a turn begins for which its actor has committed nothing. @param {Frame[]} frames @param {number} index @param {Board} board */
function isPassedTurn(frames, index, board) {
  const { type, actorId } = frames[index];
  if (type !== "turn.started" || !board.flow.committed?.includes(actorId)) return false;
  const next = nextFrame(frames, index, (one) => [...MOVES, ...AFTER_TURN].includes(one.type));
  return AFTER_TURN.includes(next?.type ?? "");
}

/** A preview has no patches, so an actor that it spawns has only its id. @param {string | undefined} id */
function nameOfUnseen(id) {
  return !id || id.includes("@") ? t("log.unseenCard") : humanise(id);
}

/** @param {Frame} frame @param {Board} board @param {Origin | undefined} origin @returns {Origin | undefined} */
function originAfter(frame, board, origin) {
  if (frame.type === "rule.triggered")
    return frame.name && { holderId: frame.entityId, name: board.catalogue.translate(frame.name) };
  if (leavesCauseUnnamed(frame, board))
    return { holderId: frame.actorId, name: actionAppearance(frame, board).name };
  const isCardInPlay = frame.type === "entity.moved" && frame.to.endsWith(`/${board.cardZones.play}`);
  return isCardInPlay || BOUNDARIES.includes(frame.type) || announcement(frame, board) ? undefined : origin;
}

/**
 * A pack's action has no entity to be a cause, and a card is none to others until it reaches the play zone.
 * @param {Frame} frame @param {Board} board
 */
function leavesCauseUnnamed({ type, entityId }, { cardZones }) {
  if (type === "action.taken") return !entityId;
  return type === "card.played" || (type === "combat.reaction.resolved" && !cardZones.play);
}

/**
 * @param {Json} frame @param {Board} board @param {(id: string) => string | undefined} name
 * @param {Origin} [origin]
 */
function causeOf({ type, causeId, sourceId, targetId }, board, name, origin) {
  if (!TYPES_WITH_CAUSE.includes(type)) return undefined;
  const id = causeId ?? sourceId ?? targetId;
  if (origin && origin.holderId === id && KINDS_WITH_MANY_RULES.includes(board.entity(id)?.kind))
    return origin.name;
  // An actor says nothing as the cause of a change to itself or to a card.
  const isFromOtherActor = id !== targetId && board.entity(targetId)?.kind === "actor";
  return causeId || isFromOtherActor ? name(id) : undefined;
}

/**
 * A line for a rule with no name, if what it does cannot name it, such as a draw.
 * @param {Frame | undefined} trigger @param {Frame} next @param {Board} board @returns {LogEntry[]}
 */
function triggerLine(trigger, next, board) {
  if (trigger?.type !== "rule.triggered" || trigger.name || TYPES_WITH_CAUSE.includes(next.type)) return [];
  // An announcement says what the rule does, in the pack's words.
  if (announcement(next, board)) return [];
  const kind = board.entity(trigger.entityId)?.kind;
  if (!kind || KINDS_WITH_MANY_RULES.includes(kind)) return [];
  const { icon, name } = board.appearance(trigger.entityId);
  return [{ icon, text: t("log.takesEffect", { name }), frame: trigger }];
}

// Turns frames into sentences for the log.

import { formatCount, formatList, formatNumber, formatSigned, humanise } from "../format.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @typedef {{text: string, icon?: string, tone?: "heading" | "turn" | "action" | "minor"}} LogLine */
/** @typedef {(frame: Json, board: Board, name: (id: string) => string) => LogLine | false} Describer */

/** A game that the server ends with no winner is not a draw. */
const VOID_REASONS = ["no_show", "abandoned", "admin"];

/** @type {Describer} */
const describeAction = (frame, board, name) => {
  const { icon, name: actionName } = actionAppearance(frame, board);
  const targets = frame.targetIds?.filter((/** @type {string} */ id) => id !== frame.actorId).map(name) ?? [];
  const isCommand = frame.type === "action.taken" && !frame.entityId;
  const verb = isCommand ? ":" : frame.type === "card.played" ? " plays" : " uses";
  return {
    icon,
    tone: "action",
    text: `${name(frame.actorId)}${verb} ${actionName}${targets.length ? ` on ${formatList(targets)}` : ""}`,
  };
};

/** @param {string} verb @returns {Describer} */
const describeMove = (verb) => (frame, _, name) => {
  const holder =
    [frame.to, frame.from].map((zone) => zone.split("/")[0]).find((id) => id !== "table") ?? "table";
  const cards =
    frame.ids?.length && frame.count <= 2
      ? formatList(frame.ids.map(name))
      : formatCount(frame.count, "card");
  return { tone: "minor", text: `${name(holder)} ${verb} ${cards}` };
};

/** @param {string} phrase @param {string} [icon] @returns {Describer} */
const describeActorEvent = (phrase, icon) => (frame, _, name) => ({
  icon,
  text: `${name(frame.actorId)} ${phrase}`,
});

/** @param {string} kind @param {string} phrase @returns {Describer} */
const describeDefinitionEvent = (kind, phrase) => (frame, board) => {
  const { icon, name } = board.catalogue.appearance(kind, frame.definitionId);
  return { icon, text: `${name} ${phrase}` };
};

/** @type {Record<string, Describer>} */
const DESCRIBERS = {
  "card.played": describeAction,
  "action.taken": describeAction,
  "card.drawn": describeMove("draws"),
  "card.discarded": describeMove("discards"),
  "card.exhausted": describeMove("exhausts"),
  "actor.defeated": describeActorEvent("falls", "💀"),
  "actor.spawned": describeActorEvent("joins the battle", "📯"),
  "turn.granted": describeActorEvent("gains an extra turn", "⏳"),
  "seat.conceded": describeActorEvent("concedes", "🏳️"),
  "seat.ready": describeActorEvent("is ready"),
  "seat.expired": describeActorEvent("is out of time", "⌛"),
  "support.gained": describeDefinitionEvent("support", "will fight beside you"),
  "support.benched": describeDefinitionEvent("support", "finds no place in this battle"),
  "round.started": (frame, board) =>
    board.actors.length > 1 && { tone: "heading", text: `Round ${frame.round}` },
  "turn.started": (frame, board, name) =>
    board.actors.length > 1 && { tone: "turn", text: name(frame.actorId) },
  "node.entered": (frame, board) => ({ tone: "heading", text: board.nodeAppearance(frame.nodeId).name }),
  "combat.priority.passed": (frame, _, name) => ({ tone: "minor", text: `${name(frame.actorId)} passes` }),
  "combat.reaction.fizzled": (frame, board) => ({
    icon: "🚫",
    text: `${actionAppearance(frame, board).name} fizzles (${humanise(frame.reason).toLowerCase()})`,
  }),
  "seat.controller_changed": (frame, _, name) => ({
    text: `${frame.controller === "AI" ? "The AI" : "Its player"} takes over ${name(frame.actorId)}`,
  }),
  "rule.triggered": (frame, _, name) =>
    frame.name && { icon: "✦", text: `${name(frame.entityId)}: ${frame.name}` },
  "offer.taken": (frame, _, name) => ({
    tone: "action",
    text: `${name(frame.actorId)}: ${name(frame.entityId)}`,
  }),
  "combat.ended": (frame, board) => ({ tone: "heading", text: describeOutcome(frame, board).text }),
  "status.applied": (frame, board, name) => {
    const { icon, name: status } = board.catalogue.appearance("status", frame.statusId);
    return {
      icon,
      text: `${name(frame.targetId)} gains ${status}${frame.after > 1 ? ` (${formatNumber(frame.after)})` : ""}`,
    };
  },
  "status.removed": (frame, board, name) => ({
    tone: "minor",
    text: `${name(frame.targetId)} loses ${board.catalogue.appearance("status", frame.statusId).name}`,
  }),
  "resource.changed": (frame, board, name) => {
    const { icon, name: resource, spec } = board.catalogue.appearance("resource", frame.resourceId);
    if (spec.presentation?.style === "hidden") return false;
    const holder = name(frame.targetId === "table" ? (frame.causeId ?? "table") : frame.targetId);
    const change = `${formatSigned(frame.after - frame.before)} ${frame.field ? `${frame.field.toLowerCase()} ` : ""}`;
    const tone = frame.reason === "cost" || frame.reason === "regeneration" ? "minor" : undefined;
    return { icon, tone, text: `${holder}: ${change}${resource}, now ${formatNumber(frame.after)}` };
  },
};

/**
 * `before` is the board before the frame. It supplies the names of entities that the frame removes.
 * @param {Frame} frame @param {Board} board @param {Board} [before] @returns {LogLine | false}
 */
export function describeFrame(frame, board, before = board) {
  const packText = announcement(frame, board);
  if (packText) return { icon: "✦", tone: "action", text: packText };
  const name = (/** @type {string} */ id) => {
    const boardWithEntity = [board, before].find((candidate) => candidate.entity(id));
    return boardWithEntity
      ? boardWithEntity.appearance(id).name
      : !id || id.includes("@")
        ? "a card"
        : humanise(id);
  };
  return Object.hasOwn(DESCRIBERS, frame.type) && DESCRIBERS[frame.type](frame, board, name);
}

/**
 * The text that `presentation.frames` has for this frame, or an empty one.
 * @param {Frame} frame @param {Board} board
 */
export function announcement(frame, board) {
  const text = board.catalogue.presentation.frames?.[frame.type]?.text;
  return text ? board.fillTemplate(text, frame) : "";
}

/** The card, ability or action that a frame is about. @param {Json} frame @param {Board} board */
export function actionAppearance({ type, entityId, definitionId }, board) {
  if (board.entity(entityId)) return board.appearance(entityId);
  const kinds = type === "action.taken" ? ["ability", "action"] : ["card", "ability", "action"];
  return board.catalogue.appearance(board.catalogue.kindOf(definitionId, kinds), definitionId);
}

/**
 * The result and the headline of an outcome, as this viewer sees it.
 * @param {Json} outcome @param {Board} board
 */
export function describeOutcome({ winners, losers, reason }, board) {
  const side = board.entity(board.seatId)?.sideId;
  if (winners.includes(side)) return { result: "won", text: "Victory" };
  if (losers.includes(side)) return { result: "lost", text: "Defeat" };
  if (!winners.length && !losers.length)
    return VOID_REASONS.includes(reason)
      ? { result: "void", text: "No result" }
      : { result: "draw", text: "A draw" };
  const winningActors = board.actors.filter(
    (id) => winners.includes(board.entity(id)?.sideId) && board.entity(id)?.alive,
  );
  const names = formatList(winningActors.slice(0, 3).map((id) => board.appearance(id).name));
  return { result: "decided", text: names ? `Victory for ${names}` : "Defeat" };
}

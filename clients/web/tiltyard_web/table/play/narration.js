// Frames as sentences for the log.

import { amount, counted, listed, signed, spoken } from "../words.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @typedef {{text: string, icon?: string, tone?: "heading" | "turn" | "deed" | "quiet"}} Line */
/** @typedef {(frame: Json, board: Board, name: (id: string) => string) => Line | false} Teller */

/** @type {Teller} */
const deed = (frame, board, name) => {
  const { icon, name: what } = subjectOf(frame, board);
  const aim = frame.targetIds?.filter((/** @type {string} */ id) => id !== frame.actorId).map(name) ?? [];
  const isCommand = frame.type === "action.taken" && !frame.entityId;
  const verb = isCommand ? ":" : frame.type === "card.played" ? " plays" : " uses";
  return {
    icon,
    tone: "deed",
    text: `${name(frame.actorId)}${verb} ${what}${aim.length ? ` on ${listed(aim)}` : ""}`,
  };
};

/** @param {string} verb @returns {Teller} */
const moved = (verb) => (frame, _, name) => {
  const holder =
    [frame.to, frame.from].map((zone) => zone.split("/")[0]).find((id) => id !== "table") ?? "table";
  const cards =
    frame.ids?.length && frame.count <= 2 ? listed(frame.ids.map(name)) : counted(frame.count, "card");
  return { tone: "quiet", text: `${name(holder)} ${verb} ${cards}` };
};

/** @param {string} words @param {string} [icon] @returns {Teller} */
const actor = (words, icon) => (frame, _, name) => ({ icon, text: `${name(frame.actorId)} ${words}` });

/** @param {string} kind @param {string} words @returns {Teller} */
const about = (kind, words) => (frame, board) => {
  const { icon, name } = board.catalogue.look(kind, frame.definitionId);
  return { icon, text: `${name} ${words}` };
};

/** @type {Record<string, Teller>} */
const TELLERS = {
  "card.played": deed,
  "action.taken": deed,
  "card.drawn": moved("draws"),
  "card.discarded": moved("discards"),
  "card.exhausted": moved("exhausts"),
  "actor.defeated": actor("falls", "💀"),
  "actor.spawned": actor("joins the battle", "📯"),
  "turn.granted": actor("gains an extra turn", "⏳"),
  "seat.conceded": actor("concedes", "🏳️"),
  "seat.expired": actor("is out of time", "⌛"),
  "support.gained": about("support", "will fight beside you"),
  "support.benched": about("support", "finds no place in this battle"),
  "round.started": (frame, board) =>
    board.actors.length > 1 && { tone: "heading", text: `Round ${frame.round}` },
  "turn.started": (frame, board, name) =>
    board.actors.length > 1 && { tone: "turn", text: name(frame.actorId) },
  "node.entered": (frame, board) => ({ tone: "heading", text: board.node(frame.nodeId).name }),
  "combat.priority.passed": (frame, _, name) => ({ tone: "quiet", text: `${name(frame.actorId)} passes` }),
  "combat.reaction.fizzled": (frame, board) => ({
    icon: "🚫",
    text: `${subjectOf(frame, board).name} fizzles (${spoken(frame.reason).toLowerCase()})`,
  }),
  "seat.controller_changed": (frame, _, name) => ({
    text: `${frame.controller === "AI" ? "The AI" : "Its player"} takes over ${name(frame.actorId)}`,
  }),
  "rule.triggered": (frame, _, name) =>
    frame.name && { icon: "✦", text: `${name(frame.entityId)}: ${frame.name}` },
  "offer.taken": (frame, _, name) => ({
    tone: "deed",
    text: `${name(frame.actorId)}: ${name(frame.entityId)}`,
  }),
  "combat.ended": (frame, board) => ({ tone: "heading", text: verdict(frame, board).text }),
  "status.applied": (frame, board, name) => {
    const { icon, name: status } = board.catalogue.look("status", frame.statusId);
    return {
      icon,
      text: `${name(frame.targetId)} gains ${status}${frame.after > 1 ? ` (${amount(frame.after)})` : ""}`,
    };
  },
  "status.removed": (frame, board, name) => ({
    tone: "quiet",
    text: `${name(frame.targetId)} loses ${board.catalogue.look("status", frame.statusId).name}`,
  }),
  "resource.changed": (frame, board, name) => {
    const { icon, name: resource, spec } = board.catalogue.look("resource", frame.resourceId);
    if (spec.presentation?.style === "hidden") return false;
    const holder = name(frame.targetId === "table" ? (frame.causeId ?? "table") : frame.targetId);
    const change = `${signed(frame.after - frame.before)} ${frame.field ? `${frame.field.toLowerCase()} ` : ""}`;
    const tone = frame.reason === "cost" || frame.reason === "regeneration" ? "quiet" : undefined;
    return { icon, tone, text: `${holder}: ${change}${resource}, now ${amount(frame.after)}` };
  },
};

/**
 * `before` names what the frame takes off the table.
 * @param {Frame} frame @param {Board} board @param {Board} [before] @returns {Line | false}
 */
export function narrate(frame, board, before = board) {
  const own = announcement(frame, board);
  if (own) return { icon: "✦", tone: "deed", text: own };
  const name = (/** @type {string} */ id) => {
    const knower = [board, before].find((moment) => moment.entity(id));
    return knower ? knower.look(id).name : !id || id.includes("@") ? "a card" : spoken(id);
  };
  return Object.hasOwn(TELLERS, frame.type) && TELLERS[frame.type](frame, board, name);
}

/** The pack's words for a frame of its own, if it has any. @param {Frame} frame @param {Board} board */
export function announcement(frame, board) {
  const text = board.catalogue.presentation.frames?.[frame.type]?.text;
  return text ? board.fill(text, frame) : "";
}

/** The card, ability or action that a frame is about. @param {Json} frame @param {Board} board */
export function subjectOf({ type, entityId, definitionId }, board) {
  if (board.entity(entityId)) return board.look(entityId);
  const kinds = type === "action.taken" ? ["ability", "action"] : ["card", "ability", "action"];
  return board.catalogue.look(board.catalogue.kindOf(definitionId, kinds), definitionId);
}

/** An outcome, for this viewer. @param {Json} outcome @param {Board} board */
export function verdict({ winners, losers }, board) {
  const side = board.entity(board.seatId)?.sideId;
  if (winners.includes(side)) return { result: "won", text: "Victory" };
  if (losers.includes(side)) return { result: "lost", text: "Defeat" };
  if (!winners.length && !losers.length) return { result: "draw", text: "A draw" };
  const victors = board.actors.filter(
    (id) => winners.includes(board.entity(id)?.sideId) && board.entity(id)?.alive,
  );
  const names = listed(victors.slice(0, 3).map((id) => board.look(id).name));
  return { result: "decided", text: names ? `Victory for ${names}` : "Defeat" };
}

// Turns frames into sentences for the log.

import { formatCount, formatList, formatNumber } from "../format.js";
import { describeResourceChange } from "./resource-text.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @typedef {{text: string, icon?: string, tone?: "heading" | "turn" | "action" | "minor"}} LogLine */
/**
 * @typedef {object} Scene What is known around a frame.
 * @property {Board} board
 * @property {Board} before
 * @property {(id: string) => string} name An entity's, also if the frame has removed it.
 * @property {string} [cause] The name of the card, status, rule or actor behind the frame.
 * @property {Frame} [previous]
 */
/** @typedef {(frame: Json, scene: Scene) => LogLine | false} Describer */

/** A game that the server ends with no winner is not a draw. */
const VOID_REASONS = ["no_show", "abandoned", "admin"];
const MAX_CARDS_NAMED = 2;
/** By the frame's `reason`. @type {Record<string, (action: string) => string>} */
const FIZZLE_SENTENCES = {
  countered: (action) => `${action} fizzles: it was countered`,
  no_target: (action) => `${action} fizzles: it has no target left`,
  unaffordable: (action) => `${action} fizzles: it cannot be paid for`,
  actor_defeated: (action) => `${action} fizzles: its player has fallen`,
  card_gone: (action) => `${action} fizzles: its card is gone`,
};

/** @type {Describer} */
function describeAction(frame, { board, name }) {
  const { icon, name: action } = actionAppearance(frame, board);
  const { type, actorId, entityId, targetIds = [], pickedIds = [] } = frame;
  const actor = name(actorId);
  const ids = [...targetIds.filter((/** @type {string} */ id) => id !== actorId), ...pickedIds];
  const targets = formatList(ids.map(name));
  const [alone, withTargets] =
    type === "card.played"
      ? [`${actor} plays ${action}`, `${actor} plays ${action} on ${targets}`]
      : entityId
        ? [`${actor} uses ${action}`, `${actor} uses ${action} on ${targets}`]
        : [`${actor}: ${action}`, `${actor}: ${action} (${targets})`];
  return { icon, tone: "action", text: targets ? withTargets : alone };
}

/** The names of the entities that a frame moves or creates, or their number. @param {Json} frame @param {Scene} scene */
function nameCards({ ids = [], count }, { name }) {
  return ids.length === count && count <= MAX_CARDS_NAMED
    ? formatList(ids.map(name))
    : formatCount(count, "card");
}

/** @param {(holder: string, cards: string) => string} write @returns {Describer} */
const describeMove = (write) => (frame, scene) => {
  const holders = [frame.to, frame.from].map((zone) => zone.split("/")[0]);
  const holder = holders.find((id) => id !== "table") ?? scene.board.flow.activeId ?? "table";
  return { tone: "minor", text: write(scene.name(holder), nameCards(frame, scene)) };
};

/** The way of a played card is left out, since its own line says as much. @type {Describer} */
function describeArrival(frame, scene) {
  const { board, name, previous } = scene;
  if (
    previous?.type === "card.played" ||
    (previous?.reason === "cost" && frame.from?.endsWith(`/${board.cardZones.hand}`))
  )
    return false;
  const [[holder, zoneId], [, fromZoneId]] = [frame.to.split("/"), frame.from?.split("/") ?? []];
  const passing = [board.cardZones.play ?? "play", "stack", "statuses", "offers", "actors", "supports"];
  if (frame.to === frame.from || passing.includes(zoneId) || passing.includes(fromZoneId)) return false;
  const [cards, zone] = [nameCards(frame, scene), board.zoneName(frame.to)];
  const text =
    holder === "table" || board.actors.length === 1
      ? `${zone} gets ${cards}`
      : `${name(holder)}: ${zone} gets ${cards}`;
  return { tone: "minor", text };
}

/** What a player can see of an `ALTER`. @type {Describer} */
function describeAlteration({ targetId: id }, { board, before }) {
  if (!board.entity(id) || !before.entity(id)) return false;
  const [{ icon, name }, oldName] = [board.appearance(id), before.appearance(id).name];
  if (board.entity(id)?.sideId !== before.entity(id)?.sideId) return { icon, text: `${name} changes sides` };
  if (name !== oldName) return { icon, text: `${oldName} becomes ${name}` };
  const [marks, oldMarks] = [board.marks(id), before.marks(id)];
  const gained = marks.find((mark) => !oldMarks.some((old) => old.name === mark.name));
  if (gained) return { icon: gained.icon, text: `${name} is now marked ${gained.name}` };
  const lost = oldMarks.find((old) => !marks.some((mark) => mark.name === old.name));
  return lost ? { tone: "minor", text: `${name} is no longer marked ${lost.name}` } : false;
}

/** @type {Describer} */
function describeStatusGain({ statusId, targetId, before, after }, { board, name, cause }) {
  const { icon, name: status, spec } = board.catalogue.appearance("status", statusId);
  const hasStacks = after > before && (after > 1 || !(spec.maxStacks === 1 || spec.reapply === "Ignore"));
  const gain = hasStacks ? `${formatNumber(after - before)} ${status}` : status;
  const [bearer, now] = [name(targetId), formatNumber(after)];
  const [alone, withTotal] = cause
    ? [`${bearer} gains ${gain} from ${cause}`, `${bearer} gains ${gain} from ${cause}, now ${now}`]
    : [`${bearer} gains ${gain}`, `${bearer} gains ${gain}, now ${now}`];
  return { icon, text: hasStacks && before > 0 ? withTotal : alone };
}

/** @param {(actor: string) => string} write @param {string} [icon] @returns {Describer} */
const describeActorEvent = (write, icon) => (frame, scene) => ({
  icon,
  text: write(scene.name(frame.actorId)),
});

/** @param {(name: string) => string} write @returns {Describer} */
const describeSupportEvent = (write) => (frame, scene) => {
  const { icon, name } = scene.board.catalogue.appearance("support", frame.definitionId);
  return { icon, text: write(name) };
};

/** @type {Record<string, Describer>} */
const DESCRIBERS = {
  "card.played": describeAction,
  "action.taken": describeAction,
  "card.drawn": describeMove((holder, cards) => `${holder} draws ${cards}`),
  "card.discarded": describeMove((holder, cards) => `${holder} discards ${cards}`),
  "card.exhausted": (frame, scene) =>
    describeMove((holder, cards) => `${holder} puts ${cards} in ${scene.board.zoneName(frame.to)}`)(
      frame,
      scene,
    ),
  "entity.moved": describeArrival,
  "entity.created": describeArrival,
  "entity.altered": describeAlteration,
  "entity.destroyed": ({ entityId }, { before, name }) =>
    ["card", "relic"].includes(before.entity(entityId)?.kind) && {
      tone: "minor",
      text: `${name(entityId)} leaves the game`,
    },
  "actor.defeated": describeActorEvent((actor) => `${actor} falls`, "💀"),
  "actor.spawned": describeActorEvent((actor) => `${actor} joins the battle`, "📯"),
  "turn.granted": describeActorEvent((actor) => `${actor} gains an extra turn`, "⏳"),
  "seat.ready": describeActorEvent((actor) => `${actor} is ready`),
  "sandbox.edited": describeActorEvent((actor) => `${actor} edits the sandbox`),
  "seat.conceded": ({ actorId }, { name, previous }) => ({
    icon: "🏳️",
    text: previous?.type === "seat.expired" ? `${name(actorId)} forfeits` : `${name(actorId)} concedes`,
  }),
  "seat.expired": ({ actorId, reason }, { name }) => ({
    icon: "⌛",
    text:
      reason === "disconnected"
        ? `${name(actorId)} has stayed away too long`
        : `${name(actorId)} is out of time`,
  }),
  "seat.controller_changed": ({ actorId, controller }, { name }) => ({
    text: controller === "AI" ? `The AI takes over ${name(actorId)}` : `${name(actorId)} takes back control`,
  }),
  "support.gained": describeSupportEvent((name) => `${name} will fight beside you`),
  "support.benched": describeSupportEvent((name) => `${name} finds no place in this battle`),
  "round.started": ({ round }, { board }) =>
    board.actors.length > 1 && { tone: "heading", text: `Round ${round}` },
  "turn.started": ({ actorId }, { board, name }) =>
    board.actors.length > 1 && { tone: "turn", text: name(actorId) },
  "node.entered": ({ nodeId }, { board }) => ({ tone: "heading", text: board.nodeAppearance(nodeId).name }),
  "combat.priority.passed": ({ actorId }, { name }) => ({ tone: "minor", text: `${name(actorId)} passes` }),
  "combat.reaction.fizzled": (frame, { board }) => {
    const { name } = actionAppearance(frame, board);
    return { icon: "🚫", text: FIZZLE_SENTENCES[frame.reason]?.(name) ?? `${name} fizzles` };
  },
  "rule.triggered": ({ entityId, name: rule }, { board, name }) => {
    const isOfBattle = ["mode", "encounter"].includes(board.entity(entityId)?.kind);
    return rule && { icon: "✦", text: isOfBattle ? rule : `${name(entityId)}: ${rule}` };
  },
  "offer.taken": ({ actorId, entityId }, { name }) => ({
    tone: "action",
    text: `${name(actorId)} chooses ${name(entityId)}`,
  }),
  "combat.ended": (frame, { board }) => ({ tone: "heading", text: describeOutcome(frame, board).text }),
  "status.applied": describeStatusGain,
  "status.changed": ({ statusId, targetId, before, after }, { board, name }) =>
    before !== after && {
      tone: "minor",
      text: `${name(targetId)}: ${board.catalogue.appearance("status", statusId).name} drops to ${formatNumber(after)}`,
    },
  "status.removed": ({ statusId, targetId }, { board, name }) => ({
    tone: "minor",
    text: `${name(targetId)} loses ${board.catalogue.appearance("status", statusId).name}`,
  }),
  "resource.changed": describeResourceChange,
};

/**
 * A frame of a type that neither the table nor the pack has words for gets no line.
 * @param {Frame} frame @param {Scene} scene @returns {LogLine | false}
 */
export function describeFrame(frame, scene) {
  const { text, log = text } = scene.board.catalogue.presentation.frames?.[frame.type] ?? {};
  if (log) return { icon: "✦", tone: "action", text: scene.board.fillTemplate(log, frame) };
  return Object.hasOwn(DESCRIBERS, frame.type) && DESCRIBERS[frame.type](frame, scene);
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

// Turns frames into sentences for the log.

import { appearanceOf } from "../catalogue.js";
import { formatList } from "../format.js";
import { t, tFor } from "../words.js";
import { causesOfLostMove, causesOfStatChange } from "./implied-causes.js";
import { describeResourceChange } from "./resource-text.js";
import { isShownStat, statAppearance } from "./stats.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Appearance} from "../catalogue.js" */
/** @import {WordKey} from "../words.js" */
/** @import {Board} from "./board.js" */
/** @typedef {{text: string, icon?: import("../dom.js").Child, tone?: "heading" | "turn" | "action" | "announced" | "minor"}} LogLine */
/**
 * @typedef {object} Scene What is known around a frame.
 * @property {Board} board
 * @property {Board} before
 * @property {Board} beforeEvent The board before the last frame that is not of a stat.
 * @property {Board} first The board before the command.
 * @property {(id: string) => string} name An entity's, also if the frame has removed it.
 * @property {string} [cause] The name of the card, status, rule or actor behind the frame.
 * @property {Frame} [previous]
 */
/** @typedef {(frame: Json, scene: Scene) => LogLine | false} Describer */

/** A game that the server ends with no winner is not a draw. */
const VOID_REASONS = ["no_show", "abandoned", "admin"];
const MAX_CARDS_NAMED = 2;

/** @type {Describer} */
function describeAction(frame, { board, name }) {
  const { icon, name: action } = actionAppearance(frame, board);
  const { type, actorId, entityId, targetIds = [], pickedIds = [] } = frame;
  const actor = name(actorId);
  if (!frame.definitionId) return { icon, tone: "action", text: t("log.playsFaceDown", { actor }) };
  const ids = [...targetIds.filter((/** @type {string} */ id) => id !== actorId), ...pickedIds];
  const targets = formatList(ids.map(name));
  /** @type {WordKey[]} */
  const [alone, withTargets] =
    type === "card.played"
      ? ["log.plays", "log.playsOn"]
      : type === "action.performed"
        ? ["log.performs", "log.performsOn"]
        : entityId
          ? ["log.uses", "log.usesOn"]
          : ["log.acts", "log.actsOn"];
  return { icon, tone: "action", text: t(targets ? withTargets : alone, { actor, action, targets }) };
}

/** The names of the entities that a frame moves or creates, or their number. @param {Json} frame @param {Scene} scene */
function nameCards({ ids = [], count }, { name }) {
  return ids.length === count && count <= MAX_CARDS_NAMED
    ? formatList(ids.map(name))
    : t("format.cards", { count });
}

/** @param {WordKey} key @returns {Describer} */
const describeMove = (key) => (frame, scene) => {
  const holders = [frame.to, frame.from].map((zone) => zone.split("/")[0]);
  const holder = holders.find((id) => id !== "table") ?? scene.board.flow.activeId ?? "table";
  const [cards, zone] = [nameCards(frame, scene), scene.board.zoneName(frame.to)];
  return { tone: "minor", text: t(key, { holder: scene.name(holder), cards, zone }) };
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
      ? t("log.zoneGets", { zone, cards })
      : t("log.ownZoneGets", { holder: name(holder), zone, cards });
  return { tone: "minor", text };
}

/** What a player can see of an `ALTER`. @type {Describer} */
function describeAlteration({ targetId: id }, { board, before }) {
  if (!board.entity(id) || !before.entity(id)) return false;
  const [{ icon, name }, oldName] = [board.appearance(id), before.appearance(id).name];
  // A frame of its own tells of a new commander.
  if (board.commanderOf(id) !== before.commanderOf(id)) return false;
  if (board.entity(id)?.sideId !== before.entity(id)?.sideId)
    return { icon, text: t("log.changesSides", { name }) };
  if (name !== oldName) return { icon, text: t("log.becomes", { oldName, name }) };
  const [marks, oldMarks] = [board.marks(id), before.marks(id)];
  const gained = marks.find((mark) => !oldMarks.some((old) => old.name === mark.name));
  if (gained) return { icon: gained.icon, text: t("log.marked", { name, mark: gained.name }) };
  const lost = oldMarks.find((old) => !marks.some((mark) => mark.name === old.name));
  return lost ? { tone: "minor", text: t("log.unmarked", { name, mark: lost.name }) } : false;
}

/** @type {Describer} */
function describeStatusGain(
  { statusId, targetId, sourceId, causeId, before, after },
  { board, name, cause },
) {
  const { icon, name: status, spec } = board.catalogue.appearance("status", statusId);
  const hasStacks = after > before && (after > 1 || !(spec.maxStacks === 1 || spec.reapply === "Ignore"));
  if (targetId === "table" && !hasStacks) {
    const isByActor = causeId && causeId !== sourceId && board.entity(sourceId)?.kind === "actor";
    const origin = isByActor ? t("format.labelled", { label: name(sourceId), text: cause }) : cause;
    return { icon, text: withCauses(t("log.statusBegins", { status }), origin ? [origin] : []) };
  }
  const gain = hasStacks ? t("log.stacks", { count: after - before, status }) : status;
  /** @type {WordKey[]} */
  const [alone, withTotal] = cause ? ["log.gainsFrom", "log.gainsMoreFrom"] : ["log.gains", "log.gainsMore"];
  const values = { bearer: name(targetId), gain, cause, now: after };
  return { icon, text: t(hasStacks && before > 0 ? withTotal : alone, values) };
}

/** @param {string} text @param {string[]} causes */
function withCauses(text, causes) {
  return causes.length ? t("log.withCause", { text, cause: formatList(causes) }) : text;
}

/** The stats of the fallen and of those on the bench do not matter now. @type {Describer} */
function describeStatChange(frame, { board, beforeEvent, name }) {
  const { targetId, statId, before, after } = frame;
  const { alive, onField } = board.entity(targetId) ?? {};
  const isOffField = alive === false || (onField === false && board.isUnit(targetId));
  if (!targetId || isOffField || !isShownStat(board.catalogue, statId)) return false;
  const values = {
    holder: name(targetId),
    stat: statAppearance(board.catalogue, statId).name,
    before,
    after,
  };
  const text = t(after > before ? "log.statRises" : "log.statFalls", values);
  return { tone: "minor", text: withCauses(text, causesOfStatChange(frame, board, beforeEvent)) };
}

/** @type {Describer} */
function describeLostMove(frame, { board, first, name }) {
  const values = { actor: name(frame.actorId) };
  const text = tFor("lostAction", frame.reason, values) ?? t("lostAction.other", values);
  return { icon: "🚫", text: withCauses(text, causesOfLostMove(frame, board, first)) };
}

/** @type {Describer} */
function describeRule({ entityId, name: written }, { board, name }) {
  const [rule, holder] = [board.catalogue.translate(written), name(entityId)];
  if (!rule) return false;
  if (["mode", "encounter"].includes(board.entity(entityId)?.kind)) return { icon: "✦", text: rule };
  const text =
    rule === holder
      ? t("log.takesEffect", { name: rule })
      : t("format.labelled", { label: holder, text: rule });
  return { icon: "✦", text };
}

/** @type {Describer} */
function describeReveal(frame, { board }) {
  const names = revealed(frame, board).map(({ name }) => name);
  return (
    names.length > 0 && {
      icon: "👁️",
      text: t("log.revealed", { cards: formatList(names), count: names.length }),
    }
  );
}

/** @param {WordKey} key @param {string} [icon] @returns {Describer} */
const describeActorEvent = (key, icon) => (frame, scene) => ({
  icon,
  text: t(key, { actor: scene.name(frame.actorId) }),
});

/** @param {WordKey} key @returns {Describer} */
const describeSupportEvent = (key) => (frame, scene) => {
  const { icon, name } = scene.board.catalogue.appearance("support", frame.definitionId);
  return { icon, text: t(key, { name }) };
};

/** @type {Record<string, Describer>} */
const DESCRIBERS = {
  "card.played": describeAction,
  "action.taken": describeAction,
  "action.performed": describeAction,
  "action.committed": ({ actorId }, { name }) => ({
    tone: "minor",
    text: t("log.commits", { actor: name(actorId) }),
  }),
  "action.fizzled": describeLostMove,
  "card.revealed": describeReveal,
  "stat.changed": describeStatChange,
  "card.drawn": describeMove("log.draws"),
  "card.discarded": describeMove("log.discards"),
  "card.exhausted": describeMove("log.puts"),
  "entity.moved": describeArrival,
  "entity.created": describeArrival,
  "entity.altered": describeAlteration,
  "entity.destroyed": ({ entityId }, { before, name }) =>
    ["card", "relic"].includes(before.entity(entityId)?.kind) && {
      tone: "minor",
      text: t("log.leaves", { name: name(entityId) }),
    },
  "actor.defeated": describeActorEvent("log.falls", "💀"),
  "actor.spawned": describeActorEvent("log.joins", "📯"),
  "actor.revived": describeActorEvent("log.revives", "✨"),
  "actor.dismissed": describeActorEvent("log.dismissed", "💨"),
  "field.entered": describeActorEvent("log.entersField", "📯"),
  "field.left": describeActorEvent("log.leavesField", "↩️"),
  "actor.commander_changed": ({ actorId, commanderId }, { board, name }) => ({
    icon: "🤝",
    text: t("log.changesCommander", {
      actor: board.entity(actorId) ? board.printedName(actorId) : name(actorId),
      commander: name(commanderId),
    }),
  }),
  "turn.granted": describeActorEvent("log.extraTurn", "⏳"),
  "seat.ready": ({ actorId }, { before }) => ({
    text: t("log.ready", { actor: before.appearance(actorId).name }),
  }),
  "sandbox.edited": describeActorEvent("log.edits"),
  "seat.conceded": ({ actorId }, { name, previous }) => ({
    icon: "🏳️",
    text:
      previous?.type === "seat.expired"
        ? t("log.forfeits", { actor: name(actorId) })
        : t("log.concedes", { actor: name(actorId) }),
  }),
  "seat.expired": ({ actorId, reason }, { name }) => ({
    icon: "⌛",
    text:
      reason === "disconnected"
        ? t("log.away", { actor: name(actorId) })
        : t("log.outOfTime", { actor: name(actorId) }),
  }),
  "seat.controller_changed": ({ actorId, controller }, { name }) => ({
    text:
      controller === "AI"
        ? t("log.aiTakesOver", { actor: name(actorId) })
        : t("log.takesBack", { actor: name(actorId) }),
  }),
  "support.gained": describeSupportEvent("log.supportGained"),
  "support.benched": describeSupportEvent("log.supportBenched"),
  "round.started": ({ round }, { board }) =>
    board.actors.length > 1 && { tone: "heading", text: t("turn.round", { round }) },
  "turn.started": ({ actorId }, { board, name }) =>
    board.actors.length > 1 && { tone: "turn", text: name(actorId) },
  "node.entered": ({ nodeId }, { board }) => ({ tone: "heading", text: board.nodeAppearance(nodeId).name }),
  "combat.priority.passed": ({ actorId }, { name }) => ({
    tone: "minor",
    text: t("log.passes", { actor: name(actorId) }),
  }),
  "combat.reaction.fizzled": (frame, { board }) => {
    const { name: action } = actionAppearance(frame, board);
    return { icon: "🚫", text: tFor("fizzle", frame.reason, { action }) ?? t("log.fizzles", { action }) };
  },
  "rule.triggered": describeRule,
  "offer.taken": ({ actorId, entityId }, { name }) => ({
    tone: "action",
    text: t("log.chooses", { actor: name(actorId), offer: name(entityId) }),
  }),
  "combat.ended": (frame, { board }) => ({ tone: "heading", text: describeOutcome(frame, board).text }),
  "status.applied": describeStatusGain,
  "status.changed": ({ statusId, targetId, before, after }, { board, name }) =>
    before !== after && {
      tone: "minor",
      text: t("log.statusDrops", {
        bearer: name(targetId),
        status: board.catalogue.appearance("status", statusId).name,
        now: after,
      }),
    },
  "status.removed": ({ statusId, targetId }, { board, name }) => ({
    tone: "minor",
    text: t(targetId === "table" ? "log.statusEnds" : "log.losesStatus", {
      bearer: name(targetId),
      status: board.catalogue.appearance("status", statusId).name,
    }),
  }),
  "resource.changed": describeResourceChange,
};

/**
 * A frame of a type that neither the table nor the pack has words for gets no line.
 * @param {Frame} frame @param {Scene} scene @returns {LogLine | false}
 */
export function describeFrame(frame, scene) {
  const { text, log = text } = scene.board.catalogue.presentation.frames?.[frame.type] ?? {};
  if (log) return { icon: "✦", tone: "announced", text: scene.board.fillTemplate(log, frame) };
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
  if (!definitionId) return appearanceOf({ name: t("pile.hiddenCard"), presentation: { icon: "❓" } }, "");
  const kinds = type === "action.taken" ? ["ability", "action"] : ["card", "ability", "action"];
  return board.catalogue.appearance(board.catalogue.kindOf(definitionId, kinds), definitionId);
}

/** What a `card.revealed` frame shows. @param {Json} frame @param {Board} board @returns {Appearance[]} */
export function revealed({ cards }, { catalogue }) {
  return cards.map((/** @type {Json} */ { kind, definitionId, upgrade }) =>
    catalogue.appearance(kind, definitionId, upgrade),
  );
}

/**
 * The result and the headline of an outcome, as this viewer sees it.
 * @param {Json} outcome @param {Board} board
 */
export function describeOutcome({ winners, losers, reason }, board) {
  const side = board.entity(board.seatId)?.sideId;
  if (winners.includes(side)) return { result: "won", text: t("outcome.victory") };
  if (losers.includes(side)) return { result: "lost", text: t("outcome.defeat") };
  if (!winners.length && !losers.length)
    return VOID_REASONS.includes(reason)
      ? { result: "void", text: t("outcome.void") }
      : { result: "draw", text: t("outcome.draw") };
  const winningActors = board.actors.filter(
    (id) => winners.includes(board.entity(id)?.sideId) && board.entity(id)?.alive && !board.isUnit(id),
  );
  const names = formatList(winningActors.slice(0, 3).map((id) => board.appearance(id).name));
  return { result: "decided", text: names ? t("outcome.victoryFor", { names }) : t("outcome.defeat") };
}

// How long each frame is shown, and which animations it starts.

import { queryAll } from "../dom.js";
import { t } from "../words.js";
import { animateCardMoves, cardPositions } from "./card-animation.js";
import { animateNumber, floatText, lunge, pulse, showBanner } from "./effects.js";
import { announcement, describeOutcome } from "./frame-text.js";
import { formatChange, isSet } from "./resource-text.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

/** A frame whose type is not listed is drawn together with the next. @type {Record<string, number>} */
const FRAME_DURATIONS_MS = {
  "action.fizzled": 650,
  "action.performed": 420,
  "action.taken": 420,
  "actor.commander_changed": 450,
  "actor.defeated": 550,
  "actor.dismissed": 300,
  "actor.removed": 200,
  "actor.revived": 450,
  "actor.spawned": 400,
  "card.discarded": 260,
  "card.drawn": 380,
  "card.exhausted": 320,
  "card.played": 60,
  "card.revealed": 900,
  "combat.ended": 1100,
  "combat.reaction.fizzled": 650,
  "combat.reaction.proposed": 520,
  "entity.created": 160,
  "entity.destroyed": 120,
  "entity.moved": 240,
  "field.entered": 450,
  "node.entered": 250,
  "offers.made": 300,
  "resource.changed": 380,
  "status.applied": 340,
  "turn.started": 380,
};
const ANNOUNCEMENT_MS = 800;
const MINOR_CHANGE_MS = 40;

/** @param {Frame} frame @param {Board} board */
export function frameDuration(frame, board) {
  if (announcement(frame, board)) return ANNOUNCEMENT_MS;
  if (frame.type === "rule.triggered") return frame.name ? 400 : 0;
  if (frame.type === "resource.changed" && isMinorChange(frame, board)) return MINOR_CHANGE_MS;
  if (frame.type === "action.taken" && !frame.entityId) return MINOR_CHANGE_MS;
  return Object.hasOwn(FRAME_DURATIONS_MS, frame.type) ? FRAME_DURATIONS_MS[frame.type] : 0;
}

/**
 * Draws the frame with `draw`, and starts its animations.
 * @param {Frame} frame @param {Board} board @param {number} speed @param {() => void} draw
 */
export function animate(frame, board, speed, draw) {
  const before = cardPositions();
  draw();
  animateCardMoves(frame, before, speed);
  const { catalogue } = board;
  if (frame.type === "resource.changed") {
    animateResourceChange(frame, board, speed);
  } else if (frame.type === "status.applied") {
    const { emoji, name, color } = catalogue.appearance("status", frame.statusId);
    floatText(entityElement(frame.targetId), `${emoji} ${name}`, color, speed);
  } else if (frame.type === "rule.triggered") {
    const [holder, name] = [entityElement(frame.entityId), catalogue.translate(frame.name)];
    pulse(holder, speed);
    if (holder) floatText(holder, name, undefined, speed);
    else showBanner(name, speed);
  } else if (frame.type === "action.taken" || frame.type === "card.played") {
    lunge(entityElement(frame.actorId), entityElement(frame.targetIds?.[0]), speed);
  } else if (frame.type === "action.fizzled") {
    floatText(entityElement(frame.actorId), t("effect.fizzles"), undefined, speed);
  } else if (frame.type === "field.entered" || frame.type === "actor.revived") {
    pulse(entityElement(frame.actorId), speed);
  } else if (frame.type === "combat.reaction.fizzled") {
    floatText(queryAll(".stack-area")[0], t("effect.fizzles"), undefined, speed);
  } else if (frame.type === "turn.started" && frame.actorId === board.seatId && board.actors.length > 1) {
    showBanner(t("turn.yours"), speed);
  } else if (
    frame.type === "turn.started" &&
    frame.actorId !== board.seatId &&
    board.playerName(frame.actorId)
  ) {
    showBanner(t("turn.other", { name: board.appearance(frame.actorId).name }), speed);
  } else if (frame.type === "combat.ended" && board.isCampaign) {
    showBanner(describeOutcome(frame, board).text, speed);
  } else if (announcement(frame, board) && !catalogue.presentation.layout) {
    showBanner(announcement(frame, board), speed);
  }
}

/**
 * Whether a change gets no floating text: it is a cost, a refill, a reset, or not on the page.
 * @param {Frame} frame @param {Board} board
 */
function isMinorChange(frame, board) {
  const isShown =
    poolElements(frame).length ||
    (board.entity(frame.targetId)?.kind === "card" && entityElement(frame.targetId));
  return (
    frame.reason === "cost" ||
    frame.reason === "regeneration" ||
    !isShown ||
    (isSet(frame, board) && !frame.causeId)
  );
}

/** @param {Frame} frame */
function poolElements(frame) {
  return queryAll(`[data-pool="${CSS.escape(`${frame.targetId}/${frame.resourceId}`)}"]`);
}

/** @param {string | undefined} id @returns {HTMLElement | undefined} */
function entityElement(id) {
  return id ? queryAll(`[data-entity="${CSS.escape(id)}"]`)[0] : undefined;
}

/** @param {Frame} frame @param {Board} board @param {number} speed */
function animateResourceChange(frame, board, speed) {
  for (const pool of poolElements(frame)) {
    pulse(pool, speed);
    if (!frame.field)
      animateNumber(queryAll(".amount", pool)[0]?.firstChild, frame.before, frame.after, speed);
  }
  if (isMinorChange(frame, board)) return;
  const { emoji, color } = board.catalogue.appearance("resource", frame.resourceId);
  const [target, cause] = [entityElement(frame.targetId), entityElement(frame.causeId)];
  if (frame.before === frame.after) return floatText(target, t("effect.none"), undefined, speed);
  floatText(
    target ?? cause ?? (isSet(frame, board) ? undefined : poolElements(frame)[0]),
    `${formatChange(frame, board)} ${emoji}`,
    color,
    speed,
  );
  pulse(cause, speed);
  if (frame.reason === "damage") {
    const shake = [0, -10, 8, -5, 0].map((x, i) => ({
      transform: `translateX(${x}px)`,
      filter: `brightness(${i === 1 ? 2 : 1})`,
    }));
    target?.animate(shake, 320 / speed);
  }
}

// How long each frame holds the stage, and what moves meanwhile.

import { all, byId } from "../dom.js";
import { amount, signed } from "../words.js";
import { announcement, verdict } from "./narration.js";
import { placesOfCards, travel } from "./travel.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

/** Milliseconds. A frame that is not here is drawn together with the next. @type {Record<string, number>} */
const BEATS = {
  "action.taken": 420,
  "actor.defeated": 550,
  "actor.spawned": 400,
  "card.discarded": 260,
  "card.drawn": 380,
  "card.exhausted": 320,
  "card.played": 60,
  "combat.ended": 1100,
  "combat.reaction.fizzled": 650,
  "combat.reaction.proposed": 520,
  "entity.created": 160,
  "entity.destroyed": 120,
  "entity.moved": 240,
  "node.entered": 250,
  "offers.made": 300,
  "resource.changed": 380,
  "status.applied": 340,
  "turn.started": 380,
};
const ANNOUNCEMENT_MS = 800;
const ROUTINE_MS = 40;

/** @param {Frame} frame @param {Board} board */
export function beat(frame, board) {
  if (announcement(frame, board)) return ANNOUNCEMENT_MS;
  if (frame.type === "rule.triggered") return frame.name ? 400 : 0;
  if (frame.type === "resource.changed" && isRoutine(frame, board)) return ROUTINE_MS;
  if (frame.type === "action.taken" && !frame.entityId) return ROUTINE_MS;
  return Object.hasOwn(BEATS, frame.type) ? BEATS[frame.type] : 0;
}

/**
 * Draws the frame with `draw`, and starts its animations.
 * @param {Frame} frame @param {Board} board @param {number} speed @param {() => void} draw
 */
export function animate(frame, board, speed, draw) {
  const before = placesOfCards();
  draw();
  travel(frame, before, speed);
  const { catalogue } = board;
  if (frame.type === "resource.changed") {
    showChange(frame, board, speed);
  } else if (frame.type === "status.applied") {
    const { icon, name, color } = catalogue.look("status", frame.statusId);
    float(drawing(frame.targetId), `${icon} ${name}`, color, speed);
  } else if (frame.type === "rule.triggered") {
    swell(drawing(frame.entityId), speed);
    if (drawing(frame.entityId)) float(drawing(frame.entityId), frame.name, undefined, speed);
    else proclaim(frame.name, speed);
  } else if (frame.type === "action.taken" || frame.type === "card.played") {
    lunge(drawing(frame.actorId), drawing(frame.targetIds?.[0]), speed);
  } else if (frame.type === "combat.reaction.fizzled") {
    float(all(".middle")[0], "Fizzles", undefined, speed);
  } else if (frame.type === "turn.started" && frame.actorId === board.seatId && board.actors.length > 1) {
    proclaim("Your turn", speed);
  } else if (frame.type === "combat.ended" && board.isCampaign) {
    proclaim(verdict(frame, board).text, speed);
  } else if (announcement(frame, board) && !catalogue.presentation.layout) {
    proclaim(announcement(frame, board), speed);
  }
}

/** Upkeep, and changes to what is not on show. @param {Frame} frame @param {Board} board */
function isRoutine(frame, board) {
  const isShown =
    pools(frame).length || (board.entity(frame.targetId)?.kind === "card" && drawing(frame.targetId));
  return (
    frame.reason === "cost" || frame.reason === "regeneration" || !isShown || (isSet(frame) && !frame.causeId)
  );
}

/** @param {Frame} frame */
function isSet(frame) {
  return frame.applications?.[0]?.operation === "Set";
}

/** @param {Frame} frame */
function pools(frame) {
  return all(`[data-pool="${CSS.escape(`${frame.targetId}/${frame.resourceId}`)}"]`);
}

/** @param {string | undefined} id @returns {HTMLElement | undefined} */
function drawing(id) {
  return id ? all(`[data-entity="${CSS.escape(id)}"]`)[0] : undefined;
}

/** @param {Frame} frame @param {Board} board @param {number} speed */
function showChange(frame, board, speed) {
  for (const pool of pools(frame)) {
    swell(pool, speed);
    if (!frame.field) count(all(".amount", pool)[0]?.firstChild, frame.before, frame.after, speed);
  }
  if (isRoutine(frame, board)) return;
  const { icon, color } = board.catalogue.look("resource", frame.resourceId);
  const [target, cause] = [drawing(frame.targetId), drawing(frame.causeId)];
  const change = isSet(frame) ? `→ ${amount(frame.after)}` : signed(frame.after - frame.before);
  float(target ?? cause ?? (isSet(frame) ? undefined : pools(frame)[0]), `${change} ${icon}`, color, speed);
  swell(cause, speed);
  if (frame.reason === "damage") {
    const shake = [0, -10, 8, -5, 0].map((x, i) => ({
      transform: `translateX(${x}px)`,
      filter: `brightness(${i === 1 ? 2 : 1})`,
    }));
    target?.animate(shake, 320 / speed);
  }
}

/**
 * Ticks a number up or down, until something else writes there.
 * @param {Node | null | undefined} text @param {number} from @param {number} to @param {number} speed
 */
function count(text, from, to, speed) {
  if (text?.nodeValue !== amount(to)) return;
  const start = performance.now();
  /** @param {string} written */
  const tick = (written) => {
    if (text.nodeValue !== written) return;
    const done = ((performance.now() - start) * speed) / 280;
    const shown = amount(done < 1 ? Math.round(from + (to - from) * done) : to);
    text.nodeValue = shown;
    if (done < 1) requestAnimationFrame(() => tick(shown));
  };
  tick(amount(to));
}

/** @param {HTMLElement | undefined} element @param {number} speed */
function swell(element, speed) {
  element?.animate([{ transform: "scale(1.12) rotate(-1.5deg)", offset: 0.3 }], 320 / speed);
}

/** @param {HTMLElement | undefined} actor @param {HTMLElement | undefined} target @param {number} speed */
function lunge(actor, target, speed) {
  if (!actor || !target) return;
  const [from, to] = [actor.getBoundingClientRect(), target.getBoundingClientRect()];
  const transform = `translate(${(to.x - from.x) * 0.12}px, ${(to.y - from.y) * 0.12}px)`;
  actor.animate([{ transform, offset: 0.6 }], { duration: 460 / speed, easing: "ease-in" });
}

/** @param {HTMLElement | undefined} over @param {string} text @param {string | undefined} color @param {number} speed */
function float(over, text, color, speed) {
  if (!over) return;
  const { x, y, width, height } = over.getBoundingClientRect();
  const rise = [
    { opacity: 0, transform: "translateY(10px) scale(.6)" },
    { opacity: 1, transform: "translateY(-14px) scale(1.15)", offset: 0.15 },
    { opacity: 1, transform: "translateY(-44px)", offset: 0.7 },
    { opacity: 0, transform: "translateY(-70px)" },
  ];
  const { style } = flash("floater", text, rise, 1000 / speed);
  Object.assign(style, { left: `${x + width / 2}px`, top: `${y + height / 5}px` });
  style.setProperty("--tint", color ?? "");
}

/** @param {string} text @param {number} speed */
function proclaim(text, speed) {
  const sweep = [
    { opacity: 0, transform: "scaleY(.2)" },
    { opacity: 1, transform: "none", offset: 0.15 },
    { opacity: 1, transform: "none", offset: 0.75 },
    { opacity: 0, transform: "none" },
  ];
  flash("proclamation", text, sweep, 1100 / speed);
}

/** @param {string} className @param {string} textContent @param {Keyframe[]} keyframes @param {number} duration */
function flash(className, textContent, keyframes, duration) {
  const element = Object.assign(document.createElement("div"), { className, textContent });
  byId("effects").append(element);
  element.animate(keyframes, duration).onfinish = () => element.remove();
  return element;
}

// Moves cards from where they were drawn before a frame to where they are drawn after it.

import { all, byId } from "../dom.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @typedef {Map<string, {card: HTMLElement, box: DOMRect, size: string}>} Places */

const TRAVEL_MS = 340;
const STAGGER_MS = 35;

/** @returns {Places} */
export function placesOfCards() {
  return new Map(
    all(".card[data-entity]").map((card) => [
      card.dataset.entity ?? "",
      { card, box: card.getBoundingClientRect(), size: getComputedStyle(card).fontSize },
    ]),
  );
}

/** @param {Frame} frame @param {Places} before @param {number} speed */
export function travel(frame, before, speed) {
  const after = placesOfCards();
  const timing = { duration: TRAVEL_MS / speed, easing: "cubic-bezier(.2,.8,.3,1)" };
  // A card gets a new id when it passes between zones that different viewers see.
  const oldId = (/** @type {string} */ id) => frame.previousIds?.[frame.ids?.indexOf(id)] ?? id;
  let arrivals = 0;
  for (const [id, { card, box }] of after) {
    const known = before.get(oldId(id)) ?? before.get(id);
    for (const taken of [id, oldId(id)]) before.delete(taken);
    const from = known?.box ?? zoneBox(frame.from);
    if (known && Math.hypot(known.box.x - box.x, known.box.y - box.y) < 2) continue;
    const start = { transform: from ? between(box, from) : "scale(.6)", opacity: known ? 1 : 0, offset: 0 };
    card.animate([start], {
      ...timing,
      delay: known ? 0 : (arrivals++ * STAGGER_MS) / speed,
      fill: "backwards",
    });
  }
  const to = zoneBox(frame.to);
  for (const { card, box, size } of before.values()) {
    const ghost = /** @type {HTMLElement} */ (card.cloneNode(true));
    for (const name of ["data-entity", "data-legal"]) ghost.removeAttribute(name);
    Object.assign(ghost.style, { position: "fixed", left: `${box.x}px`, top: `${box.y}px`, fontSize: size });
    ghost.inert = true;
    byId("effects").append(ghost);
    const end = { transform: to ? between(box, to) : "scale(1.15)", opacity: 0 };
    ghost.animate([end], timing).onfinish = () => ghost.remove();
  }
}

/** Where a zone is drawn, or else its holder. @param {unknown} key */
function zoneBox(key) {
  if (typeof key !== "string") return undefined;
  const [zone] = all(`[data-zone="${CSS.escape(key)}"]`);
  const [holder] = all(`[data-entity="${CSS.escape(key.split("/")[0])}"]`);
  return (zone ?? holder)?.getBoundingClientRect();
}

/** The transform that puts what is at `box` onto `other`. @param {DOMRect} box @param {DOMRect} other */
function between(box, other) {
  const x = other.x + other.width / 2 - (box.x + box.width / 2);
  const y = other.y + other.height / 2 - (box.y + box.height / 2);
  return `translate(${x}px, ${y}px) scale(${Math.min(1.3, other.height / box.height)})`;
}

// Animates each card, and each unit of a line, from its position before a frame to its position after it.

import { byId, queryAll } from "../dom.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @typedef {Map<string, {card: HTMLElement, box: DOMRect, size: string}>} CardPositions */

const MOVE_MS = 340;
const STAGGER_MS = 35;

/** @returns {CardPositions} */
export function cardPositions() {
  return new Map(
    queryAll(":is(.card, .line .unit)[data-entity]").map((card) => [
      card.dataset.entity ?? "",
      { card, box: card.getBoundingClientRect(), size: getComputedStyle(card).fontSize },
    ]),
  );
}

/** @param {Frame} frame @param {CardPositions} before @param {number} speed */
export function animateCardMoves(frame, before, speed) {
  const after = cardPositions();
  const timing = { duration: MOVE_MS / speed, easing: "cubic-bezier(.2,.8,.3,1)" };
  // A card gets a new id when it passes between zones that different viewers see.
  const oldId = (/** @type {string} */ id) => frame.previousIds?.[[frame.ids].flat().indexOf(id)] ?? id;
  let newCardCount = 0;
  for (const [id, { card, box }] of after) {
    const previous = before.get(oldId(id)) ?? before.get(id);
    for (const taken of [id, oldId(id)]) before.delete(taken);
    const from = previous?.box ?? zoneBox(frame.from);
    if (previous && Math.hypot(previous.box.x - box.x, previous.box.y - box.y) < 2) continue;
    const start = {
      transform: from ? transformOnto(box, from) : "scale(.6)",
      opacity: previous ? 1 : 0,
      offset: 0,
    };
    card.animate([start], {
      ...timing,
      delay: previous ? 0 : (newCardCount++ * STAGGER_MS) / speed,
      fill: "backwards",
    });
  }
  const to = zoneBox(frame.to);
  for (const { card, box, size } of before.values()) {
    if (!card.matches(".card")) continue;
    const ghost = /** @type {HTMLElement} */ (card.cloneNode(true));
    for (const name of ["data-entity", "data-legal"]) ghost.removeAttribute(name);
    Object.assign(ghost.style, { position: "fixed", left: `${box.x}px`, top: `${box.y}px`, fontSize: size });
    ghost.inert = true;
    byId("effects").append(ghost);
    const end = { transform: to ? transformOnto(box, to) : "scale(1.15)", opacity: 0 };
    ghost.animate([end], timing).onfinish = () => ghost.remove();
  }
}

/** Where a zone is drawn, or else its holder. @param {unknown} key */
function zoneBox(key) {
  if (typeof key !== "string") return undefined;
  const [zone] = queryAll(`[data-zone="${CSS.escape(key)}"]`);
  const [holder] = queryAll(`[data-entity="${CSS.escape(key.split("/")[0])}"]`);
  return (zone ?? holder)?.getBoundingClientRect();
}

/** The transform that puts what is at `box` onto `other`. @param {DOMRect} box @param {DOMRect} other */
function transformOnto(box, other) {
  const x = other.x + other.width / 2 - (box.x + box.width / 2);
  const y = other.y + other.height / 2 - (box.y + box.height / 2);
  return `translate(${x}px, ${y}px) scale(${Math.min(1.3, other.height / box.height)})`;
}

// Keys press what is on the page, so they can do nothing that a pointer cannot.

import { all } from "../dom.js";

/** @import {Sitting} from "./sitting.js" */

export const KEYS = [
  ["1 to 9, 0", "A card in your hand; then a target or an option"],
  ["← →", "Move between the things that you can press"],
  ["Enter", "Press the one in focus"],
  ["E", "End the turn, pass or leave"],
  ["C", "Confirm"],
  ["Esc", "Cancel, or close"],
  ["S", "Skip the animation"],
  ["F", "Change the speed"],
  ["L", "Log"],
  ["I", "Inspector"],
  ["M", "Menu"],
];

/** @param {KeyboardEvent} event @param {Sitting} sitting */
export function onKey(event, sitting) {
  const { key, target } = event;
  if (key === "Escape") return sitting.back();
  const isTyping = target instanceof HTMLInputElement && target.type !== "checkbox";
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || sitting.dialog) return;
  const legal = all("[data-legal]");
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const at = legal.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    legal.at(key === "ArrowRight" ? (at + 1) % legal.length : Math.max(at, 0) - 1)?.focus();
  } else if (event.repeat) {
    return;
  } else if (/^\d$/.test(key)) {
    const hand = all(".hand .card");
    const isInPlay = hand.some((card) => card.matches("[data-legal], [aria-pressed]"));
    const isAiming = sitting.selection.path.length && !hand.some((card) => legal.includes(card));
    (isInPlay && !isAiming ? hand : legal)[(Number(key) + 9) % 10]?.click();
  } else {
    all(`[aria-keyshortcuts="${CSS.escape(key.toUpperCase())}"]:enabled`)[0]?.click();
  }
}

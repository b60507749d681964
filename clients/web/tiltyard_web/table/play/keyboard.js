// Keyboard shortcuts. A key only clicks an element, so it follows the same rules as the mouse.

import { queryAll } from "../dom.js";

/** @import {GameScreen} from "./game-screen.js" */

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

/** @param {KeyboardEvent} event @param {GameScreen} screen */
export function onKey(event, screen) {
  const { key, target } = event;
  if (key === "Escape") return screen.back();
  const isTyping = target instanceof HTMLInputElement && target.type !== "checkbox";
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || screen.dialog) return;
  const legal = queryAll("[data-legal]");
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const index = legal.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    legal.at(key === "ArrowRight" ? (index + 1) % legal.length : Math.max(index, 0) - 1)?.focus();
  } else if (event.repeat) {
    return;
  } else if (/^\d$/.test(key)) {
    const hand = queryAll(".hand .card");
    const canUseHand = hand.some((card) => card.matches("[data-legal], [aria-pressed]"));
    const isChoosingTarget = screen.selection.pressed.length && !hand.some((card) => legal.includes(card));
    (canUseHand && !isChoosingTarget ? hand : legal)[(Number(key) + 9) % 10]?.click();
  } else {
    queryAll(`[aria-keyshortcuts="${CSS.escape(key.toUpperCase())}"]:enabled`)[0]?.click();
  }
}

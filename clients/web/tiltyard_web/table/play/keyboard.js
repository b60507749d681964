// Keyboard shortcuts. A key only clicks an element, so it follows the same rules as the mouse.

import { queryAll } from "../dom.js";
import { t } from "../words.js";

/** @import {GameScreen} from "./game-screen.js" */

/** Each shortcut, with what it does. */
export const shortcuts = () => [
  [t("keys.digits"), t("keys.press")],
  ["← →", t("keys.move")],
  ["Enter", t("keys.pressFocused")],
  ["E", t("keys.endTurn")],
  ["C", t("button.confirm")],
  ["Esc", t("keys.cancel")],
  ["S", t("keys.skip")],
  ["F", t("keys.speed")],
  ["L", t("header.log")],
  ["I", t("keys.inspector")],
  ["M", t("header.menu")],
];

// A key that has sent a command does nothing for this long, so that a double press is one action.
const DOUBLE_PRESS_MS = 400;

export class Keyboard {
  #screen;
  #lastPress = { key: "", time: 0 };
  /** Where the arrow keys last were among the stops, for when that element has gone. */
  #lastStop = 0;

  /** @param {GameScreen} screen */
  constructor(screen) {
    this.#screen = screen;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const [{ key, target }, screen] = [event, this.#screen];
    if (key === "Escape") return screen.back();
    const isTyping =
      target instanceof HTMLSelectElement ||
      (target instanceof HTMLInputElement && target.type !== "checkbox");
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping || screen.dialog) return;
    if (key === "ArrowLeft" || key === "ArrowRight") return this.#moveFocus(key === "ArrowRight" ? 1 : -1);
    const canPress = key === "Enter" || key.length === 1;
    if (!canPress) return;
    if (this.#isSecondPress(event)) return event.preventDefault();
    this.#lastPress = { key, time: performance.now() };
    this.#lastStop = Math.max(0, focusStops().indexOf(/** @type {HTMLElement} */ (target)));
    if (/^\d$/.test(key)) this.#numberedInputs()[(Number(key) + 9) % 10]?.click();
    else queryAll(`[aria-keyshortcuts="${CSS.escape(key.toUpperCase())}"]:enabled`)[0]?.click();
  }

  /** @param {KeyboardEvent} event */
  #isSecondPress({ key, repeat }) {
    const { key: lastKey, time } = this.#lastPress;
    const hasSentCommand = this.#screen.lastSentAt >= time;
    return repeat || (key === lastKey && hasSentCommand && performance.now() - time < DOUBLE_PRESS_MS);
  }

  /** A digit presses a card, a target or an option, and never a button such as Sell or End turn. */
  #numberedInputs() {
    const [legal, hand] = [queryAll("[data-legal]:not([data-command])"), queryAll(".hand .card")];
    const canUseHand = hand.some((card) => card.matches("[data-legal], [aria-pressed]"));
    const isChoosingTarget = this.#screen.selection.subject && !hand.some((card) => legal.includes(card));
    return canUseHand && !isChoosingTarget ? hand : legal;
  }

  /** @param {1 | -1} direction */
  #moveFocus(direction) {
    const stops = focusStops();
    const index = stops.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    const next =
      index < 0 ? Math.min(this.#lastStop, stops.length) + Math.min(0, direction) : index + direction;
    stops.at(next % stops.length)?.focus();
  }
}

/** A card that has been picked is no longer legal, but the focus is on it, and pressing it puts it back. */
function focusStops() {
  return queryAll("[data-legal], [aria-pressed]");
}

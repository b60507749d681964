// Lets a player drag a card or a unit onto its target, and draws an arrow from what is chosen to the pointer.
// A drag only makes the presses that two clicks would.

import { byId, h, queryAll, render } from "../dom.js";
import { CONFIRM } from "./selection.js";

/** @import {GameScreen} from "./game-screen.js" */

const DRAGGABLE = ":is(.hand .card, .actor-button, .chip)[data-input]";
const TARGETS = ".stage [data-legal]:not([data-command])";
// A pointer that has moved less than this is making a click.
const DRAG_PIXELS = 14;
const ARROW_HEAD = "M0 0l-22-12q7 12 0 24z";

export class Aiming {
  #screen;
  #layer = Object.assign(document.createElement("div"), { className: "aim" });
  /** Where the pointer went down on something that can be dragged. @type {{x: number, y: number, source: HTMLElement} | undefined} */
  #start;
  #isDragging = false;
  /** It is unset while no finger is on a touch screen. @type {{x: number, y: number} | undefined} */
  #pointer;

  /** @param {GameScreen} screen */
  constructor(screen) {
    this.#screen = screen;
  }

  /** @param {AbortSignal} signal It ends the listening. */
  listen(signal) {
    byId("effects").append(this.#layer);
    signal.addEventListener("abort", () => this.#layer.remove());
    addEventListener("pointerdown", (event) => this.#onDown(event), { signal });
    addEventListener("pointermove", (event) => this.#onMove(event), { signal });
    addEventListener("pointerup", (event) => this.#onUp(event), { signal });
    addEventListener("pointercancel", () => this.#release(undefined), { signal });
  }

  /** Call it after each render. */
  draw() {
    const { canAct, selection } = this.#screen;
    const source = canAct && selection.source;
    const isAiming = source && (this.#isDragging || (!selection.openChoice && queryAll(TARGETS).length > 0));
    const from = isAiming && elementOf(source)?.getBoundingClientRect();
    const to = this.#pointer;
    render(this.#layer, from && to && !contains(from, to) && arrow(from, to));
  }

  /** @param {PointerEvent} event */
  #onDown({ target, button, isPrimary, x, y }) {
    const source = target instanceof Element && target.closest(DRAGGABLE);
    this.#start = source instanceof HTMLElement && isPrimary && !button ? { x, y, source } : undefined;
  }

  /** @param {PointerEvent} event */
  #onMove({ x, y, target, pointerId, pointerType, isPrimary }) {
    if (!isPrimary) return;
    const [start, screen] = [this.#start, this.#screen];
    if (start && !this.#isDragging && Math.hypot(x - start.x, y - start.y) >= DRAG_PIXELS) {
      this.#isDragging = screen.canAct && screen.selection.pickUp(start.source.dataset.input ?? "");
      if (!this.#isDragging) this.#start = undefined;
      // A finger stays with the element that it went down on, so no target would show its preview.
      else if (target instanceof Element) target.releasePointerCapture(pointerId);
      screen.draw();
    }
    this.#pointer = this.#isDragging || pointerType === "mouse" ? { x, y } : undefined;
    this.draw();
  }

  /** @param {PointerEvent} event */
  #onUp({ x, y, pointerType, isPrimary }) {
    if (!isPrimary) return;
    if (this.#isDragging) ignoreComingClick();
    if (pointerType !== "mouse") this.#pointer = undefined;
    this.#release(document.elementFromPoint(x, y) ?? undefined);
  }

  /** @param {Element | undefined} under What the pointer is over. */
  #release(under) {
    const source = this.#isDragging && this.#start?.source;
    [this.#start, this.#isDragging] = [undefined, false];
    if (source && this.#screen.canAct && !source.contains(under ?? null)) this.#drop(source, under);
    this.draw();
  }

  /** @param {HTMLElement} source @param {Element | undefined} under */
  #drop(source, under) {
    const screen = this.#screen;
    const { selection } = screen;
    // An actor's badges lie beside its button, and count as part of it here.
    const button =
      under?.closest(TARGETS) ?? under?.closest(".actor")?.querySelector(".actor-button[data-legal]");
    const target = button?.getAttribute("data-input");
    const isPlayed = source.matches(".card") && under?.closest(".stage") && !under.closest(".hand");
    if (target) {
      screen.press(target);
      if (selection.picks.length === selection.openChoice?.max) screen.press(CONFIRM);
    } else if (!isPlayed || !selection.pressed.length) {
      selection.cancel();
      screen.draw();
    } else if (selection.legal.has(CONFIRM) && !selection.openChoice && !selection.question) {
      screen.press(CONFIRM);
    }
  }
}

/** A drag that ends where it began is followed by a click, which would put the card back. */
function ignoreComingClick() {
  const stop = (/** @type {Event} */ event) => event.stopPropagation();
  addEventListener("click", stop, { capture: true });
  setTimeout(() => removeEventListener("click", stop, { capture: true }));
}

/** @param {string} inputId */
function elementOf(inputId) {
  return queryAll(`[data-input="${CSS.escape(inputId)}"]`).at(-1);
}

/** @param {DOMRect} box @param {{x: number, y: number}} point */
function contains(box, { x, y }) {
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

/** @param {DOMRect} from @param {{x: number, y: number}} to */
function arrow(from, to) {
  const [x, y] = [from.x + from.width / 2, from.y + from.height / 2];
  const degrees = (Math.atan2(to.y - y, to.x - x) * 180) / Math.PI;
  const length = Math.max(0, Math.hypot(to.x - x, to.y - y) - 20);
  return h(
    "svg",
    null,
    h(
      "g",
      { transform: `translate(${to.x} ${to.y}) rotate(${degrees})` },
      h("path.aim-line", { d: `M-20 0h${-length}` }),
      h("path.aim-head", { d: ARROW_HEAD }),
    ),
  );
}

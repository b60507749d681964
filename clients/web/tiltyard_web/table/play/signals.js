// The signals that seats have just sent. Each is shown for a few seconds.

import { storedSettings } from "../storage.js";

const SHOWN_MS = 6000;

export class Signals {
  /** By seat. @type {Map<string, {name: string}>} */
  shown = new Map();
  isMuted = Boolean(storedSettings.get("muted"));

  #draw;

  /** @param {() => void} draw */
  constructor(draw) {
    this.#draw = draw;
  }

  /** @param {string} seatId @param {string} name */
  show(seatId, name) {
    const signal = { name };
    this.shown.set(seatId, signal);
    this.#draw();
    setTimeout(() => this.shown.get(seatId) === signal && this.hide(seatId), SHOWN_MS);
  }

  /** @param {string} seatId */
  hide(seatId) {
    this.shown.delete(seatId);
    this.#draw();
  }

  /** Another seat's signal. @param {{seatId: string, name: string}} signal */
  receive({ seatId, name }) {
    if (!this.isMuted) this.show(seatId, name);
  }

  toggleMuted() {
    this.isMuted = !this.isMuted;
    this.shown.clear();
    this.#draw();
    storedSettings.put("muted", this.isMuted);
  }
}

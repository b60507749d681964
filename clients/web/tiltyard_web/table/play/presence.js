// Who is at the table, and how long each seat has left. The server keeps the time; this only counts along.

/** @import {Json} from "../../tiltyard.mjs" */

export class Presence {
  /** Unknown to a delayed spectator. @type {string[] | undefined} */
  #present;
  /** @type {Record<string, Json>} */
  #clocks = {};
  #heardAt = 0;
  /** @type {Set<string>} */
  #seen = new Set();

  /** @param {Json} message */
  hear(message) {
    if (message.kind === "presence") this.#present = message.seats;
    if (message.kind === "snapshot") this.#present = message.present;
    for (const seatId of this.#present ?? []) this.#seen.add(seatId);
    if (message.clocks || message.runOutcome)
      [this.#clocks, this.#heardAt] = [message.clocks ?? {}, performance.now()];
  }

  get isRunning() {
    return Object.values(this.#clocks).some((clock) => clock.running);
  }

  /** @param {string} seatId */
  isAway(seatId) {
    return this.#present?.includes(seatId) === false;
  }

  /** @param {string} seatId */
  hasSeen(seatId) {
    return this.#seen.has(seatId);
  }

  /** The seconds left to a seat that the game waits for, and in its bank. @param {string} seatId */
  clock(seatId) {
    const { running, millisecondsLeft, bankMilliseconds = 0 } = this.#clocks[seatId] ?? {};
    if (!running || millisecondsLeft === undefined) return undefined;
    const left = millisecondsLeft - (performance.now() - this.#heardAt);
    const seconds = (/** @type {number} */ milliseconds) => Math.ceil(Math.max(0, milliseconds) / 1000);
    return { left: seconds(left), bank: seconds(bankMilliseconds + Math.min(0, left)) };
  }
}

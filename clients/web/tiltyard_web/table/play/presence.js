// Which seats are connected, and how much time each has left. The server owns the clocks, and this counts
// down between its messages.

/** @import {Json} from "../../tiltyard.mjs" */

export class Presence {
  /** "branch" or "import", for a run that began from a copied state. @type {string | undefined} */
  origin;

  /** The connected seats. A delayed spectator is not told them. @type {string[] | undefined} */
  #present;
  /** @type {Record<string, Json>} */
  #clocks = {};
  #receivedAt = 0;
  /** @type {Set<string>} */
  #everPresent = new Set();

  /** @param {Json} message */
  onMessage(message) {
    // A delayed spectator gets a `presence` only for its profiles, and that lists no seats.
    if (message.kind === "presence" && this.#present) this.#present = message.seats;
    if (message.kind === "snapshot") [this.#present, this.origin] = [message.present, message.origin];
    for (const seatId of this.#present ?? []) this.#everPresent.add(seatId);
    if (message.clocks || message.runOutcome)
      [this.#clocks, this.#receivedAt] = [message.clocks ?? {}, performance.now()];
  }

  get isRunning() {
    return Object.values(this.#clocks).some((clock) => clock.running || clock.graceMilliseconds);
  }

  /** @param {string} seatId */
  isAway(seatId) {
    return this.#present?.includes(seatId) === false;
  }

  /** @param {string} seatId */
  hasSeen(seatId) {
    return this.#everPresent.has(seatId);
  }

  /** The milliseconds on a seat's running clock, and in its time bank. @param {string} seatId */
  clock(seatId) {
    const { running, millisecondsLeft, bankMilliseconds } = this.#clocks[seatId] ?? {};
    if (!running || (millisecondsLeft ?? bankMilliseconds) === undefined) return undefined;
    const left = (millisecondsLeft ?? 0) - (performance.now() - this.#receivedAt);
    return { left: Math.max(0, left), bank: Math.max(0, (bankMilliseconds ?? 0) + Math.min(0, left)) };
  }

  /** The milliseconds that a seat which is away has to come back. @param {string} seatId */
  grace(seatId) {
    const left = this.#clocks[seatId]?.graceMilliseconds;
    return left === undefined ? undefined : Math.max(0, left - (performance.now() - this.#receivedAt));
  }
}

// Which point of a game is shown, and as whom. It follows a live game until an earlier point is chosen.

import { History } from "./history.js";

/** @import {Api} from "../../tiltyard.mjs" */
/** @import {Point} from "./history.js" */

export class Playhead {
  /** The point on the table. It stays while another is loading. @type {Point | undefined} */
  point;

  #api;
  #runId;
  /** The sequence that was chosen. Without one, the newest is shown. @type {number | undefined} */
  #chosen;
  /** @type {Promise<void> | undefined} */
  #loading;
  /** @type {string} */
  #wantedViewer;

  /** @param {Api} api @param {string} runId @param {string} viewer */
  constructor(api, runId, viewer) {
    this.#api = api;
    this.#runId = runId;
    this.#wantedViewer = viewer;
    this.history = new History(api, runId, viewer);
  }

  get last() {
    return this.history.head.sequence;
  }

  get sequence() {
    return Math.min(this.#chosen ?? Infinity, this.last);
  }

  get isFollowing() {
    return this.#chosen === undefined;
  }

  async refresh() {
    const { history } = this;
    const profiles = JSON.stringify(history.head.profiles);
    await history.loadHead();
    // The loaded log lines hold the players' names, so they are loaded again when a player comes or is erased.
    const hasOldNames = history.points.length > 0 && profiles !== JSON.stringify(history.head.profiles);
    await (hasOldNames ? this.viewAs(this.#wantedViewer) : this.#show());
  }

  /** @param {number} sequence */
  seek(sequence) {
    this.#chosen = sequence < this.last ? Math.max(1, sequence) : undefined;
    return this.#show();
  }

  /** The label and the table change together, so that no hand is shown under another's name. @param {string} viewer */
  async viewAs(viewer) {
    this.#wantedViewer = viewer;
    const history = new History(this.#api, this.#runId, viewer);
    await history.loadHead();
    const sequence = Math.min(this.#chosen ?? Infinity, history.head.sequence);
    await history.loadPage(sequence);
    if (this.#wantedViewer !== viewer) return;
    [this.history, this.point] = [history, history.point(sequence)];
    await this.#show();
  }

  /** Loads one thing at a time, however fast the slider moves. */
  async #show() {
    while (!this.history.point(this.sequence)?.hasNumbers) {
      const [{ history, sequence }, point] = [this, this.history.point(this.sequence)];
      this.#loading ??= (point ? history.loadNumbers(point) : history.loadPage(sequence)).finally(() => {
        this.#loading = undefined;
      });
      await this.#loading;
    }
    this.point = this.history.point(this.sequence);
  }
}

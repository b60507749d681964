// Looking at an earlier point of the run, and branching from it.

import { afterFrame } from "../../tiltyard.mjs";
import { loadCatalogue } from "../catalogue.js";
import { takeSeat } from "../lobby/starting.js";
import { attempt } from "../notices.js";
import { Board } from "../play/board.js";
import { narrate } from "../play/narration.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @import {Line} from "../play/narration.js" */
/** @import {Sitting} from "../play/sitting.js" */

export class Timeline {
  /** The sequence asked for. Without one the table shows the present. @type {number | undefined} */
  wanted;
  /** The point on show. @type {{sequence: number, board: Board, lines: (Line & {frame: Frame})[]} | undefined} */
  point;

  #sitting;
  #isLoading = false;

  /** @param {Sitting} sitting */
  constructor(sitting) {
    this.#sitting = sitting;
  }

  get board() {
    return this.point?.board;
  }

  /** One request at a time, however fast the slider moves. @param {number} sequence */
  async seek(sequence) {
    this.wanted = sequence;
    this.#sitting.draw();
    if (this.#isLoading) return;
    this.#isLoading = true;
    await attempt(async () => {
      while (this.wanted && this.wanted !== this.point?.sequence) {
        const point = await this.#load(this.wanted);
        this.point = this.wanted ? point : undefined;
        this.#sitting.draw();
      }
    });
    this.#isLoading = false;
  }

  leave() {
    this.wanted = this.point = undefined;
  }

  /** @param {number} sequence */
  async branch(sequence) {
    const created = await this.#sitting.request("POST", `/timeline/${sequence}/branches`);
    await takeSeat(this.#sitting.api, created, "bots");
  }

  /** @param {number} sequence */
  async #load(sequence) {
    const sitting = this.#sitting;
    const [earlier, state, frames] = await Promise.all([
      sequence > 1 && sitting.request("GET", `/timeline/${sequence - 1}/state`),
      sitting.request("GET", `/timeline/${sequence}/state`),
      sequence > 1 ? this.#frames(sequence) : [],
    ]);
    const catalogue = await loadCatalogue(sitting.api, state.revision);
    let moment = new Board(catalogue, (earlier || state).view, state.seatId);
    const lines = [];
    for (const frame of frames) {
      const before = moment;
      moment = new Board(catalogue, afterFrame(before.view, frame), state.seatId);
      const line = narrate(frame, moment, before);
      if (line) lines.push({ ...line, frame });
    }
    return { sequence, lines, board: new Board(catalogue, state.view, state.seatId) };
  }

  /** With their traces. @param {number} sequence @returns {Promise<Frame[]>} */
  async #frames(sequence) {
    const { items } = await this.#sitting.request("GET", `/timeline?after=${sequence - 1}&limit=1`);
    const id = encodeURIComponent(items[0].resolutionCommandId);
    return (await this.#sitting.request("GET", `/resolutions/${id}?sequence=${sequence}`)).frames;
  }
}

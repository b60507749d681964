// Loads an earlier point of the run, and starts a new run from it.

import { afterFrame } from "../../tiltyard.mjs";
import { loadCatalogue } from "../catalogue.js";
import { takeSeat } from "../lobby/start-game.js";
import { tryOrNotify } from "../notices.js";
import { describeFrame } from "../play/frame-text.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {LogLine} from "../play/frame-text.js" */
/** @import {GameScreen} from "../play/game-screen.js" */

export class Timeline {
  /**
   * The sequence that the viewer asked for. Without one the table shows the present.
   * @type {number | undefined}
   */
  requestedSequence;
  /**
   * The point that is loaded and shown.
   * @type {{sequence: number, board: Board, lines: (LogLine & {frame: Frame})[]} | undefined}
   */
  point;

  #screen;
  #isLoading = false;

  /** @param {GameScreen} screen */
  constructor(screen) {
    this.#screen = screen;
  }

  get board() {
    return this.point?.board;
  }

  /** Loads one point at a time, however fast the slider moves. @param {number} sequence */
  async seek(sequence) {
    this.requestedSequence = sequence;
    this.#screen.draw();
    if (this.#isLoading) return;
    this.#isLoading = true;
    await tryOrNotify(async () => {
      while (this.requestedSequence && this.requestedSequence !== this.point?.sequence) {
        const point = await this.#loadPoint(this.requestedSequence);
        this.point = this.requestedSequence ? point : undefined;
        this.#screen.draw();
      }
    });
    this.#isLoading = false;
  }

  leave() {
    this.requestedSequence = this.point = undefined;
  }

  /** @param {number} sequence */
  async branch(sequence) {
    const created = await this.#screen.request("POST", `/timeline/${sequence}/branches`);
    await takeSeat(this.#screen.api, created, "bots");
  }

  /** @param {number} sequence */
  async #loadPoint(sequence) {
    const screen = this.#screen;
    const [previousState, state, frames] = await Promise.all([
      sequence > 1 && screen.request("GET", `/timeline/${sequence - 1}/state`),
      screen.request("GET", `/timeline/${sequence}/state`),
      sequence > 1 ? this.#loadFrames(sequence) : [],
    ]);
    const catalogue = await loadCatalogue(screen.api, state.revision);
    let board = screen.playback.board.withView((previousState || state).view, catalogue);
    const lines = [];
    for (const frame of frames) {
      const before = board;
      board = before.withView(afterFrame(before.view, frame));
      const line = describeFrame(frame, board, before);
      if (line) lines.push({ ...line, frame });
    }
    return { sequence, lines, board: board.withView(state.view) };
  }

  /** A command's frames, with their traces. @param {number} sequence @returns {Promise<Frame[]>} */
  async #loadFrames(sequence) {
    const { items } = await this.#screen.request("GET", `/timeline?after=${sequence - 1}&limit=1`);
    const id = encodeURIComponent(items[0].resolutionCommandId);
    return (await this.#screen.request("GET", `/resolutions/${id}?sequence=${sequence}`)).frames;
  }
}

// Loads an earlier point of the run, and starts a new run from it.

import { loadCatalogue } from "../catalogue.js";
import { openGame } from "../links.js";
import { joinDerivedRun } from "../lobby/start-game.js";
import { tryOrNotify } from "../notices.js";
import { readFrames } from "../play/frame-reader.js";

/** @import {Frame} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {LogEntry} from "../play/frame-reader.js" */
/** @import {GameScreen} from "../play/game-screen.js" */

const MAX_EARLIER_COMMANDS = 50;

export class Timeline {
  /**
   * The sequence that the viewer asked for. Without one the table shows the present.
   * @type {number | undefined}
   */
  requestedSequence;
  /**
   * The point that is loaded and shown.
   * @type {{sequence: number, board: Board, lines: LogEntry[]} | undefined}
   */
  point;

  #screen;
  #isLoading = false;
  #isBranching = false;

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
    if (this.#isBranching) return;
    this.#isBranching = true;
    const { api, connection, isFromSave, playtest } = this.#screen;
    const join = async () => {
      const created = await this.#screen.request("POST", `/timeline/${sequence}/branches`);
      return joinDerivedRun(
        api,
        created,
        { seatId: connection.seatId, isFromSave },
        playtest ? "self" : "bots",
      );
    };
    await tryOrNotify(() => openGame(join()));
    this.#isBranching = false;
  }

  /** @param {number} sequence */
  async #loadPoint(sequence) {
    const screen = this.#screen;
    const [previousState, state, frames] = await Promise.all([
      sequence > 1 && screen.request("GET", `/timeline/${sequence - 1}/state`),
      screen.request("GET", `/timeline/${sequence}/state?numbers=true`),
      sequence > 1 ? this.loadFrames(sequence) : [],
    ]);
    const catalogue = await loadCatalogue(screen.api, state.revision);
    const before = screen.playback.board.withView((previousState || state).view, catalogue);
    const lines = [...readFrames(frames, before)].flatMap((step) => step.lines);
    return { sequence, lines, board: before.withView(state.view).withNumbers(state.numbers) };
  }

  /** The log's lines of the last commands up to this one. They have no traces. @param {number} sequence */
  async loadLinesUntil(sequence) {
    const screen = this.#screen;
    const after = Math.max(1, sequence - MAX_EARLIER_COMMANDS);
    const [{ view, revision }, { items }] = await Promise.all([
      screen.request("GET", `/timeline/${after}/state`),
      screen.request("GET", `/history?after=${after}&limit=${sequence - after}`),
    ]);
    let board = screen.playback.board.withView(view, await loadCatalogue(screen.api, revision));
    /** @type {LogEntry[]} */
    const lines = [];
    for (const { frames } of items) {
      for (const step of readFrames(frames, board)) {
        board = step.board;
        lines.push(...step.lines);
      }
    }
    return lines;
  }

  /** A command's frames, with their traces. @param {number} sequence @returns {Promise<Frame[]>} */
  async loadFrames(sequence) {
    const { items } = await this.#screen.request("GET", `/timeline?after=${sequence - 1}&limit=1`);
    const id = encodeURIComponent(items[0].resolutionCommandId);
    return (await this.#screen.request("GET", `/resolutions/${id}?sequence=${sequence}`)).frames;
  }
}

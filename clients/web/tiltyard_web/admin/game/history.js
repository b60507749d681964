// A run's past as one viewer saw it. It reads with the key and `?as=`, which is never a seat's arrival.

import { loadCatalogue } from "../../table/catalogue.js";
import { Explained } from "../../table/errors.js";
import { Board } from "../../table/play/board.js";
import { readFrames } from "../../table/play/frame-reader.js";
import { playerName } from "../../table/profile.js";
import { afterFrame } from "../../tiltyard.mjs";

/** @import {LogEntry} from "../../table/play/frame-reader.js" */
/** @import {Api, Frame, Json} from "../../tiltyard.mjs" */
/**
 * @typedef {object} Point The game after one command.
 * @property {Json} command The journal's item.
 * @property {Board} board
 * @property {LogEntry[]} lines
 * @property {boolean} [hasNumbers] Whether its board has its live numbers.
 */

export const SPECTATOR = "$spectator";
const PAGE_SIZE = 50;

export class History {
  /** The viewer's newest snapshot. A delayed spectator's is behind the game. @type {Json} */
  head = { sequence: 0 };
  /** One page of consecutive points, so that a long game costs no more than a short one. @type {Point[]} */
  points = [];

  #api;
  #runId;

  /** @param {Api} api @param {string} runId @param {string} viewer A seat's id, or `SPECTATOR`. */
  constructor(api, runId, viewer) {
    this.#api = api;
    this.#runId = runId;
    this.viewer = viewer;
  }

  async loadHead() {
    const head = await this.#read("");
    if (head.sequence >= this.head.sequence) this.head = head;
  }

  /** Undefined unless its page is loaded. @param {number} sequence */
  point(sequence) {
    return this.points.find(({ command }) => command.sequence === sequence);
  }

  /** Load the page that has this sequence, or the rest of it. Await one call before the next. @param {number} sequence */
  async loadPage(sequence) {
    const first = sequence - ((sequence - 1) % PAGE_SIZE);
    const points = this.point(first) ? [...this.points] : [];
    const after = first - 1 + points.length;
    const last = Math.min(first - 1 + PAGE_SIZE, this.head.sequence);
    const range = `?after=${after}&limit=${last - after}`;
    const [journal, history, start] = await Promise.all([
      this.#read(`/journal${range}`),
      this.#read(`/history${range}`),
      points.at(-1)?.board ?? this.#loadBoard(Math.max(1, after)),
    ]);
    if (journal.items.length < last - after) {
      throw new Explained("The server has fewer commands of this game than it had. Reload the page.");
    }
    for (const [index, command] of journal.items.entries()) {
      // The first command has no board before it, so `start` is the board after it.
      const frames = command.sequence > 1 ? history.items[index].frames : [];
      points.push(await this.#play(points.at(-1)?.board ?? start, command, frames));
    }
    this.points = points;
  }

  /** They cost a request for each point, so only the one that is shown gets them. @param {Point} point */
  async loadNumbers(point) {
    const { numbers } = await this.#read(`/timeline/${point.command.sequence}/state?numbers=true`);
    Object.assign(point, { board: point.board.withNumbers(numbers), hasNumbers: true });
  }

  /** @param {Board} board @param {Json} command @param {Frame[]} frames @returns {Promise<Point>} */
  async #play(board, command, frames) {
    const catalogue = await loadCatalogue(this.#api, command.revision);
    const steps = [
      ...readFrames(frames, board, ({ view }, frame) => this.#board(catalogue, afterFrame(view, frame))),
    ];
    return { command, board: steps.at(-1)?.board ?? board, lines: steps.flatMap((step) => step.lines) };
  }

  /** @param {number} sequence */
  async #loadBoard(sequence) {
    const { revision, view } = await this.#read(`/timeline/${sequence}/state`);
    return this.#board(await loadCatalogue(this.#api, revision), view);
  }

  /** A run can begin before its seats exist. @param {Board["catalogue"]} catalogue @param {Json} view */
  #board(catalogue, view) {
    const seatId = Object.hasOwn(view.entities, this.viewer) ? this.viewer : undefined;
    return new Board(catalogue, view, seatId, (id) => playerName(this.head.profiles, id));
  }

  /** @param {string} path */
  #read(path) {
    return this.#api.readAs(this.#runId, this.viewer, path);
  }
}

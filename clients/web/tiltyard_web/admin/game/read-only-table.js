// Draws a point of a game with the table's own views. No other module of the console knows how they are driven.

import { logEntry } from "../../table/inspector/log-tab.js";
import { GameScreen } from "../../table/play/game-screen.js";
import { Playback } from "../../table/play/playback.js";
import { RenderContext } from "../../table/play/render-context.js";
import { table } from "../../table/views/table.js";
import { apiWith } from "../key.js";

/** @import {Point} from "./history.js" */

/** A table that is looking back. It has no key and no token, and is never opened, so it can send nothing. */
export class ReadOnlyTable extends GameScreen {
  #draw;

  /** @param {string} runId @param {() => void} draw */
  constructor(runId, draw) {
    super(apiWith(), { runId, token: "" });
    this.#draw = draw;
    // Otherwise the table would say that it is reconnecting.
    this.isOnline = true;
  }

  /** @param {Point} point */
  view({ command, board, lines }) {
    this.playback = new Playback(board, this.#draw);
    this.timeline.point = { sequence: command.sequence, board, lines };
    return table(new RenderContext(this));
  }

  /** @param {Point} point */
  logEntries({ lines }) {
    return lines.map((line) => logEntry(this, line));
  }

  draw() {
    this.#draw();
  }
}

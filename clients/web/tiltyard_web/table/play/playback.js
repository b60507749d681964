// Shows updates frame by frame, at the viewer's pace. The connection is ahead of it until it has caught up.

import { afterFrame } from "../../tiltyard.mjs";
import { Board } from "./board.js";
import { animate, beat } from "./motion.js";
import { announcement, narrate, subjectOf } from "./narration.js";

/** @import {Frame, Update} from "../../tiltyard.mjs" */
/** @import {Catalogue, Look} from "../catalogue.js" */
/** @import {Line} from "./narration.js" */

const MOST_LINES = 400;
// A viewer who is this many commits behind is brought up to date.
const MOST_BEHIND = 40;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Playback {
  /** @type {(Line & {key: number, frame: Frame})[]} */
  log = [];
  speed = 1;
  isPlaying = false;
  /** The action that is being shown, where no card on the table stands for it. @type {Look | undefined} */
  spotlight;
  /** The pack's last announcement. */
  caption = "";
  /** The entities that it pointed out. @type {string[]} */
  highlights = [];

  #draw;
  #isSkipping = false;
  #wake = () => {};

  /** @param {Board} board @param {() => void} draw */
  constructor(board, draw) {
    this.board = board;
    this.#draw = draw;
  }

  /** @param {Update} update @param {Catalogue} catalogue @param {() => number} behind */
  async show(update, catalogue, behind) {
    this.isPlaying = true;
    if (update.kind === "snapshot") this.board = new Board(catalogue, update.view, this.board.seatId);
    for (const frame of update.kind === "resolution" ? update.frames : []) {
      const before = this.board;
      this.board = new Board(catalogue, afterFrame(before.view, frame), before.seatId);
      this.#note(frame, before);
      const isHurried =
        this.#isSkipping || reducedMotion.matches || document.hidden || behind() > MOST_BEHIND;
      const pause = isHurried ? 0 : beat(frame, this.board) / this.speed;
      if (!pause) continue;
      animate(frame, this.board, this.speed, this.#draw);
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        setTimeout(resolve, pause);
      });
    }
  }

  /** Call it once there is nothing more to show. */
  rest() {
    [this.isPlaying, this.#isSkipping, this.spotlight] = [false, false, undefined];
  }

  skip() {
    this.#isSkipping = this.isPlaying;
    this.#wake();
  }

  /** @param {Frame} frame @param {Board} before */
  #note(frame, before) {
    const { board } = this;
    const line = narrate(frame, board, before);
    if (line)
      this.log = [
        ...this.log.slice(1 - MOST_LINES),
        { ...line, frame, key: (this.log.at(-1)?.key ?? 0) + 1 },
      ];
    if (frame.type === "action.taken" || frame.type === "card.played") {
      const isOnTheTable = frame.type === "card.played" && board.cardZones.play;
      [this.spotlight, this.caption, this.highlights] = [
        isOnTheTable ? undefined : subjectOf(frame, board),
        "",
        [],
      ];
    } else if (frame.type === "turn.started") {
      this.spotlight = undefined;
    }
    this.caption = announcement(frame, board) || this.caption;
    const field = board.catalogue.presentation.frames?.[frame.type]?.highlight;
    if (field) this.highlights = [frame[field]].flat();
  }
}

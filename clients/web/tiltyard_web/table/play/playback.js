// Shows updates frame by frame, at the viewer's speed. While it plays, its board is behind the connection's
// view.

import { afterFrame } from "../../tiltyard.mjs";
import { RecentItems } from "../recent-items.js";
import { animate, frameDuration } from "./frame-animation.js";
import { actionAppearance, announcement, describeFrame } from "./frame-text.js";

/** @import {Frame, Update} from "../../tiltyard.mjs" */
/** @import {Catalogue, Appearance} from "../catalogue.js" */
/** @import {Board} from "./board.js" */
/** @import {LogLine} from "./frame-text.js" */

const MAX_LOG_LINES = 400;
// Animations are skipped for a viewer who is more commits behind than this.
const MAX_COMMITS_BEHIND = 40;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Playback {
  /** @type {RecentItems<LogLine & {frame: Frame}>} */
  log = new RecentItems(MAX_LOG_LINES);
  speed = 1;
  isPlaying = false;
  /**
   * The action that is being shown, unless its card is drawn in the play zone.
   * @type {Appearance | undefined}
   */
  currentAction;
  /** The pack's last announcement. */
  caption = "";
  /** The entities that the announcement highlights. @type {string[]} */
  highlights = [];

  #draw;
  #isSkipping = false;
  #endPause = () => {};

  /** @param {Board} board @param {() => void} draw */
  constructor(board, draw) {
    this.board = board;
    this.#draw = draw;
  }

  /** @param {Update} update @param {Catalogue} catalogue @param {() => number} commitsBehind */
  async show(update, catalogue, commitsBehind) {
    this.isPlaying = true;
    if (update.kind === "snapshot") this.board = this.board.withView(update.view, catalogue);
    for (const frame of update.kind === "resolution" ? update.frames : []) {
      const before = this.board;
      this.board = before.withView(afterFrame(before.view, frame), catalogue);
      this.#recordFrame(frame, before);
      const shouldSkip =
        this.#isSkipping || reducedMotion.matches || document.hidden || commitsBehind() > MAX_COMMITS_BEHIND;
      const pause = shouldSkip ? 0 : frameDuration(frame, this.board) / this.speed;
      if (!pause) continue;
      animate(frame, this.board, this.speed, this.#draw);
      await new Promise((resolve) => {
        this.#endPause = () => resolve(undefined);
        setTimeout(resolve, pause);
      });
    }
  }

  /** Call it once there is nothing more to show. */
  finish() {
    [this.isPlaying, this.#isSkipping, this.currentAction] = [false, false, undefined];
  }

  skip() {
    this.#isSkipping = this.isPlaying;
    this.#endPause();
  }

  /** @param {Frame} frame @param {Board} before */
  #recordFrame(frame, before) {
    const { board } = this;
    const line = describeFrame(frame, board, before);
    if (line) this.log.add({ ...line, frame });
    if (frame.type === "action.taken" || frame.type === "card.played") {
      const isInPlayZone = frame.type === "card.played" && board.cardZones.play;
      [this.currentAction, this.caption, this.highlights] = [
        isInPlayZone ? undefined : actionAppearance(frame, board),
        "",
        [],
      ];
    } else if (frame.type === "turn.started") {
      this.currentAction = undefined;
    }
    this.caption = announcement(frame, board) || this.caption;
    const field = board.catalogue.presentation.frames?.[frame.type]?.highlight;
    if (field) this.highlights = [frame[field]].flat();
  }
}

// Shows updates frame by frame, at the viewer's speed. While it plays, its board is behind the connection's
// view.

import { RecentItems } from "../recent-items.js";
import { t } from "../words.js";
import { animate, frameDuration } from "./frame-animation.js";
import { readFrames } from "./frame-reader.js";
import { actionAppearance, announcement, revealed } from "./frame-text.js";
import { MissedPlays } from "./missed-plays.js";

/** @import {Update} from "../../tiltyard.mjs" */
/** @import {Catalogue, Appearance} from "../catalogue.js" */
/** @import {Board} from "./board.js" */
/** @import {LogEntry, Step} from "./frame-reader.js" */

const MAX_LOG_LINES = 400;
// Animations are skipped for a viewer who is more commits behind than this.
const MAX_COMMITS_BEHIND = 40;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Playback {
  /** @type {RecentItems<LogEntry>} */
  log = new RecentItems(MAX_LOG_LINES);
  missedPlays = new MissedPlays();
  speed = 1;
  isPlaying = false;
  /**
   * The action that is being shown, unless its card is drawn in the play zone.
   * @type {Appearance | undefined}
   */
  currentAction;
  /** What is happening at this point of the playback. */
  headline = "";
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
    const frames = update.kind === "resolution" ? update.frames : [];
    for (const step of readFrames(frames, this.board, (board, frame) => board.after(frame, catalogue))) {
      const { frame } = step;
      this.#record(step);
      const shouldSkip =
        this.#isSkipping || reducedMotion.matches || document.hidden || commitsBehind() > MAX_COMMITS_BEHIND;
      this.missedPlays.record(step, shouldSkip);
      const pause = shouldSkip ? 0 : frameDuration(frame, this.board) / this.speed;
      if (!pause) continue;
      animate(frame, this.board, this.speed, this.#draw);
      await new Promise((resolve) => {
        this.#endPause = () => resolve(undefined);
        setTimeout(resolve, pause);
      });
    }
    this.board = this.board.withNumbers(update.numbers);
  }

  /** Call it once there is nothing more to show. */
  finish() {
    [this.isPlaying, this.#isSkipping, this.currentAction, this.headline] = [false, false, undefined, ""];
  }

  skip() {
    this.#isSkipping = this.isPlaying;
    this.#endPause();
  }

  /** @param {Step} step */
  #record({ frame, board, lines }) {
    this.board = board;
    for (const line of lines) {
      this.log.add(line);
      if (line.tone !== "minor")
        this.headline = line.tone === "turn" ? t("turn.other", { name: line.text }) : line.text;
    }
    if (frame.type === "action.taken" || frame.type === "card.played") {
      const isInPlayZone = frame.type === "card.played" && board.cardZones.play && !frame.faceDown;
      [this.currentAction, this.caption, this.highlights] = [
        isInPlayZone ? undefined : actionAppearance(frame, board),
        "",
        [],
      ];
    } else if (frame.type === "card.revealed") {
      [this.currentAction] = revealed(frame, board);
    } else if (frame.type === "turn.started" || frame.type === "round.started") {
      this.currentAction = undefined;
    }
    this.caption = announcement(frame, board) || this.caption;
    const field = board.catalogue.presentation.frames?.[frame.type]?.highlight;
    if (field) this.highlights = [frame[field]].flat();
  }
}

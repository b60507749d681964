// The others' plays that were not animated, as with reduced motion or in a hidden tab. They are kept until the
// viewer's next move.

import { RecentItems } from "../recent-items.js";
import { actionAppearance } from "./frame-text.js";

/** @import {Appearance} from "../catalogue.js" */
/** @import {LogEntry, Step} from "./frame-reader.js" */
/**
 * @typedef {object} MissedPlay
 * @property {string} actorId
 * @property {Appearance} appearance The card's or ability's.
 * @property {LogEntry[]} lines Its own, and then those of its effects.
 */

const MAX_PLAYS = 40;

export class MissedPlays {
  /** @type {RecentItems<MissedPlay>} */
  #plays = new RecentItems(MAX_PLAYS);

  get items() {
    return this.#plays.items;
  }

  /** @param {Step} step @param {boolean} isSkipped */
  record({ frame, before, board, lines }, isSkipped) {
    const { type, actorId } = frame;
    const isPlay = type === "card.played" || type === "action.taken";
    const hasMoved =
      (isPlay && actorId === board.seatId && !before.flow.window) ||
      (type === "turn.started" && board.seatId && before.flow.activeId === board.seatId);
    if (hasMoved || type === "combat.started") {
      this.#plays = new RecentItems(MAX_PLAYS);
    } else if (isPlay && isSkipped && actorId !== board.seatId) {
      this.#plays.add({
        actorId,
        appearance: actionAppearance(frame, board),
        lines: [...lines],
      });
    } else if (isSkipped) {
      for (const line of lines.filter(({ tone, cause }) => cause && tone !== "minor")) {
        const sourceId = frame.sourceId ?? frame.targetId;
        const play = this.items.findLast(
          (one) => one.actorId === sourceId && one.appearance.name === line.cause,
        );
        play?.lines.push(line);
      }
    }
  }
}

// The others' plays that were not animated, as with reduced motion or in a hidden tab. They are kept until the
// viewer's next move.

import { RecentItems } from "../recent-items.js";
import { actionAppearance, revealed } from "./frame-text.js";

/** @import {Appearance} from "../catalogue.js" */
/** @import {LogEntry, Step} from "./frame-reader.js" */
/**
 * @typedef {object} MissedPlay
 * @property {string} actorId
 * @property {string} actorName The actor may have left the view since.
 * @property {string} sideColor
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
    const isOwn = (/** @type {string} */ id) => Boolean(id) && before.commanderOf(id) === board.seatId;
    // With simultaneous turns, a player moves by committing, and has yet to see what came of that.
    const isSimultaneous = board.mode.turnOrder?.kind === "Simultaneous";
    const hasMoved = isSimultaneous
      ? type === "action.committed" && (board.seatId ? isOwn(actorId) : !board.isCommitting)
      : (isPlay && isOwn(actorId) && !before.flow.window) ||
        (type === "turn.started" && isOwn(before.flow.activeId));
    /** @param {string} id @param {Appearance} appearance */
    const add = (id, appearance) =>
      this.#plays.add({
        actorId: id,
        actorName: board.appearance(id).name,
        sideColor: board.sideColor(id),
        appearance,
        lines: [...lines],
      });
    if (hasMoved || type === "combat.started") {
      this.#plays = new RecentItems(MAX_PLAYS);
    } else if (isPlay && isSkipped && (isSimultaneous || !isOwn(actorId))) {
      add(actorId, actionAppearance(frame, board));
    } else if (type === "card.revealed" && isSkipped) {
      for (const [index, appearance] of revealed(frame, board).entries())
        add(frame.cards[index].zone.split("/")[0], appearance);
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

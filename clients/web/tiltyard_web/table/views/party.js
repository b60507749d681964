// The heroes between battles, and their decks.

import { h } from "../dom.js";
import { fitted, inSizes } from "../fit.js";
import { actor } from "./actor.js";
import { chip, pile, pileContents } from "./zones.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** On a narrow table the party is a band above the rest, and no longer a column. */
const MAX_COLUMN_WIDTH = 280;
const COLUMN_STEPS = [...inSizes("full", 16, 14), ...inSizes("short", 14), ...inSizes("row", 13, 11)];

/** @param {RenderContext} context */
export function party(context) {
  const { board } = context;
  const supports = board.ids("table/supports").map((id) => chip(context, id, true));
  return h(
    "aside.party",
    fitted(
      (box) => (box.offsetWidth > MAX_COLUMN_WIDTH ? inSizes("row", 12) : COLUMN_STEPS),
      board.actors.length,
    ),
    h(
      "div",
      null,
      board.actors.map((id) => actor(context, id)),
      supports.length > 0 && h("div.chips", null, supports),
      pile(context, `${board.viewpointId}/${board.cardZones.library}`),
    ),
  );
}

/** The cards that each hero keeps from battle to battle, the viewer's first. @param {RenderContext} context */
export function decks(context) {
  const { board } = context;
  const heroIds = new Set([board.viewpointId, ...board.seats]);
  return [...heroIds].map((id) => [
    heroIds.size > 1 && h("h3", null, board.appearance(id).name),
    pileContents(context, `${id}/${board.cardZones.library}`),
  ]);
}

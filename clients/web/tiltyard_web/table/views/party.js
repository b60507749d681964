// The heroes between battles.

import { h } from "../dom.js";
import { actor } from "./actor.js";
import { chip, pile } from "./zones.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function party(context) {
  const { board } = context;
  const supports = board.ids("table/supports").map((id) => chip(context, id, true));
  return h(
    "aside.party",
    null,
    board.actors.map((id) => actor(context, id)),
    supports.length > 0 && h("div.chips", null, supports),
    pile(context, `${board.viewpointId}/${board.cardZones.library}`),
  );
}

// The heroes between battles.

import { h } from "../dom.js";
import { actor } from "./actor.js";
import { chip, pile } from "./zones.js";

/** @import {Scene} from "../play/scene.js" */

/** @param {Scene} scene */
export function party(scene) {
  const { board } = scene;
  const supports = board.ids("table/supports").map((id) => chip(scene, id, true));
  return h(
    "aside.party",
    null,
    board.actors.map((id) => actor(scene, id)),
    supports.length > 0 && h("div.chips", null, supports),
    pile(scene, `${board.home}/${board.cardZones.library}`),
  );
}

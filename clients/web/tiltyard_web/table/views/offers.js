// A stop on the map: its story, rewards, wares and services.

import { h } from "../dom.js";
import { card } from "./card.js";
import { party } from "./party.js";
import { gems } from "./pools.js";

/** @import {Scene} from "../play/scene.js" */

/** @param {Scene} scene */
export function offers(scene) {
  const { board } = scene;
  const { name, description, icon, spec } = board.node(board.run.path.at(-1));
  const ids = board.ids(`${board.home}/offers`);
  const ofKind = (/** @type {string} */ kind) => ids.filter((id) => board.entity(id)?.kind === kind);
  const lotOf = (/** @type {string} */ id) => board.entity(id)?.attributes.lot;
  const lots = [...new Set(ofKind("reward").map(lotOf))].map((lot) =>
    ofKind("reward").filter((id) => lotOf(id) === lot),
  );
  const shelf = (/** @type {string} */ title, /** @type {string[]} */ goods) =>
    goods.length > 0 &&
    h(
      "section.shelf",
      { key: lotOf(goods[0]) },
      h("h3", null, title),
      h(
        "div.spread",
        null,
        goods.map((id) => card(scene, id)),
      ),
    );
  const isAfterBattle = spec.kind === "Encounter" || spec.kind === "Boss";
  const stop = h(
    "section.stopover",
    { class: { prompted: scene.selection } },
    h(
      "header",
      null,
      h("span.emblem", null, icon),
      h("div", null, h("h2", null, name), h("p", null, isAfterBattle ? "The field is yours." : description)),
    ),
    h(
      "div.shelves",
      null,
      lots.map((lot) => shelf(`Take ${Math.min(lot.length, board.entity(lot[0])?.attributes.picks)}`, lot)),
      shelf("For sale", ofKind("ware")),
    ),
    h(
      "div.answers",
      null,
      ofKind("choice").map((id) => answer(scene, id)),
    ),
  );
  return { stage: h("div.campaign", null, party(scene), stop) };
}

/** @param {Scene} scene @param {string} id */
function answer(scene, id) {
  const { name, description, icon, color } = scene.board.look(id);
  return h(
    "button.answer",
    { ...scene.handle(`entity:${id}`), key: id, style: { "--tint": color } },
    h("span.icon", null, icon),
    h("span.words", null, h("b", null, name), description),
    h("span.price", null, gems(scene, scene.board.entity(id)?.attributes?.price ?? {})),
  );
}

// The ways to draw a zone: a hand, a pile to look through, or a row of small tokens.

import { h } from "../dom.js";
import { amount } from "../words.js";
import { card } from "./card.js";
import { statusBadges } from "./statuses.js";
import { aboutEntity } from "./tips.js";

/** @import {Scene} from "../play/scene.js" */

/** @param {Scene} scene */
export function hand(scene) {
  const key = scene.board.zoneKey(scene.board.home, scene.board.cardZones.hand);
  const ids = scene.board.ids(key);
  const unseen = Array.from({ length: Math.min(10, scene.board.count(key) - ids.length) }, () =>
    h("div.card.back"),
  );
  const slots = [...ids.map((id) => card(scene, id)), ...unseen].map((face, index, { length }) =>
    h(
      "div.slot",
      {
        key: face.props.key,
        style: { "--offset": ((index - (length - 1) / 2) / Math.max(1, length / 5)).toFixed(2) },
      },
      face,
    ),
  );
  return h(
    "div.hand",
    { "data-zone": key, role: "group", "aria-label": "Hand", class: { prompted: scene.selection } },
    slots,
  );
}

/** @param {Scene} scene @param {string} key */
export function pile({ board, sitting }, key) {
  const [name, count] = [board.zoneName(key), board.count(key)];
  const onclick = () => sitting.show({ dialog: { title: name, body: (scene) => contents(scene, key) } });
  return h(
    "button.pile",
    { key, onclick, "aria-label": `${name}: ${count}` },
    h("span.card.back", { "data-zone": key, class: { empty: !count } }, h("b", null, count)),
    h("small", null, name),
  );
}

/** @param {Scene} scene @param {string} key */
function contents(scene, key) {
  const { board } = scene;
  const ids = board.ids(key);
  if (!ids.length)
    return h("p.hint", null, board.count(key) ? "These cards are face down." : "There is nothing here.");
  const order = (/** @type {string} */ id) => `${board.look(id).icon} ${board.look(id).name}`;
  if (board.view.zones[key].unorderedIds)
    ids.sort((a, b) => order(a).localeCompare(order(b), "en", { numeric: true }));
  return h(
    "div.spread",
    null,
    ids.map((id) => card(scene, id, { "data-entity": undefined })),
  );
}

/** A status, relic, ability or support. @param {Scene} scene @param {string} id @param {boolean} [isNamed] */
export function chip(scene, id, isNamed = false) {
  const { name, icon, color, description } = scene.board.look(id);
  const count = scene.board.counter(id);
  return h(
    "button.chip",
    {
      ...scene.handle(`entity:${id}`),
      key: id,
      "data-entity": id,
      "aria-label": name,
      "aria-description": description,
      class: { named: isNamed },
      style: { "--tint": color },
      tip: () => aboutEntity(scene, id),
    },
    h("span.icon", null, icon),
    isNamed && name,
    count && h("b", null, amount(count)),
    statusBadges(scene, id),
  );
}

// The statuses on a card, a relic or an ability.

import { h } from "../dom.js";
import { amount } from "../words.js";
import { aboutEntity } from "./tips.js";

/** @import {Scene} from "../play/scene.js" */

/**
 * A badge lies inside its bearer's button, so it cannot be a button too. The picker offers a status to choose.
 * @param {Scene} scene @param {string} bearerId
 */
export function statusBadges(scene, bearerId) {
  const { board } = scene;
  return board.statuses(bearerId).map((id) => {
    const { name, icon, color } = board.look(id);
    const count = board.counter(id);
    return h(
      "span.status-badge",
      {
        key: id,
        "data-entity": id,
        role: "img",
        "aria-label": count ? `${name} ${amount(count)}` : name,
        style: { "--tint": color },
        tip: () => aboutEntity(scene, id),
      },
      h("span.icon", null, icon),
      count && amount(count),
    );
  });
}

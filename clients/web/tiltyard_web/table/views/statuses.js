// The statuses on a card, a relic or an ability.

import { h } from "../dom.js";
import { formatNumber } from "../format.js";
import { entityTooltip } from "./tooltips.js";

/** @import {RenderContext} from "../play/render-context.js" */

/**
 * A badge lies inside its bearer's button, so it cannot be a button too. The picker offers a status to choose.
 * @param {RenderContext} context @param {string} bearerId
 */
export function statusBadges(context, bearerId) {
  const { board } = context;
  return board.statuses(bearerId).map((id) => {
    const { name, icon, color } = board.appearance(id);
    const count = board.counter(id);
    return h(
      "span.status-badge",
      {
        key: id,
        "data-entity": id,
        role: "img",
        "aria-label": count ? `${name} ${formatNumber(count)}` : name,
        style: { "--tint": color },
        tooltip: () => entityTooltip(context, id),
      },
      h("span.icon", null, icon),
      count && h("span.count", null, formatNumber(count)),
    );
  });
}

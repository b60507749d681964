// The ways to draw a zone: as a hand, as a pile that opens in a dialog, or as small chips.

import { h } from "../dom.js";
import { formatNumber } from "../format.js";
import { card } from "./card.js";
import { statusBadges } from "./statuses.js";
import { entityTooltip } from "./tooltips.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function hand(context) {
  const key = context.board.zoneKey(context.board.viewpointId, context.board.cardZones.hand);
  const ids = context.board.ids(key);
  const cardBacks = Array.from({ length: Math.min(10, context.board.count(key) - ids.length) }, () =>
    h("div.card.back"),
  );
  const slots = [...ids.map((id) => card(context, id)), ...cardBacks].map((face, index, { length }) =>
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
    { "data-zone": key, role: "group", "aria-label": "Hand", class: { prompted: context.selection } },
    slots,
  );
}

/** @param {RenderContext} context @param {string} key */
export function pile({ board, screen }, key) {
  const [name, count] = [board.zoneName(key), board.count(key)];
  const onclick = () =>
    screen.show({ dialog: { title: name, body: (context) => pileContents(context, key) } });
  return h(
    "button.pile",
    { key, onclick, "aria-label": `${name}: ${count}` },
    h("span.card.back", { "data-zone": key, class: { empty: !count } }, h("b", null, count)),
    h("small", null, name),
  );
}

/** @param {RenderContext} context @param {string} key */
function pileContents(context, key) {
  const { board } = context;
  const ids = board.ids(key);
  if (!ids.length)
    return h("p.hint", null, board.count(key) ? "These cards are face down." : "There is nothing here.");
  const sortKey = (/** @type {string} */ id) => `${board.appearance(id).icon} ${board.appearance(id).name}`;
  if (board.view.zones[key].unorderedIds)
    ids.sort((a, b) => sortKey(a).localeCompare(sortKey(b), "en", { numeric: true }));
  return h(
    "div.card-grid",
    null,
    ids.map((id) => card(context, id, { "data-entity": undefined })),
  );
}

/**
 * A status, relic, ability or support.
 * @param {RenderContext} context @param {string} id @param {boolean} [isNamed]
 */
export function chip(context, id, isNamed = false) {
  const { name, icon, color, description } = context.board.appearance(id);
  const count = context.board.counter(id);
  return h(
    "button.chip",
    {
      ...context.inputProps(`entity:${id}`),
      key: id,
      "data-entity": id,
      "aria-label": name,
      "aria-description": description,
      class: { named: isNamed, spent: context.board.isSpent(id) },
      style: { "--tint": color },
      tooltip: () => entityTooltip(context, id),
    },
    h("span.icon", null, icon),
    isNamed && name,
    count && h("b", null, formatNumber(count)),
    statusBadges(context, id),
  );
}

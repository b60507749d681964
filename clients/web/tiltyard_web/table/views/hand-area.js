// What the player has in a battle: the hand, and beside it the piles, abilities and what cards are paid with.

import { h } from "../dom.js";
import { formatNumber } from "../format.js";
import { poolValue, readPool } from "./pools.js";
import { cardZoneKeys, chip, hand, isLaidOut, pile } from "./zones.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context @param {boolean} isCrowded Whether the field needs all the room there is. */
export function handArea(context, isCrowded) {
  const { board } = context;
  const [deck, discard, handKey] = [board.cardZones.deck, board.cardZones.discard, board.cardZones.hand].map(
    (zoneId) => board.zoneKey(board.viewpointId, zoneId),
  );
  const others = cardZoneKeys(board, board.viewpointId).filter(
    (key) => ![deck, discard, handKey].includes(key) && !isLaidOut(board, key),
  );
  // A resource with a large maximum or a threshold, such as health, is drawn only on the actor.
  const costResources = [...board.catalogue.currencies].filter(
    (name) =>
      board.entity(board.viewpointId)?.resources?.[name]?.maximum < 100 &&
      !board.catalogue.spec("resource", name)?.thresholdPolicies,
  );
  const abilities = board.seatId ? board.ids(`${board.seatId}/abilities`) : [];
  return h(
    "div.hand-area",
    { class: { crowded: isCrowded } },
    h(
      "div.hand-side.left",
      null,
      h(
        "div.row",
        null,
        costResources.map((name) => costResource(context, name)),
      ),
      pile(context, deck),
    ),
    hand(context),
    h(
      "div.hand-side.right",
      null,
      h(
        "div.abilities",
        null,
        abilities.map((id) => chip(context, id, true)),
      ),
      h(
        "div.row",
        null,
        [...others, discard].map((key) => pile(context, key)),
      ),
    ),
  );
}

/** A resource that cards are paid with. @param {RenderContext} context @param {string} resourceId */
function costResource(context, resourceId) {
  const pool = readPool(context, context.board.viewpointId, resourceId);
  return h(
    "div.cost-resource",
    { ...pool.props, class: { empty: !pool.current } },
    h("span.icon", null, pool.appearance.icon),
    h(
      "span",
      null,
      poolValue({ ...pool, previewValue: pool.current }),
      h("small", null, `/${formatNumber(pool.maximum)}`),
    ),
    h("small.label", null, pool.appearance.name),
  );
}

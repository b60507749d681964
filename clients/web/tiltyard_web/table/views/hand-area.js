// What the player has in a battle: the hand, and beside it the piles, abilities and what cards are paid with.

import { h } from "../dom.js";
import { formatNumber } from "../format.js";
import { parseInputId } from "../play/press-sequences.js";
import { activeAbilities, unitsOf } from "../play/units.js";
import { poolValue, readPool } from "./pools.js";
import { cardZoneKeys, chip, hand, isLaidOut, pile } from "./zones.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context @param {boolean} isCrowded Whether the field needs all the room there is. */
export function handArea(context, isCrowded) {
  const { board } = context;
  if (isOpeningChoice(context) && !context.screen.isPickerClosed) return undefined;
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
  const unitId = unitInHand(context);
  const moves = unitId
    ? [...board.ids(`${unitId}/${board.cardZones.hand}`), ...activeAbilities(board, unitId)]
    : [];
  const hasCards = board.catalogue.pack.cards?.length > 0;
  if (!hasCards && !board.seatId) return undefined;
  return h(
    "div.hand-area",
    { class: { crowded: isCrowded, "moves-only": !hasCards } },
    h(
      "div.hand-side.left",
      null,
      h(
        "div.row",
        null,
        costResources.map((name) => costResource(context, name)),
      ),
      unitId && unitLabel(context, unitId),
      hasCards && pile(context, deck),
    ),
    hand(context, moves),
    h(
      "div.hand-side.right",
      null,
      h(
        "div.abilities",
        null,
        abilities.map((id) => chip(context, id, true)),
      ),
      h("div.row", null, hasCards && [...others, discard].map((key) => pile(context, key))),
    ),
  );
}

/** A choice before the first round, such as a mulligan, is made in the picker, whose cards are whole. @param {RenderContext} context */
export function isOpeningChoice({ board, selection }) {
  return board.flow.round === 0 && Boolean(selection?.openChoice);
}

/** The player's unit with turns whose moves are drawn as the hand. @param {RenderContext} context */
function unitInHand({ board, selection }) {
  if (!board.seatId) return undefined;
  const picked = selection?.picks.map((inputId) => parseInputId(inputId).id) ?? [];
  return [selection?.actorId, ...picked, board.flow.activeId, ...unitsOf(board, board.seatId).line].find(
    (id) => board.entity(id)?.commanderId === board.seatId && board.takesTurns(id),
  );
}

/** @param {RenderContext} context @param {string} id */
function unitLabel({ board }, id) {
  const { icon, name } = board.appearance(id);
  return h("div.hand-owner", null, h("span.icon", { "aria-hidden": "true" }, icon), name);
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

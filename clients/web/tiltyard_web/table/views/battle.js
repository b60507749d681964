// A battle: the two sides, what is being played between them, and the player's hand below.

import { h } from "../dom.js";
import { formatList, formatNumber } from "../format.js";
import { actor, clock } from "./actor.js";
import { card, definitionCard } from "./card.js";
import { missedPlays } from "./missed-plays.js";
import { poolValue, readPool } from "./pools.js";
import { chip, hand, pile } from "./zones.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {RenderContext} from "../play/render-context.js" */

const COMPACT_SIDE_SIZE = 3;

/** @param {RenderContext} context */
export function battleLayout(context) {
  return { stage: battlefield(context), footer: handArea(context) };
}

/** @param {RenderContext} context */
export function battlefield(context) {
  const { board } = context;
  const entity = (/** @type {string} */ id) => board.entity(id) ?? {};
  // Defeated actors are hidden when there are many actors, to save room.
  const shownActors = board.actors
    .filter(
      (id) => entity(id).alive || id === board.viewpointId || board.actors.length <= COMPACT_SIDE_SIZE + 1,
    )
    .toSorted((a, b) => entity(a).row - entity(b).row);
  const allies = shownActors.filter((id) => entity(id).sideId === entity(board.viewpointId).sideId);
  const enemies = shownActors.filter((id) => !allies.includes(id));
  const side = (/** @type {string} */ name, /** @type {string[]} */ ids) =>
    h(
      `div.side.${name}`,
      {
        class: {
          compact: ids.length >= COMPACT_SIDE_SIZE,
          "very-compact": ids.length > 2 * COMPACT_SIDE_SIZE,
        },
      },
      ids.map((id) => actor(context, id)),
    );
  return h("div.battlefield", null, side("allies", allies), stackArea(context), side("enemies", enemies));
}

/** The stack, or else whatever is being played. @param {RenderContext} context */
function stackArea(context) {
  const { board, playback } = context;
  const stack = board.ids("table/stack");
  const stacked = stack.map((id) => board.entity(id)?.pending.entityId);
  const inPlay = board.actors
    .flatMap((id) => board.ids(`${id}/${board.cardZones.play}`))
    .filter((id) => !stacked.includes(id));
  const entries = [
    ...stack.map((id) => stackEntry(context, id)),
    ...inPlay.map((id) => h("div.stack-entry", { key: id }, card(context, id))),
  ];
  const priorityHolder = board.flow.window?.[0];
  return h(
    "div.stack-area",
    null,
    h(
      "div.stack",
      { role: "group", "aria-label": "Stack" },
      entries.length
        ? entries
        : playback.currentAction &&
            h(
              "div.stack-entry.current-action",
              { key: playback.currentAction.name },
              definitionCard(context, playback.currentAction),
            ),
    ),
    !entries.length && !playback.currentAction && missedPlays(context),
    priorityHolder &&
      h(
        "p.priority-holder",
        { style: { "--side": board.sideColor(priorityHolder) } },
        priorityHolder === board.seatId
          ? "You may answer"
          : `${board.appearance(priorityHolder).name} may answer`,
        clock(context, priorityHolder),
      ),
  );
}

/** @param {RenderContext} context @param {string} id */
function stackEntry(context, id) {
  const { board } = context;
  const { actorId, entityId, targetIds = [] } = board.entity(id)?.pending ?? {};
  const targets = formatList(
    targetIds
      .filter((/** @type {string} */ target) => board.entity(target))
      .map((/** @type {string} */ target) => board.appearance(target).name),
  );
  // The entry uses its card's id, so that the card's animation carries on. A copy on the stack uses its own.
  const elementId =
    board.entity(entityId)?.kind === "card" &&
    !board
      .ids("table/stack")
      .some((other) => other < id && board.entity(other)?.pending.entityId === entityId)
      ? entityId
      : id;
  return h(
    "div.stack-entry",
    { key: elementId, style: { "--side": board.sideColor(actorId) } },
    card(context, id, { key: elementId, "data-entity": elementId }),
    h("small.stack-caption", null, h("b", null, board.appearance(actorId).name), targets && `→ ${targets}`),
  );
}

/** @param {RenderContext} context */
function handArea(context) {
  const { board } = context;
  const { deck, discard, hand: handZone, play, library } = board.cardZones;
  const own = (/** @type {string} */ zoneId) => board.zoneKey(board.viewpointId, zoneId);
  const others = [
    board.cardZones.exhaust,
    ...(board.mode.zones ?? []).map((/** @type {Json} */ zone) => zone.zoneId),
  ].filter(
    (zoneId) => ![deck, discard, handZone, play, library].includes(zoneId) && board.count(own(zoneId)),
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
    null,
    h(
      "div.hand-side.left",
      null,
      h(
        "div.row",
        null,
        costResources.map((name) => costResource(context, name)),
      ),
      pile(context, own(deck)),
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
        [...new Set([...others, discard])].map((zoneId) => pile(context, own(zoneId))),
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
    h(
      "span",
      null,
      poolValue({ ...pool, previewValue: pool.current }),
      h("small", null, `/${formatNumber(pool.maximum)}`),
    ),
    h("small.label", null, pool.appearance.name),
  );
}

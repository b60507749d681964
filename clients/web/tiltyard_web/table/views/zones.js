// The ways to draw a zone: as a hand, as a pile that opens in a dialog, or as small chips.

import { h, pictureOf } from "../dom.js";
import { fitted } from "../fit.js";
import { formatNumber } from "../format.js";
import { language } from "../language.js";
import { t } from "../words.js";
import { card } from "./card.js";
import { amountBadges } from "./pools.js";
import { statusBadges } from "./statuses.js";
import { entityTooltip } from "./tooltips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** Cards that would hide each other's names in a fan become tiles in two rows. */
const HAND_STEPS = [{ form: "fan" }, { form: "tiles" }];
const MAX_BACKS_LAID_OUT = 5;

/**
 * A holder's zones that have cards in a battle. The stack draws the play zone, and the header the library.
 * @param {Board} board @param {string} holder
 */
export function cardZoneKeys(board, holder) {
  const { hand, deck, discard, exhaust, play, library } = board.cardZones;
  const others = (board.mode.zones ?? []).map((/** @type {Json} */ zone) => zone.zoneId);
  return [...new Set([hand, deck, discard, exhaust, ...others])]
    .filter((zoneId) => zoneId !== play && zoneId !== library)
    .map((zoneId) => `${holder}/${zoneId}`)
    .filter((key) => board.count(key));
}

/** The table's zones, but for those that serve the viewer as its deck, hand or discard. @param {Board} board */
export function sharedZoneKeys(board) {
  const { deck, hand, discard } = board.cardZones;
  const own = [deck, hand, discard].map((zoneId) => board.zoneKey(board.viewpointId, zoneId));
  return cardZoneKeys(board, "table").filter((key) => !own.includes(key));
}

/**
 * Whether a zone's cards are drawn one by one, because their rules are at work.
 * @param {Board} board @param {string} key
 */
export function isLaidOut(board, key) {
  const zoneId = key.split("/")[1];
  const isActive = board.mode.zones?.some(
    (/** @type {Json} */ zone) => zone.zoneId === zoneId && zone.active,
  );
  return (
    isActive &&
    zoneId !== board.cardZones.hand &&
    (board.ids(key).length > 0 || board.count(key) <= MAX_BACKS_LAID_OUT)
  );
}

/** @param {RenderContext} context @param {string[]} [moves] A unit's cards and abilities, to draw with the hand. */
export function hand(context, moves = []) {
  const key = context.board.zoneKey(context.board.viewpointId, context.board.cardZones.hand);
  const ids = context.board.ids(key);
  const cardBacks = Array.from({ length: Math.min(10, context.board.count(key) - ids.length) }, () =>
    h("div.card.back"),
  );
  const slots = [...[...ids, ...moves].map((id) => card(context, id)), ...cardBacks].map(
    (face, index, { length }) =>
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
    {
      ...fitted(() => HAND_STEPS, slots.length),
      "data-zone": key,
      role: "group",
      "aria-label": t("zone.hand"),
      class: { prompted: context.selection },
    },
    h(
      "div.hand-slots",
      { style: { "--count": slots.length, "--columns": Math.ceil(slots.length / 2) } },
      slots,
    ),
  );
}

/** @param {RenderContext} context @param {string} key */
export function pile(context, key) {
  const [name, count] = [context.board.zoneName(key), context.board.count(key)];
  return h(
    "button.pile",
    { key, onclick: () => openZone(context, key, name) },
    h("span.card.back", { "data-zone": key, class: { empty: !count } }, h("b", null, count)),
    h("small", null, name),
  );
}

/** Zones at their smallest, as beside another actor. @param {RenderContext} context @param {string[]} keys */
export function zoneChips(context, keys) {
  const { board } = context;
  return keys.map((key) => {
    const [holder, zoneId] = key.split("/");
    const [name, count, ids] = [board.zoneName(key), board.count(key), board.ids(key)];
    const title =
      holder === "table"
        ? t("pile.shared", { name })
        : t("format.labelled", { label: board.appearance(holder).name, text: name });
    if (isLaidOut(board, key)) {
      return h(
        "span.laid-out",
        { key, "data-zone": key, role: "group", "aria-label": title },
        ids.map((id) => chip(context, id)),
        ids.length === 0 && Array.from({ length: count }, () => cardBack(title)),
      );
    }
    return h(
      "button.zone-chip",
      {
        key,
        "data-zone": key,
        class: { "face-down": !ids.length, held: zoneId === board.cardZones.hand },
        tooltip: () => [h("h4", null, title), h("p", null, t("format.cards", { count }))],
        onclick: () => openZone(context, key, title),
      },
      // A small chip has no room for the zone's name.
      h("b", pictureOf(t("pile.label", { title, count })), count),
      h("span.zone-name", { "aria-hidden": "true" }, name),
    );
  });
}

/** @param {string} title Its zone's. */
function cardBack(title) {
  const tooltip = () => [h("h4", null, title), h("p", null, t("pile.faceDown"))];
  return h("span.chip.card-back", { ...pictureOf(t("pile.hiddenCard")), tooltip }, "?");
}

/** @param {RenderContext} context @param {string} key @param {string} title */
function openZone({ screen }, key, title) {
  screen.show({ dialog: { title, body: (context) => pileContents(context, key) } });
}

/** @param {RenderContext} context @param {string} key */
export function pileContents(context, key) {
  const { board } = context;
  const ids = board.ids(key);
  if (!ids.length) return h("p.hint", null, board.count(key) ? t("pile.faceDown") : t("pile.empty"));
  const sortKey = (/** @type {string} */ id) => `${board.appearance(id).emoji} ${board.appearance(id).name}`;
  if (board.view.zones[key].unorderedIds)
    ids.sort((a, b) => sortKey(a).localeCompare(sortKey(b), language.locale, { numeric: true }));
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
  const { name, icon, color, description, spec } = context.board.appearance(id);
  const count = context.board.counter(id);
  return h(
    "button.chip",
    {
      ...context.inputProps(`entity:${id}`),
      key: id,
      "data-entity": id,
      "aria-description": description,
      class: { named: isNamed, spent: context.board.isSpent(id) },
      style: { "--tint": color },
      tooltip: () => entityTooltip(context, id),
    },
    h("span.icon", isNamed ? { "aria-hidden": "true" } : pictureOf(name), icon),
    isNamed && [name, spec.abilityId && amountBadges(context, spec.cost ?? {})],
    count && h("b", null, formatNumber(count)),
    statusBadges(context, id),
  );
}

// A card: its face, cost, marks and price.

import { h, pictureOf } from "../dom.js";
import { formatNumber } from "../format.js";
import { statsOf, summonedStats } from "../play/stats.js";
import { descriptionText } from "./description.js";
import { playingFace } from "./playing-card.js";
import { amountBadges } from "./pools.js";
import { statBadges } from "./stats.js";
import { statusBadges } from "./statuses.js";
import { entityTooltip, isPlayedFromHand } from "./tooltips.js";
import { isUpgradeOffered, upgradeOf } from "./upgrade.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Appearance} from "../catalogue.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** A longer type line may wrap. */
const MAX_SHORT_TYPE = 16;
const WIDE_LETTER = /[\p{sc=Hani}\p{sc=Hang}\p{sc=Hira}\p{sc=Kana}]/gu;

/**
 * An entity as a card that can be pressed.
 * @param {RenderContext} context @param {string} id @param {Json} [props]
 */
export function card(context, id, props = {}) {
  const { board, selection, playback } = context;
  const [entity, appearance, marks] = [
    board.entity(id) ?? {},
    board.appearance(id, context.aimOf(id)),
    board.marks(id),
  ];
  const upgrade = isUpgradeOffered(context, id) ? upgradeOf(board, id) : undefined;
  const inputId = `entity:${id}`;
  const face = playingFace(context, entity, marks, appearance.name);
  const pickNumber = (selection?.picks.indexOf(inputId) ?? -1) + 1;
  const price = priceOf(context, entity);
  return h(
    "button.card",
    {
      ...context.inputProps(inputId),
      key: id,
      "data-entity": id,
      "aria-description": (upgrade ?? appearance).description,
      class: {
        "playing-card": face,
        upgraded: entity.upgrade,
        washed: marks.some((mark) => mark.spec.wash),
        highlighted: playback.isPlaying && playback.highlights.includes(id),
      },
      style: { "--tint": appearance.color, "--wash": marks.find((mark) => mark.spec.wash)?.color },
      tooltip: () => entityTooltip(context, id),
      ...props,
    },
    face ?? cardFace(context, upgrade ?? appearance, costOf(context, id, upgrade ?? appearance)),
    h(
      "span.marks",
      null,
      marks.map(({ icon, name, color }) =>
        h("span.mark", { ...pictureOf(name), style: { "--tint": color } }, icon),
      ),
      resourceBadges(context, id),
      statBadges(statsOf(board, id)),
    ),
    h("span.statuses", null, statusBadges(context, id)),
    price && h("span.price", null, amountBadges(context, price)),
    pickNumber > 0 && h("span.pick", null, pickNumber),
  );
}

/**
 * A definition as a card that cannot be pressed.
 * @param {RenderContext} context @param {Appearance} appearance
 */
export function definitionCard(context, appearance) {
  return h(
    "div.card",
    { key: appearance.name, style: { "--tint": appearance.color } },
    cardFace(context, appearance, {}),
  );
}

/** @param {RenderContext} context @param {Appearance} appearance @param {Json} cost */
function cardFace(context, appearance, cost) {
  const [{ name, description, icon, spec }, { catalogue }] = [appearance, context.board];
  const type = catalogue.typeLine(spec);
  // Long words and texts get a smaller font.
  const scaleToFit = (/** @type {string} */ text, /** @type {number} */ fullSizeLength) => ({
    style: {
      "--text-scale": Math.min(1, Math.sqrt(fullSizeLength / text.replace(WIDE_LETTER, "ww").length)).toFixed(
        2,
      ),
    },
  });
  return [
    // A small card hides its title and text, so screen readers get them from the art and the button.
    h("span.art", pictureOf(name), h("span.icon", null, icon)),
    h("span.title", { ...scaleToFit(name, 11), "aria-hidden": "true" }, name),
    h(
      "span.text",
      { ...scaleToFit(description, 58), "aria-hidden": "true" },
      h("span", null, descriptionText(appearance, catalogue)),
    ),
    type && h("span.type", { class: { long: type.length > MAX_SHORT_TYPE } }, type),
    h("span.cost", null, amountBadges(context, cost)),
    h("span.card-stats", null, statBadges(summonedStats(catalogue, spec))),
  ];
}

/**
 * The current cost from the server for a card in hand, or else the cost in its definition.
 * @param {RenderContext} context @param {string} id @param {Appearance} appearance
 */
function costOf(context, id, { spec }) {
  const { board, hints } = context;
  const currentCosts =
    (board.isInHand(id) && isPlayedFromHand(context) && hints?.evaluation(id)?.costs) || {};
  // The id of a card's normal cost is its resources joined by "+".
  const defaultOptionId = Object.keys(spec.cost ?? {})
    .sort()
    .join("+");
  const cost = currentCosts[defaultOptionId] ?? Object.values(currentCosts)[0] ?? spec.cost ?? {};
  // The server prices a parameter at its first option, though the player picks it.
  const picked = Object.entries(spec.cost ?? {}).filter(([, amount]) =>
    spec.parameters?.some((/** @type {Json} */ { field }) => field === amount),
  );
  return { ...cost, ...Object.fromEntries(picked) };
}

/** @param {RenderContext} context @param {Json} entity @returns {Json | undefined} */
function priceOf({ board }, { kind, zone, attributes = {} }) {
  if (kind === "ware") return attributes.price;
  const { attribute, resource, zones } = board.catalogue.presentation.price ?? {};
  return zones?.includes(zone.split("/")[1]) && attribute in attributes
    ? { [resource]: attributes[attribute] }
    : undefined;
}

/**
 * Those of a card's own resources that differ from their defaults.
 * @param {RenderContext} context @param {string} id
 */
function resourceBadges({ board }, id) {
  return Object.entries(board.entity(id)?.resources ?? {}).map(([resourceId, { current }]) => {
    const { spec, icon, color } = board.catalogue.appearance("resource", resourceId);
    const isShown = current !== (spec.defaultCurrent ?? 0) && spec.presentation?.style !== "hidden";
    return (
      isShown &&
      h(
        "span.mark",
        { style: { "--tint": color }, "data-pool": `${id}/${resourceId}` },
        icon,
        h("span.amount", null, formatNumber(current)),
      )
    );
  });
}

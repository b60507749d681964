// Cards: those with a name, art and text, and playing cards with a rank and pips.

import { hex } from "../catalogue.js";
import { h } from "../dom.js";
import { amount } from "../words.js";
import { gems } from "./pools.js";
import { statusBadges } from "./statuses.js";
import { aboutEntity, isPlayedFromHand } from "./tips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Look} from "../catalogue.js" */
/** @import {Scene} from "../play/scene.js" */

const SIDES = (/** @type {number[]} */ rows) =>
  rows.flatMap((y) => [
    [0, y],
    [100, y],
  ]);
const MIDDLE = (/** @type {number[]} */ rows) => rows.map((y) => [50, y]);
/** Where the pips of each rank from 2 stand, in percent. */
const PIPS = [
  MIDDLE([0, 100]),
  MIDDLE([0, 50, 100]),
  SIDES([0, 100]),
  [...SIDES([0, 100]), ...MIDDLE([50])],
  SIDES([0, 50, 100]),
  [...SIDES([0, 50, 100]), ...MIDDLE([25])],
  [...SIDES([0, 50, 100]), ...MIDDLE([25, 75])],
  [...SIDES([0, 33, 67, 100]), ...MIDDLE([50])],
  [...SIDES([0, 33, 67, 100]), ...MIDDLE([17, 83])],
];

/** An entity as a card that can be pressed. @param {Scene} scene @param {string} id @param {Json} [props] */
export function card(scene, id, props = {}) {
  const { board, selection, playback } = scene;
  const [entity, look, marks] = [board.entity(id) ?? {}, board.look(id), board.marks(id)];
  const token = `entity:${id}`;
  const face = playingFace(scene, entity, marks);
  const pick = (selection?.picks.indexOf(token) ?? -1) + 1;
  const price = priceOf(scene, entity);
  return h(
    "button.card",
    {
      ...scene.handle(token),
      key: id,
      "data-entity": id,
      "aria-label": look.name,
      "aria-description": look.description,
      class: {
        playing: face,
        upgraded: entity.upgrade,
        washed: marks.some((mark) => mark.spec.wash),
        highlighted: playback.isPlaying && playback.highlights.includes(id),
      },
      style: { "--tint": look.color, "--wash": marks.find((mark) => mark.spec.wash)?.color },
      tip: () => aboutEntity(scene, id),
      ...props,
    },
    face ?? cardFace(scene, look, costOf(scene, id, look)),
    h(
      "span.marks",
      null,
      marks.map(({ icon, color }) => h("span.mark", { style: { "--tint": color } }, icon)),
      counters(scene, id),
    ),
    h("span.statuses", null, statusBadges(scene, id)),
    price && h("span.price", null, gems(scene, price)),
    pick > 0 && h("span.pick", null, pick),
  );
}

/** A definition as a card, only to be looked at. @param {Scene} scene @param {Look} look */
export function likeness(scene, look) {
  return h("div.card", { key: look.name, style: { "--tint": look.color } }, cardFace(scene, look, {}));
}

/** @param {Scene} scene @param {Look} look @param {Json} cost */
function cardFace(scene, { name, description, icon, spec }, cost) {
  const type = scene.board.catalogue.typeLine(spec);
  // Long words and texts are set smaller.
  const fit = (/** @type {string} */ text, /** @type {number} */ room) => ({
    style: { "--fit": Math.min(1, Math.sqrt(room / text.length)).toFixed(2) },
  });
  return [
    h("span.art", null, h("span.icon", null, icon)),
    h("span.title", fit(name, 11), name),
    h("span.text", fit(description, 58), description),
    type && h("span.type", null, type),
    h("span.cost", null, gems(scene, cost)),
  ];
}

/** @param {Scene} scene @param {Json} entity @param {Look[]} marks */
function playingFace({ board }, { attributes = {} }, marks) {
  const faces = board.catalogue.presentation.playingCards;
  const [rank, suit] = [attributes[faces?.rank], faces?.suits?.[attributes[faces.suit]]];
  if (!rank || !suit) return undefined;
  const blank = marks.find((mark) => mark.spec.hidesFace);
  if (blank) return h("span.face", null, h("span.court", null, blank.icon));
  const { label = rank, figure = suit.symbol } = faces.ranks?.[rank] ?? {};
  const pips = PIPS[rank - 2]?.map(([x, y]) =>
    h("i", { class: { inverted: y > 50 }, style: { left: `${x}%`, top: `${y}%` } }, suit.symbol),
  );
  const corner = h("span.corner", null, h("b", null, label), suit.symbol);
  return h(
    "span.face",
    { style: { color: hex(suit.color) } },
    corner,
    pips
      ? h("span.pipfield", null, pips)
      : h("span.court", { class: { framed: figure !== suit.symbol } }, figure),
    { ...corner },
  );
}

/** The server's quote for a card in hand, or else what its definition says. @param {Scene} scene @param {string} id @param {Look} look */
function costOf(scene, id, { spec }) {
  const { board, advice } = scene;
  const isInHand = board.entity(id)?.zone === board.zoneKey(board.home, board.cardZones.hand);
  const quotes = (isInHand && isPlayedFromHand(scene) && advice?.evaluation(id)?.costs) || {};
  const usual = Object.keys(spec.cost ?? {})
    .sort()
    .join("+");
  return quotes[usual] ?? Object.values(quotes)[0] ?? spec.cost ?? {};
}

/** @param {Scene} scene @param {Json} entity @returns {Json | undefined} */
function priceOf({ board }, { kind, zone, attributes = {} }) {
  if (kind === "ware") return attributes.price;
  const { attribute, resource, zones } = board.catalogue.presentation.price ?? {};
  return zones?.includes(zone.split("/")[1]) && attribute in attributes
    ? { [resource]: attributes[attribute] }
    : undefined;
}

/** A card's own resources, once they have moved off their defaults. @param {Scene} scene @param {string} id */
function counters({ board }, id) {
  return Object.entries(board.entity(id)?.resources ?? {}).map(([resourceId, { current }]) => {
    const { spec, icon, color } = board.catalogue.look("resource", resourceId);
    const isShown = current !== (spec.defaultCurrent ?? 0) && spec.presentation?.style !== "hidden";
    return (
      isShown &&
      h(
        "span.mark.counter",
        { style: { "--tint": color }, "data-pool": `${id}/${resourceId}` },
        icon,
        h("span.amount", null, amount(current)),
      )
    );
  });
}

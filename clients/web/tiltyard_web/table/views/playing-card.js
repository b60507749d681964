// The face of a playing card: its rank, suit and pips.

import { safeColor } from "../catalogue.js";
import { h, pictureOf } from "../dom.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Appearance} from "../catalogue.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const sidePips = (/** @type {number[]} */ rows) =>
  rows.flatMap((y) => [
    [0, y],
    [100, y],
  ]);
const middlePips = (/** @type {number[]} */ rows) => rows.map((y) => [50, y]);
/** The positions of the pips for the ranks 2 to 10, in percent. */
const PIPS = [
  middlePips([0, 100]),
  middlePips([0, 50, 100]),
  sidePips([0, 100]),
  [...sidePips([0, 100]), ...middlePips([50])],
  sidePips([0, 50, 100]),
  [...sidePips([0, 50, 100]), ...middlePips([25])],
  [...sidePips([0, 50, 100]), ...middlePips([25, 75])],
  [...sidePips([0, 33, 67, 100]), ...middlePips([50])],
  [...sidePips([0, 33, 67, 100]), ...middlePips([17, 83])],
];

/** @param {RenderContext} context @param {Json} entity @param {Appearance[]} marks @param {string} name */
export function playingFace({ board }, { attributes = {} }, marks, name) {
  const faces = board.catalogue.presentation.playingCards;
  const [rank, suit] = [attributes[faces?.rank], faces?.suits?.[attributes[faces.suit]]];
  if (!rank || !suit) return undefined;
  const coveringMark = marks.find((mark) => mark.spec.hidesFace);
  if (coveringMark) return h("span.face", pictureOf(name), h("span.centre-symbol", null, coveringMark.icon));
  const { label = rank, figure = suit.symbol } = faces.ranks?.[rank] ?? {};
  const pips = PIPS[rank - 2]?.map(([x, y]) =>
    h("i", { class: { inverted: y > 50 }, style: { left: `${x}%`, top: `${y}%` } }, suit.symbol),
  );
  const corner = h("span.corner", null, h("b", null, label), suit.symbol);
  return h(
    "span.face",
    { ...pictureOf(name), style: { color: safeColor(suit.color) } },
    corner,
    pips
      ? h("span.pip-area", null, pips)
      : h("span.centre-symbol", { class: { framed: figure !== suit.symbol } }, figure),
    { ...corner },
  );
}

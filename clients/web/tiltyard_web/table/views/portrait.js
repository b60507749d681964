// An actor's picture, and what tells it from others that have the same one.

import { h } from "../dom.js";
import { summonerOf } from "../play/formation.js";
import { opposedCommanders } from "../play/units.js";
import { t } from "../words.js";
import { signalBubble } from "./signals.js";
import { entityTooltip } from "./tooltips.js";

/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const SHIELD_PATH = "M6 14Q28 14 50 3q22 11 44 11v44q0 36-44 55Q6 94 6 58Z";
const SHIELD = h(
  "svg.shield",
  { viewBox: "0 0 100 116", "aria-hidden": "true" },
  h("path.shield-fill", { d: SHIELD_PATH }),
  h("path.shield-shadow", { d: "M50 3q22 11 44 11v44q0 36-44 55Z" }),
  h("path.shield-inner-line", { d: SHIELD_PATH, transform: "translate(6.500 7.500) scale(.87)" }),
  h("path.shield-border", { d: SHIELD_PATH }),
);
const INITIALS = /^.{1,2}/u;

/** @param {RenderContext} context @param {string} id */
export function portrait(context, id) {
  const { board } = context;
  const { icon, color } = board.appearance(id);
  const summoner = summonerOf(board, id);
  const isOnOtherSide = (/** @type {string} */ other) =>
    board.entity(other)?.sideId !== board.entity(id)?.sideId;
  const isInUnitField = board.isUnit(id) && opposedCommanders(board);
  const hasSideColor = !isInUnitField && (summoner || lookalikes(board, id).some(isOnOtherSide));
  const tooltip = () => [
    entityTooltip(context, id),
    summoner && h("p.hint", null, t("actor.fightsFor", { name: board.appearance(summoner).name })),
  ];
  return h(
    "span.portrait",
    { tooltip, style: { "--tint": hasSideColor ? board.sideColor(id) : color } },
    SHIELD,
    h("span.icon", null, icon),
    // A monster's number would be taken for its intent's place in the order.
    (board.seats.includes(id) || (hasSideColor && !summoner)) && initials(board, id),
    signalBubble(context, id),
  );
}

/**
 * A badge for an actor that shares its picture: the start of its player's name, or the number in its own.
 * @param {Board} board @param {string} id
 */
export function initials(board, id) {
  const alike = lookalikes(board, id);
  const text = board.playerName(id).match(INITIALS)?.[0] ?? alike.indexOf(id) + 1;
  return alike.length > 1 && h("span.initials", { "aria-hidden": "true" }, text);
}

/** @param {Board} board @param {string} id */
function lookalikes(board, id) {
  return board.actors.filter((other) => board.entity(other)?.definitionId === board.entity(id)?.definitionId);
}

// An actor: its portrait, resources, statuses, relics, intent and clock.

import { h } from "../dom.js";
import { isInBackRow, summonerOf } from "../play/formation.js";
import { statsOf } from "../play/stats.js";
import { isActive, opposedCommanders } from "../play/units.js";
import { t } from "../words.js";
import { clock, grace } from "./clock.js";
import { commitBadge } from "./commit.js";
import { intent } from "./intent.js";
import { pools } from "./pools.js";
import { portrait } from "./portrait.js";
import { describeStat, statBadges } from "./stats.js";
import { tooltipFor } from "./tooltips.js";
import { cardZoneKeys, chip, isLaidOut, zoneChips } from "./zones.js";

/** @import {Appearance} from "../catalogue.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const backRow = () => ({
  name: t("actor.backRow"),
  description: t("actor.backRowNote"),
  icon: "🔙",
  color: undefined,
  spec: {},
});

/**
 * Every form of an actor has these elements. The nearest `data-form` above it says which form CSS draws.
 * @param {RenderContext} context @param {string} id
 */
export function actor(context, id) {
  const { board } = context;
  const { alive, onField } = board.entity(id) ?? {};
  const isInUnitField = board.isUnit(id) && opposedCommanders(board);
  const [name, number] = isInUnitField
    ? [board.printedName(id)]
    : board.appearance(id).name.split(/(?= \d+$)/);
  const isChoosing = board.isUnit(id) && context.selection?.actorId === id;
  const { activeId, window } = board.inBattle ? board.flow : /** @type {typeof board.flow} */ ({});
  const { vital, others } = pools(context, id);
  return h(
    "div.actor",
    {
      key: id,
      class: {
        defeated: !alive,
        active: id === (window?.[0] ?? activeId) || isChoosing,
        summon: !isInUnitField && summonerOf(board, id),
        benched: onField === false && board.isUnit(id),
      },
      style: { "--side": board.sideColor(id) },
    },
    h(
      "button.actor-button",
      { ...context.inputProps(`entity:${id}`), "data-entity": id },
      portrait(context, id),
      h(
        "span.name",
        null,
        h(
          "span.actor-name",
          { class: { "player-name": board.playerName(id) } },
          h("span", null, name),
          number,
        ),
        controllerLabel(context, id),
      ),
      vital,
    ),
    h(
      "div.actor-details",
      null,
      h(
        "div.actor-header",
        null,
        alive && [
          board.inBattle && [intent(context, id), commitBadge(board, id)],
          clock(context, id),
          grace(context, id),
        ],
      ),
      others,
      h(
        "div.chips.stats",
        null,
        statBadges(statsOf(board, id), (stat) =>
          tooltipFor({ ...stat.appearance, name: describeStat(stat) }),
        ),
      ),
      h("div.chips", null, badges(context, id)),
      board.inBattle && h("div.chips.zones", null, zones(context, id)),
    ),
  );
}

/** Its marks, statuses, relics and abilities. @param {RenderContext} context @param {string} id */
function badges(context, id) {
  const { board } = context;
  // The player's own abilities are drawn beside the hand, and an actor with an intent shows only that.
  const { spec, keywords = [] } = board.appearance(id);
  const hasMovesInHand = board.commanderOf(id) === board.seatId && board.takesTurns(id);
  const abilities = (id === board.seatId || spec.publishesIntent ? [] : board.ids(`${id}/abilities`)).filter(
    (one) => !(hasMovesInHand && isActive(board.appearance(one).spec)),
  );
  // A trait that gives a status is drawn as that status, for as long as it lasts.
  const traits = keywords.filter(
    ({ icon, spec }) => icon && !board.catalogue.spec("trait", spec.traitId)?.statuses,
  );
  return [
    board.inBattle && isInBackRow(board, id) && markChip(backRow()),
    traits.map((trait) => markChip(trait, true)),
    board.marks(id).map((mark) => markChip(mark)),
    [...board.statuses(id), ...board.ids(`${id}/relics`), ...abilities].map((one) => chip(context, one)),
  ];
}

/** @param {Appearance} mark */
function markChip(mark, isTrait = false) {
  return h(
    "span.chip",
    {
      class: { trait: isTrait },
      style: { "--tint": mark.color },
      tooltip: () => tooltipFor(mark),
      role: "img",
      "aria-label": mark.name,
    },
    h("span.icon", null, mark.icon),
  );
}

/** The viewer's own piles are drawn beside the hand. @param {RenderContext} context @param {string} id */
function zones(context, id) {
  const { board } = context;
  return zoneChips(
    context,
    cardZoneKeys(board, id).filter((key) => id !== board.viewpointId || isLaidOut(board, key)),
  );
}

/** @param {RenderContext} context @param {string} id */
function controllerLabel({ board, screen }, id) {
  const { controller, seat } = board.entity(id) ?? {};
  if (board.isUnit(id))
    return board.entity(id)?.onField === false && h("small.away", null, t("team.benched"));
  if (id === board.seatId) return h("small.you", null, t("actor.you"));
  if (seat || screen.game.bots?.[id]) return h("small", null, t("actor.ai"));
  return (
    controller === "Player" &&
    !board.run.outcome &&
    screen.presence.isAway(id) &&
    !screen.playtest &&
    screen.presence.grace(id) === undefined &&
    h("small.away", null, t("actor.away"))
  );
}

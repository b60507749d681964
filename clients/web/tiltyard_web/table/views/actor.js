// An actor: its portrait, resources, statuses, relics, intent and clock.

import { h } from "../dom.js";
import { formatCount } from "../format.js";
import { intent } from "./intent.js";
import { pools } from "./pools.js";
import { signalBubble } from "./signals.js";
import { entityTooltip, tooltipFor } from "./tooltips.js";
import { chip } from "./zones.js";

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
const URGENT_SECONDS = 5;

/** @param {RenderContext} context @param {string} id */
export function actor(context, id) {
  const { board } = context;
  const [entity, appearance] = [board.entity(id) ?? {}, board.appearance(id)];
  const { activeId, window } = board.inBattle ? board.flow : /** @type {typeof board.flow} */ ({});
  const handCount = board.count(`${id}/${board.cardZones.hand}`);
  const isInBackRow =
    board.inBattle &&
    board.actors
      .map((other) => board.entity(other) ?? {})
      .some(({ sideId, alive, row }) => alive && sideId === entity.sideId && row < entity.row);
  // The player's own abilities are drawn beside the hand, and an actor with an intent shows only that.
  const abilities =
    id === board.seatId || appearance.spec.publishesIntent ? [] : board.ids(`${id}/abilities`);
  const marks = board.marks(id).map((mark) =>
    h(
      "span.chip",
      {
        style: { "--tint": mark.color },
        tooltip: () => tooltipFor(mark),
        role: "img",
        "aria-label": mark.name,
      },
      h("span.icon", null, mark.icon),
    ),
  );
  return h(
    "div.actor",
    {
      key: id,
      class: { defeated: !entity.alive, active: id === (window?.[0] ?? activeId) },
      style: { "--tint": appearance.color, "--side": board.sideColor(id) },
    },
    h("div.actor-header", null, entity.alive && board.inBattle && [intent(context, id), clock(context, id)]),
    h(
      "button.actor-button",
      { ...context.inputProps(`entity:${id}`), "data-entity": id },
      h(
        "span.portrait",
        { tooltip: () => entityTooltip(context, id) },
        SHIELD,
        h("span.icon", null, appearance.icon),
        signalBubble(context, id),
        handCount > 0 &&
          id !== board.viewpointId &&
          h(
            "span.hand-count",
            {
              "data-zone": `${id}/${board.cardZones.hand}`,
              role: "img",
              "aria-label": formatCount(handCount, "card"),
            },
            handCount,
          ),
      ),
      h(
        "span.name",
        null,
        board.playerName(id) ? h("span.player-name", null, appearance.name) : appearance.name,
        controllerLabel(context, id),
        isInBackRow && h("small.back-row", null, "Back row"),
      ),
      pools(context, id),
    ),
    h(
      "div.chips",
      null,
      marks,
      [...board.statuses(id), ...board.ids(`${id}/relics`), ...abilities].map((one) => chip(context, one)),
    ),
  );
}

/** @param {RenderContext} context @param {string} id */
function controllerLabel({ board, screen }, id) {
  const { controller, seat } = board.entity(id) ?? {};
  if (id === board.seatId) return h("small.you", null, "You");
  if (seat || screen.game.bots?.[id]) return h("small", null, "AI");
  return (
    controller === "Player" &&
    !board.run.outcome &&
    screen.presence.isAway(id) &&
    h("small.away", null, "Away")
  );
}

/** @param {RenderContext} context @param {string} id */
export function clock({ screen }, id) {
  const time = !screen.timeline.board && screen.presence.clock(id);
  return (
    time &&
    h(
      "span.clock",
      { role: "timer", class: { urgent: time.left <= URGENT_SECONDS } },
      `${time.left}s`,
      time.bank > 0 && h("small", null, ` +${time.bank}`),
    )
  );
}

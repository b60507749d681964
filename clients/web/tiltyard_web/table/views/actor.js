// An actor: its shield, resources, statuses, intent, clock and what it holds.

import { h } from "../dom.js";
import { counted, listed } from "../words.js";
import { pools } from "./pools.js";
import { statusBadges } from "./statuses.js";
import { about, aboutEntity } from "./tips.js";
import { chip } from "./zones.js";

/** @import {Scene} from "../play/scene.js" */

const SHIELD = "M6 14Q28 14 50 3q22 11 44 11v44q0 36-44 55Q6 94 6 58Z";
const EMBLAZON = h(
  "svg.shield",
  { viewBox: "0 0 100 116", "aria-hidden": "true" },
  h("path.field", { d: SHIELD }),
  h("path.shade", { d: "M50 3q22 11 44 11v44q0 36-44 55Z" }),
  h("path.inlay", { d: SHIELD, transform: "translate(6.500 7.500) scale(.87)" }),
  h("path.rim", { d: SHIELD }),
);
const HURRY_SECONDS = 5;

/** @param {Scene} scene @param {string} id */
export function actor(scene, id) {
  const { board } = scene;
  const [entity, look] = [board.entity(id) ?? {}, board.look(id)];
  const { activeId, window } = board.inBattle ? board.flow : /** @type {typeof board.flow} */ ({});
  const held = board.count(`${id}/${board.cardZones.hand}`);
  const isBehind =
    board.inBattle &&
    board.actors
      .map((other) => board.entity(other) ?? {})
      .some(({ sideId, alive, row }) => alive && sideId === entity.sideId && row < entity.row);
  // The player's own skills are buttons beside the hand, and intents speak for themselves.
  const skills = id === board.seatId || look.spec.publishesIntent ? [] : board.ids(`${id}/abilities`);
  const marks = board
    .marks(id)
    .map((mark) =>
      h(
        "span.chip",
        { style: { "--tint": mark.color }, tip: () => about(mark), role: "img", "aria-label": mark.name },
        h("span.icon", null, mark.icon),
      ),
    );
  return h(
    "div.actor",
    {
      key: id,
      class: { fallen: !entity.alive, active: id === (window?.[0] ?? activeId) },
      style: { "--tint": look.color, "--side": board.sideColor(id) },
    },
    h("div.overhead", null, entity.alive && board.inBattle && [intent(scene, id), clock(scene, id)]),
    h(
      "button.figure",
      { ...scene.handle(`entity:${id}`), "data-entity": id },
      h(
        "span.portrait",
        { tip: () => aboutEntity(scene, id) },
        EMBLAZON,
        h("span.icon", null, look.icon),
        held > 0 &&
          id !== board.home &&
          h(
            "span.held",
            {
              "data-zone": `${id}/${board.cardZones.hand}`,
              role: "img",
              "aria-label": counted(held, "card"),
            },
            held,
          ),
      ),
      h("span.name", null, look.name, standing(scene, id), isBehind && h("small.behind", null, "Back row")),
      pools(scene, id),
    ),
    h(
      "div.chips",
      null,
      marks,
      [...board.statuses(id), ...board.ids(`${id}/relics`), ...skills].map((one) => chip(scene, one)),
    ),
  );
}

/** @param {Scene} scene @param {string} id */
function standing({ board, sitting }, id) {
  const { controller, seat } = board.entity(id) ?? {};
  if (id === board.seatId) return h("small.you", null, "You");
  if (seat || sitting.game.bots?.[id]) return h("small", null, "AI");
  return (
    controller === "Player" &&
    !board.run.outcome &&
    sitting.presence.isAway(id) &&
    h("small.away", null, "Away")
  );
}

/** @param {Scene} scene @param {string} id */
function intent(scene, id) {
  const { board } = scene;
  const { actionId, targetIds } = board.entity(id)?.intent ?? {};
  if (!actionId) return undefined;
  const look = board.catalogue.look(
    board.catalogue.kindOf(actionId, ["ability", "card", "action"]),
    actionId,
  );
  const abilityId = board.ability(id, actionId);
  const aim =
    targetIds.length > 0 &&
    h(
      "p.hint",
      null,
      `Aimed at ${listed(targetIds.map((/** @type {string} */ target) => board.say(target)))}.`,
    );
  return h(
    "button.intent",
    {
      key: actionId,
      style: { "--tint": look.color },
      "aria-label": `Intends ${look.name}. ${look.description}`,
      tip: () => about(look, aim),
    },
    h("span.icon", null, look.icon),
    look.name,
    abilityId && statusBadges(scene, abilityId),
  );
}

/** @param {Scene} scene @param {string} id */
export function clock({ sitting }, id) {
  const time = !sitting.timeline.board && sitting.presence.clock(id);
  return (
    time &&
    h(
      "span.clock",
      { role: "timer", class: { hurry: time.left <= HURRY_SECONDS } },
      `${time.left}s`,
      time.bank > 0 && h("small", null, ` +${time.bank}`),
    )
  );
}

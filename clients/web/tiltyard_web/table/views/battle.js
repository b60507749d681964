// A battle: the two sides, what is being played between them, and the player's hand below.

import { h } from "../dom.js";
import { amount, listed } from "../words.js";
import { actor, clock } from "./actor.js";
import { card, likeness } from "./card.js";
import { figures, readPool } from "./pools.js";
import { chip, hand, pile } from "./zones.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Scene} from "../play/scene.js" */

const CROWD = 3;

/** @param {Scene} scene */
export function battle(scene) {
  return { stage: field(scene), tray: tray(scene) };
}

/** @param {Scene} scene */
export function field(scene) {
  const { board } = scene;
  const entity = (/** @type {string} */ id) => board.entity(id) ?? {};
  // The fallen make room once there is a crowd.
  const present = board.actors
    .filter((id) => entity(id).alive || id === board.home || board.actors.length <= CROWD + 1)
    .toSorted((a, b) => entity(a).row - entity(b).row);
  const friends = present.filter((id) => entity(id).sideId === entity(board.home).sideId);
  const foes = present.filter((id) => !friends.includes(id));
  const side = (/** @type {string} */ name, /** @type {string[]} */ ids) =>
    h(
      `div.side.${name}`,
      { class: { crowd: ids.length >= CROWD, horde: ids.length > 2 * CROWD } },
      ids.map((id) => actor(scene, id)),
    );
  return h("div.field", null, side("friends", friends), middle(scene), side("foes", foes));
}

/** The stack, or else whatever is being played. @param {Scene} scene */
function middle(scene) {
  const { board, playback } = scene;
  const stack = board.ids("table/stack");
  const stacked = stack.map((id) => board.entity(id)?.pending.entityId);
  const inPlay = board.actors
    .flatMap((id) => board.ids(`${id}/${board.cardZones.play}`))
    .filter((id) => !stacked.includes(id));
  const entries = [
    ...stack.map((id) => pending(scene, id)),
    ...inPlay.map((id) => h("div.entry", { key: id }, card(scene, id))),
  ];
  const holder = board.flow.window?.[0];
  return h(
    "div.middle",
    null,
    h(
      "div.stack",
      { role: "group", "aria-label": "Stack" },
      entries.length
        ? entries
        : playback.spotlight &&
            h("div.entry.spotlight", { key: playback.spotlight.name }, likeness(scene, playback.spotlight)),
    ),
    holder &&
      h(
        "p.holder",
        { style: { "--side": board.sideColor(holder) } },
        holder === board.seatId ? "You may answer" : `${board.look(holder).name} may answer`,
        clock(scene, holder),
      ),
  );
}

/** @param {Scene} scene @param {string} id */
function pending(scene, id) {
  const { board } = scene;
  const { actorId, entityId, targetIds = [] } = board.entity(id)?.pending ?? {};
  const aim = listed(
    targetIds
      .filter((/** @type {string} */ target) => board.entity(target))
      .map((/** @type {string} */ target) => board.look(target).name),
  );
  // It is drawn under its card's id, so that the card is seen to stay where it was played.
  const shown =
    board.entity(entityId)?.kind === "card" &&
    !board
      .ids("table/stack")
      .some((other) => other < id && board.entity(other)?.pending.entityId === entityId)
      ? entityId
      : id;
  return h(
    "div.entry",
    { key: shown, style: { "--side": board.sideColor(actorId) } },
    card(scene, id, { key: shown, "data-entity": shown }),
    h("small.caster", null, h("b", null, board.look(actorId).name), aim && `→ ${aim}`),
  );
}

/** @param {Scene} scene */
function tray(scene) {
  const { board } = scene;
  const { deck, discard, hand: held, play, library } = board.cardZones;
  const own = (/** @type {string} */ zoneId) => board.zoneKey(board.home, zoneId);
  const others = [
    board.cardZones.exhaust,
    ...(board.mode.zones ?? []).map((/** @type {Json} */ zone) => zone.zoneId),
  ].filter((zoneId) => ![deck, discard, held, play, library].includes(zoneId) && board.count(own(zoneId)));
  const orbs = [...board.catalogue.currencies].filter(
    (name) =>
      board.entity(board.home)?.resources?.[name]?.maximum < 100 &&
      !board.catalogue.spec("resource", name)?.thresholdPolicies,
  );
  const skills = board.seatId ? board.ids(`${board.seatId}/abilities`) : [];
  return h(
    "div.tray",
    null,
    h(
      "div.wing.left",
      null,
      h(
        "div.row",
        null,
        orbs.map((name) => orb(scene, name)),
      ),
      pile(scene, own(deck)),
    ),
    hand(scene),
    h(
      "div.wing.right",
      null,
      h(
        "div.skills",
        null,
        skills.map((id) => chip(scene, id, true)),
      ),
      h(
        "div.row",
        null,
        [...new Set([...others, discard])].map((zoneId) => pile(scene, own(zoneId))),
      ),
    ),
  );
}

/** What cards are paid with. @param {Scene} scene @param {string} resourceId */
function orb(scene, resourceId) {
  const pool = readPool(scene, scene.board.home, resourceId);
  return h(
    "div.orb",
    { ...pool.props, class: { empty: !pool.current } },
    h(
      "span",
      null,
      figures({ ...pool, forecast: pool.current }),
      h("small", null, `/${amount(pool.maximum)}`),
    ),
    h("small.label", null, pool.look.name),
  );
}

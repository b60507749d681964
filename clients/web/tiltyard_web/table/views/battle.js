// A battle: the two sides, what is being played between them, and the player's hand below.

import { h } from "../dom.js";
import { fitted, inSizes } from "../fit.js";
import { formation } from "../play/formation.js";
import { opposedCommanders } from "../play/units.js";
import { actor } from "./actor.js";
import { handArea } from "./hand-area.js";
import { briefing } from "./rules.js";
import { stackArea } from "./stack.js";
import { unitField } from "./unit-field.js";
import { chip, sharedZoneKeys, zoneChips } from "./zones.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** The forms of an actor, which actors.css draws. */
const ACTOR_STEPS = [
  ...inSizes("full", 19, 17, 15, 14),
  ...inSizes("short", 15, 14, 13),
  ...inSizes("row", 15, 14, 13, 12, 11),
  ...inSizes("line", 13, 12, 11),
];
/** A field that is narrower than this, in pixels or for its height, has the enemies above the allies. */
const SIDE_BY_SIDE = { minWidth: 600, minAspectRatio: 1.25 };
/** With more actors than this, a small screen takes room from the hand. */
const MAX_UNCROWDED_ACTORS = 8;

/** @param {RenderContext} context */
export function battleLayout(context) {
  const { board } = context;
  // The hand must not change its size as units come and go.
  const isCrowded =
    !opposedCommanders(board) && Object.values(formation(board)).flat(2).length > MAX_UNCROWDED_ACTORS;
  return { stage: battlefield(context), footer: handArea(context, isCrowded) };
}

/** @param {RenderContext} context */
export function battlefield(context) {
  const { board } = context;
  const commanders = opposedCommanders(board);
  if (commanders) return unitField(context, commanders, middle(context));
  const { allies, enemies } = formation(board);
  // A side's share of the width grows with its actors.
  const share = (/** @type {string[][]} */ groups) => `${groups.flat().length + 1}fr`;
  return h(
    "div.battlefield",
    fitted(actorSteps, `${board.flow.round} ${allies} ${enemies}`),
    h(
      "div.battlefield-grid",
      {
        class: { "has-priority": board.mode.priority },
        style: { "--allies": share(allies), "--enemies": share(enemies) },
      },
      briefing(context),
      side(context, "allies", allies),
      middle(context),
      side(context, "enemies", enemies),
    ),
  );
}

/** @param {RenderContext} context */
function middle(context) {
  return h("div.middle", null, stackArea(context), sharedThings(context));
}

/** @param {HTMLElement} box */
function actorSteps({ offsetWidth: width, offsetHeight: height }) {
  const isWide = width >= Math.max(SIDE_BY_SIDE.minWidth, height * SIDE_BY_SIDE.minAspectRatio);
  return ACTOR_STEPS.map((step) => ({ ...step, arrangement: isWide ? "side-by-side" : "stacked" }));
}

/** @param {RenderContext} context @param {string} name @param {string[][]} groups */
function side(context, name, groups) {
  return h(
    `div.side.${name}`,
    null,
    groups.map((ids) =>
      h(
        "div.actor-group",
        { key: ids[0], style: { "--side": context.board.sideColor(ids[0]), "--count": ids.length } },
        ids.map((id) => actor(context, id)),
      ),
    ),
  );
}

/** The statuses, relics and zones that belong to no actor. @param {RenderContext} context */
function sharedThings(context) {
  const { board } = context;
  return h(
    "div.chips.shared",
    null,
    [...board.statuses("table"), ...board.ids("table/relics")].map((id) =>
      chip(context, id, Boolean(opposedCommanders(board))),
    ),
    zoneChips(context, sharedZoneKeys(board)),
  );
}

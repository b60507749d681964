// A battle between two commanders: for each, its line of units and its bench.

import { h } from "../dom.js";
import { fitted, inSizes } from "../fit.js";
import { unitsOf } from "../play/units.js";
import { t } from "../words.js";
import { actor } from "./actor.js";
import { briefing } from "./rules.js";
import { unitTile } from "./unit.js";

/** @import {Child} from "../dom.js" */
/** @import {Step} from "../fit.js" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const SMALL_STEPS = [...inSizes("row", 17, 15, 14, 13, 12, 11), ...inSizes("line", 14, 13, 12, 11)];
/** A commander's name is cut short in a box that is narrower than this, in em. */
const COMMANDER_WIDTH = 18;
const ALL_STEPS = [...inSizes("full", 21, 19, 17, 15, 14), ...inSizes("short", 17, 15, 14), ...SMALL_STEPS];

/**
 * Units with turns of their own are drawn whole, as any actor is. Others are tiles.
 * @param {RenderContext} context @param {{allies: string, enemies: string}} commanders @param {Child} middle
 */
export function unitField(context, { allies, enemies }, middle) {
  const { board } = context;
  const areTeams = board.actors.some((id) => board.isUnit(id) && board.takesTurns(id));
  return h(
    "div.unit-field",
    null,
    h(
      `div.unit-field-grid.${areTeams ? "teams" : "minions"}`,
      null,
      briefing(context),
      commanderSide(context, "allies", allies, areTeams),
      middle,
      commanderSide(context, "enemies", enemies, areTeams),
    ),
  );
}

/** @param {RenderContext} context @param {string} side @param {string} commanderId @param {boolean} isTeam */
function commanderSide(context, side, commanderId, isTeam) {
  const { board } = context;
  const { line, bench } = unitsOf(board, commanderId);
  const { name } = board.appearance(commanderId);
  /** @param {string} selector @param {string} label @param {string[]} ids @param {Child} content */
  const tiles = (selector, label, ids, content) =>
    h(selector, { role: "group", "aria-label": label, style: { "--count": ids.length } }, content);
  return h(
    `div.commander-side.${side}`,
    { style: { "--side": board.sideColor(commanderId) } },
    h(
      "div.commander-row",
      null,
      actorBox(context, "commander", [commanderId], commanderSteps),
      bench.length > 0 &&
        tiles(
          "div.bench",
          t("unit.bench", { name }),
          bench,
          bench.map((id) => unitTile(context, id)),
        ),
    ),
    isTeam
      ? actorBox(context, "fighters", line, () => ALL_STEPS)
      : tiles("div.line", t("unit.line", { name }), line, lineWithPlaces(context, commanderId, line)),
  );
}

/** @param {RenderContext} context @param {string} name @param {string[]} ids @param {(box: HTMLElement) => Step[]} steps */
function actorBox(context, name, ids, steps) {
  return h(
    `div.actor-box.${name}`,
    fitted(steps, `${context.board.flow.round} ${ids}`),
    h(
      name === "fighters" ? "div.side" : "div",
      null,
      ids.map((id) => actor(context, id)),
    ),
  );
}

/** @param {HTMLElement} box */
function commanderSteps({ offsetWidth }) {
  return SMALL_STEPS.filter(({ size = 0 }) => size <= Math.max(12, offsetWidth / COMMANDER_WIDTH));
}

/** While the player picks a place for a unit, each gap is a button. @param {RenderContext} context @param {string} commanderId @param {string[]} line */
function lineWithPlaces(context, commanderId, line) {
  const { board, selection } = context;
  const units = line.map((id) => unitTile(context, id));
  if (commanderId !== board.seatId || !selection?.isChoosingPlace) return units;
  const ids = livingUnits(board);
  const place = (/** @type {number} */ index) =>
    context.legal.has(`value:${index}`) &&
    h(
      "div.gap",
      { key: index },
      h("button.place", { ...context.inputProps(`value:${index}`), "aria-label": placeName(board, index) }),
    );
  return [line.map((id, at) => [place(ids.indexOf(id)), units[at]]), place(ids.length)];
}

/** A place in the viewer's line, by the unit beside it. @param {Board} board @param {number} index */
export function placeName(board, index) {
  const next = livingUnits(board)[index];
  return next ? t("unit.placeBefore", { name: board.appearance(next).name }) : t("unit.placeLast");
}

/** A place counts these. @param {Board} board @returns {string[]} */
function livingUnits(board) {
  return (board.entity(board.seatId)?.unitIds ?? []).filter(
    (/** @type {string} */ id) => board.entity(id)?.alive,
  );
}

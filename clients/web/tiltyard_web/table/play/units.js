// Where a commander's units are, and what they can do.

import { effectsOfType } from "../keywords.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

/**
 * The two commanders, if the battle is between them and their units alone.
 * @param {Board} board @returns {{allies: string, enemies: string} | undefined}
 */
export function opposedCommanders(board) {
  const commanders = board.actors.filter((id) => !board.isUnit(id));
  const mayHaveUnits = commanders.length < board.actors.length || board.catalogue.summonsUnits;
  const allies = commanders.find((id) => id === board.viewpointId);
  const enemies = commanders.find((id) => id !== allies);
  return mayHaveUnits && commanders.length === 2 && allies && enemies && board.areOpposed(allies, enemies)
    ? { allies, enemies }
    : undefined;
}

/**
 * The bench also has the units that have fallen for good, and the ids of those that the viewer has not seen.
 * @param {Board} board @param {string} commanderId @returns {{line: string[], bench: string[]}}
 */
export function unitsOf(board, commanderId) {
  /** @type {string[]} */
  const ids = board.entity(commanderId)?.unitIds ?? [];
  const line = ids.filter((id) => {
    const unit = board.entity(id);
    return unit && unit.onField !== false && (unit.alive || unit.isTemporary);
  });
  // A unit with turns takes the column of the one that it replaces, and so is drawn in its place.
  if (line.every((id) => board.takesTurns(id)))
    line.sort((a, b) => board.entity(a)?.column - board.entity(b)?.column);
  return { line, bench: ids.filter((id) => !line.includes(id)) };
}

/** The abilities that an actor can use, its definition's last. @param {Board} board @param {string} id */
export function activeAbilities(board, id) {
  const { abilities = [], traits = [] } = board.appearance(id).spec;
  const innate = [
    ...abilities,
    ...traits.flatMap((/** @type {string} */ trait) => board.catalogue.spec("trait", trait)?.abilities ?? []),
  ];
  const rank = (/** @type {string} */ one) => Number(innate.includes(board.entity(one)?.definitionId));
  return board
    .ids(`${id}/abilities`)
    .filter((one) => isActive(board.appearance(one).spec))
    .sort((a, b) => rank(a) - rank(b));
}

/** @param {Json} ability Its definition. */
export function isActive({ effects, afterEffects }) {
  return effects?.length > 0 || afterEffects?.length > 0;
}

/** Whether a parameter of a card or an ability is a place in the line. @param {Json} spec @param {string} field */
export function isPlace(spec, field) {
  return effectsOfType(spec.effects, "SPAWN").some(({ commander, index }) => commander && index === field);
}

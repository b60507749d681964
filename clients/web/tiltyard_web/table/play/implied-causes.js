// The causes that no frame names, as far as the definitions of what is in view tell them.

import { baseStat } from "./stats.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

/**
 * The names of what has changed a stat: the influences on it that have come, gone or changed, or else its only one.
 * @param {Json} frame @param {Board} board @param {Board} earlier The board before the last event.
 * @returns {string[]}
 */
export function causesOfStatChange({ targetId, statId }, board, earlier) {
  if (baseStat(board.appearance(targetId).spec, statId) === undefined) return [];
  const [now, before] = [board, earlier].map((one) => influencesOn(one, targetId, statId));
  const all = [...new Set([...now.keys(), ...before.keys()])];
  const changed = all.filter((id) => now.get(id) !== before.get(id));
  const namesOf = (/** @type {string[]} */ ids) => [
    ...new Set(ids.map((id) => (board.entity(id) ? board : earlier).appearance(id).name)),
  ];
  const causes = changed.length || all.length > 1 ? changed : all;
  return namesOf(causes.filter((id) => id !== targetId));
}

/**
 * The entities that may influence the stat, each with its stacks.
 * @param {Board} board @param {string} targetId @param {string} statId @returns {Map<string, number>}
 */
function influencesOn(board, targetId, statId) {
  const found = Object.entries(board.view.entities).filter(([id, entity]) => {
    const holderId = entity.kind === "actor" ? id : entity.zone.split("/")[0];
    const { alive = true, onField = true } = board.entity(holderId) ?? {};
    const givesAura = alive && (onField || !board.isUnit(holderId));
    return (
      entity.kind !== "card" &&
      partsOf(board, id, "influences").some(
        ({ stat, affects }) => stat === statId && (affects ? givesAura : holderId === targetId),
      )
    );
  });
  return new Map(found.map(([id, { resources }]) => [id, resources?.stacks?.current ?? 1]));
}

/**
 * The names of the statuses that may have forbidden a committed move. One that the actor had when it committed
 * is named only if it has gained none since.
 * @param {Json} frame @param {Board} board @param {Board} first The board before the command.
 */
export function causesOfLostMove({ actorId, reason }, board, first) {
  if (reason !== "forbidden") return [];
  const statuses = board.statuses(actorId).filter((id) => partsOf(board, id, "constraints").length);
  const gained = statuses.filter((id) => !first.entity(id));
  return (gained.length ? gained : statuses).map((id) => board.appearance(id).name);
}

/** A list of an entity's definition, with those of its traits. @param {Board} board @param {string} id @param {string} list @returns {Json[]} */
function partsOf(board, id, list) {
  const { kind, definitionId } = board.entity(id) ?? {};
  const spec = board.catalogue.spec(kind, definitionId) ?? {};
  const traits = (spec.traits ?? []).map((/** @type {string} */ one) => board.catalogue.spec("trait", one));
  return [spec, ...traits].flatMap((one) => one?.[list] ?? []);
}

// The stats that a player sees, of an entity or of a definition.

import { appearanceOf } from "../catalogue.js";
import { effectsOfType } from "../keywords.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Appearance, Catalogue} from "../catalogue.js" */
/** @import {Board} from "./board.js" */
/** @typedef {{statId: string, appearance: Appearance, value: number, base?: number}} Stat */

/** A resource's maximum is left out, since the resource shows it. @param {Board} board @param {string} id @returns {Stat[]} */
export function statsOf(board, id) {
  const { stats = {} } = board.entity(id) ?? {};
  const { spec } = board.appearance(id);
  return shownStats(board.catalogue, stats)
    .map((statId) => ({
      statId,
      appearance: statAppearance(board.catalogue, statId),
      value: stats[statId],
      base: baseStat(spec, statId),
    }))
    .filter(({ value, base }) => value || base || board.isUnit(id));
}

/** A definition's stats, with the maximums of resources last. @param {Catalogue} catalogue @param {Json} spec @returns {Stat[]} */
export function printedStats(catalogue, spec) {
  const { stats = {} } = spec;
  const maximums = Object.keys(stats).filter((statId) => resourceWithMaximum(catalogue, statId));
  return [...shownStats(catalogue, stats), ...maximums].flatMap((statId) => {
    const value = baseStat(spec, statId);
    return value === undefined ? [] : { statId, appearance: statAppearance(catalogue, statId), value };
  });
}

/** Those of the actor that has the card's id, if the card summons it. @param {Catalogue} catalogue @param {Json} card */
export function summonedStats(catalogue, { cardId, effects }) {
  const summonsItself = effectsOfType(effects, "SPAWN").some(({ definitionId }) =>
    [cardId, "self.definitionId"].includes(definitionId),
  );
  return summonsItself ? printedStats(catalogue, catalogue.spec("actor", cardId) ?? {}) : [];
}

/** Only the server can work out any other formula. @param {Json} spec @param {string} statId @returns {number | undefined} */
export function baseStat({ stats, values }, statId) {
  const formula = stats?.[statId];
  const value = typeof formula === "string" ? values?.[formula.replace(/^values\./, "")] : formula;
  return typeof value === "number" ? value : undefined;
}

/** @param {Catalogue} catalogue @param {string} statId */
export function isShownStat(catalogue, statId) {
  return shownStats(catalogue, { [statId]: 0 }).length > 0;
}

/** @param {Catalogue} catalogue @param {string} statId @returns {Appearance} */
export function statAppearance(catalogue, statId) {
  const resourceId = resourceWithMaximum(catalogue, statId);
  if (resourceId) return catalogue.appearance("resource", resourceId);
  const { name, description, ...presentation } = catalogue.presentation.stats?.[statId] ?? {};
  return appearanceOf({ name, description, presentation }, statId);
}

/** @param {Catalogue} catalogue @param {Json} stats */
function shownStats(catalogue, stats) {
  return Object.keys(catalogue.presentation.stats ?? stats).filter(
    (statId) => Object.hasOwn(stats, statId) && !resourceWithMaximum(catalogue, statId),
  );
}

/** @param {Catalogue} catalogue @param {string} statId @returns {string | undefined} */
function resourceWithMaximum({ pack }, statId) {
  return pack.resources?.find((/** @type {Json} */ resource) => resource.maximumStat === statId)?.resourceId;
}

// How many uses an entity has left, from the limits in its definition and the `uses` in the view.

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @typedef {{per: string, times: number, left: number}} UseLimit */

/** The limit of the entity's own action, and those of its rules. @param {Board} board @param {string} id @returns {UseLimit[]} */
export function useLimits(board, id) {
  const { kind, definitionId, upgrade, uses = {} } = board.entity(id) ?? {};
  const { limit, rules = [] } = board.catalogue.appearance(kind, definitionId ?? "", upgrade).spec;
  /** @type {[string, Json | undefined][]} */
  const limitsByKey = [
    [definitionId, limit],
    ...rules.map((/** @type {Json} */ rule, /** @type {number} */ index) => [
      `${kind}:${definitionId}${upgrade ? `+${upgrade}` : ""}.rules[${index}]`,
      rule.limit,
    ]),
  ];
  return limitsByKey.flatMap(([key, spec]) => {
    if (!spec) return [];
    const { per = "Turn", times = 1 } = spec;
    const [period, used] = Object.hasOwn(uses, key) ? uses[key] : [];
    return { per, times, left: period === currentPeriod(board, per) ? times - used : times };
  });
}

/** Between battles only the run's period goes on. @param {Board} board @param {string} per */
function currentPeriod({ run, flow, inBattle }, per) {
  if (per === "Run") return "run";
  if (!inBattle) return undefined;
  if (per === "Encounter") return `${run.encounters}`;
  return `${run.encounters}.${per === "Round" ? flow.round : (flow.activation ?? flow.turn)}`;
}

// What a pack says about one battle, as sentences: how it is won and lost, and what is scripted in it.

import { formatSigned, humanise } from "../format.js";
import { t, tFor } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/**
 * @typedef {object} Battle
 * @property {Json} encounter Its definition, which is empty for a battle that only a map's node describes.
 * @property {Json} plan
 * @property {string} description
 */

const DEFAULT_TURN_CAP = 200;

/** @param {Board} board @returns {Battle | undefined} */
export function currentBattle(board) {
  const { path, choiceId } = board.run;
  if (!board.inBattle) return undefined;
  if (board.isCampaign) return battleAt(board, path.at(-1), choiceId);
  return battleOf(board, { encounterId: board.flow.encounterId }, "");
}

/**
 * The battle of a map's node, or the one that an answer to its story starts.
 * @param {Board} board @param {string} nodeId @param {string} [choiceId] @returns {Battle | undefined}
 */
export function battleAt(board, nodeId, choiceId) {
  const { spec: node, description } = board.nodeAppearance(nodeId);
  if (node.kind === "Encounter" || node.kind === "Boss") {
    const bossPlan =
      node.kind === "Boss" &&
      !node.encounterId &&
      board.catalogue.spec("map", board.mode.mapId)?.bossBattlePlan;
    return battleOf(board, { ...node, battlePlan: node.battlePlan || bossPlan }, description);
  }
  const choice = node.choices?.find((/** @type {Json} */ one) => one.choiceId === choiceId);
  return choice?.outcome?.battle && battleOf(board, choice.outcome.battle, choice.description ?? "");
}

/** @param {Board} board @param {Json} reference @param {string} otherDescription @returns {Battle} */
function battleOf({ catalogue }, { encounterId = "", battlePlan }, otherDescription) {
  const { spec: encounter, description } = catalogue.appearance("encounter", encounterId ?? "");
  return {
    encounter,
    plan: battlePlan || encounter.battlePlan || {},
    description: description || otherDescription,
  };
}

/** Whether it plays otherwise than the mode's other battles. @param {Battle} battle */
export function hasOwnRules({ encounter, plan }) {
  const { rules, influences, constraints, traits } = encounter;
  return [rules, influences, constraints, traits, plan.rules].some((list) => list?.length);
}

/** Whether its own rules all act as it starts, and so say nothing of later rounds. @param {Battle} battle */
export function hasOnlyOpeningRules({ encounter, plan }) {
  const rules = encounter.rules?.filter((/** @type {Json} */ rule) => rule.on !== "encounter.started");
  return !hasOwnRules({ encounter: { ...encounter, rules }, plan, description: "" });
}

/**
 * A sentence for each rule that must still fire before the battle can be won.
 * @param {Board} board @param {Battle} battle @returns {string[]}
 */
export function victoryBlockers(board, battle) {
  return namedRules(board, battle)
    .filter(({ rule, hasFired }) => rule.blocksVictory && !hasFired)
    .map(({ name, rule }) =>
      rule.when?.round
        ? t("rules.notBeforeRound", { round: rule.when.round, name })
        : t("rules.notBefore", { name }),
    );
}

/** @param {Board} board @param {Battle} battle @returns {string[]} */
export function waysToEnd(board, battle) {
  const { turnCap = DEFAULT_TURN_CAP, stallWinner, sideFallsWith } = board.mode;
  const sides = new Set(board.actors.map((id) => board.entity(id)?.sideId));
  if (sides.size < 2) return victoryBlockers(board, battle);

  const isOwnSide = stallWinner === board.entity(board.viewpointId)?.sideId;
  return [
    t("rules.defeatAll"),
    ...(board.catalogue.summonsUnits ? [t("rules.unitsFall")] : []),
    ...victoryBlockers(board, battle),
    sideFallsWith === "Players" ? t("rules.playersFall") : t("rules.sideFalls"),
    t(!stallWinner ? "rules.capDraw" : isOwnSide ? "rules.capWin" : "rules.capLoss", { count: turnCap }),
  ];
}

/**
 * The battle's own rules that have something to tell, with a plan's conditions and effects as sentences.
 * @param {Board} board @param {Battle} battle
 */
export function namedRules(board, battle) {
  const { encounter, plan } = battle;
  const uses = board.inBattle
    ? board.ids("table/rules").flatMap((id) => Object.keys(board.entity(id)?.uses ?? {}))
    : [];
  /** @param {Json[] | undefined} rules @param {RegExp} useKey */
  const read = (rules, useKey) =>
    (rules ?? []).map((rule, index) => ({
      rule,
      name: String(
        board.catalogue.translate(rule.name) || humanise(rule.id ?? rule.ruleId ?? "") || t("rules.unnamed"),
      ),
      hasFired: uses.some((key) => key.match(useKey)?.[1] === String(index)),
      conditions: rule.when ? planConditions(board, battle, rule.when) : [],
      effects: rule.when ? planEffects(board, battle, rule.effects) : [],
    }));
  return [
    ...read(encounter.rules, /(?<!battlePlan\.)rules\[(\d+)\]$/).filter(
      ({ rule }) => rule.name || rule.blocksVictory,
    ),
    ...read(plan.rules, /battlePlan\.rules\[(\d+)\]$/),
  ];
}

/** @param {Board} board @param {Battle} battle @param {Json} when @returns {string[]} */
function planConditions(board, battle, { event, round, turn, actor, all = [] }) {
  const name = (/** @type {string} */ id) => unitName(board, battle, id);
  const tests = all.map((/** @type {Json} */ { unit, field, op = "eq", value }) => {
    const amount = tFor("bound", op, { value }) ?? value;
    /** @type {Record<string, string>} */
    const sentences = {
      hp: t("plan.health", { name: name(unit), amount }),
      hand: t("plan.hand", { name: name(unit), amount }),
      alive: value ? t("plan.stands", { name: name(unit) }) : t("plan.fallen", { name: name(unit) }),
      linked: value ? t("plan.linked", { name: name(unit) }) : t("plan.notLinked", { name: name(unit) }),
      turnedOver: value
        ? t("plan.turnedOver", { name: name(unit) })
        : t("plan.notTurnedOver", { name: name(unit) }),
      camp:
        value === "ally" ? t("plan.isAlly", { name: name(unit) }) : t("plan.isEnemy", { name: name(unit) }),
    };
    return sentences[field];
  });
  return [
    event === "battleStart" && t("plan.battleStarts"),
    round && t("plan.round", { round }),
    turn && t("plan.turn", { turn }),
    actor &&
      (event === "turnStart"
        ? t("plan.startsTurn", { name: name(actor) })
        : t("plan.actsFirst", { name: name(actor) })),
    ...tests,
  ].filter(Boolean);
}

/** @param {Board} board @param {Battle} battle @param {Json[]} effects @returns {string[]} */
function planEffects(board, battle, effects) {
  return effects.map(({ type, target, unit, amount = 0, skill = "", camp = unit?.camp }) => {
    const name = unitName(board, battle, target ?? unit.id);
    /** @type {Record<string, string>} */
    const sentences = {
      spawn: camp === "ally" ? t("plan.joinsYou", { name }) : t("plan.joinsEnemy", { name }),
      draw: t("plan.draws", { name, count: amount }),
      recover: t("plan.heals", { name, amount }),
      maxHp: t("plan.maxHealth", { name, change: formatSigned(amount) }),
      skill: t("plan.gains", { name, ability: board.catalogue.appearance("ability", skill).name }),
      camp: camp === "ally" ? t("plan.joinsYou", { name }) : t("plan.joinsEnemy", { name }),
    };
    return sentences[type];
  });
}

/** A unit that has not come yet has its character's name. @param {Board} board @param {Battle} battle @param {string} id */
function unitName(board, { plan }, id) {
  const spawned = (plan.rules ?? []).flatMap((/** @type {Json} */ rule) =>
    rule.effects.flatMap((/** @type {Json} */ effect) => effect.unit ?? []),
  );
  const unit = [...(plan.units ?? []), ...spawned].find((one) => one.id === id);
  return (
    unit && !board.entity(id) ? board.catalogue.appearance("actor", unit.character) : board.appearance(id)
  ).name;
}

// What a pack says about one battle, as sentences: how it is won and lost, and what is scripted in it.

import { formatCount, formatNumber, formatSigned, humanise } from "../format.js";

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

/**
 * A sentence for each rule that must still fire before the battle can be won.
 * @param {Board} board @param {Battle} battle @returns {string[]}
 */
export function victoryBlockers(board, battle) {
  return namedRules(board, battle)
    .filter(({ rule, hasFired }) => rule.blocksVictory && !hasFired)
    .map(({ name, rule }) =>
      rule.when?.round
        ? `You cannot win before round ${rule.when.round}: ${name}.`
        : `You cannot win before this happens: ${name}.`,
    );
}

/** @param {Board} board @param {Battle} battle @returns {string[]} */
export function waysToEnd(board, battle) {
  const { turnCap = DEFAULT_TURN_CAP, stallWinner, sideFallsWith } = board.mode;
  const sides = new Set(board.actors.map((id) => board.entity(id)?.sideId));
  if (sides.size < 2) return victoryBlockers(board, battle);
  const turns = formatCount(turnCap, "turn");
  const isOwnSide = stallWinner === board.entity(board.viewpointId)?.sideId;
  return [
    "Defeat every enemy.",
    ...victoryBlockers(board, battle),
    sideFallsWith === "Players"
      ? "You lose when the players of your side have fallen, even if their allies stand."
      : "You lose when everyone on your side has fallen.",
    !stallWinner
      ? `After ${turns} it is a draw.`
      : isOwnSide
        ? `After ${turns} you win.`
        : `After ${turns} you lose.`,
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
      name: String(rule.name || humanise(rule.id ?? rule.ruleId ?? "a scripted event")),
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
    const amount = { gte: `at least ${value}`, lte: `at most ${value}` }[String(op)] ?? value;
    /** @type {Record<string, string>} */
    const sentences = {
      hp: `${name(unit)} has ${amount} health.`,
      hand: `${name(unit)} has ${amount} in hand.`,
      alive: value ? `${name(unit)} stands.` : `${name(unit)} has fallen.`,
      linked: value ? `${name(unit)} is linked.` : `${name(unit)} is not linked.`,
      turnedOver: value ? `${name(unit)} is turned over.` : `${name(unit)} is not turned over.`,
      camp: value === "ally" ? `${name(unit)} is an ally.` : `${name(unit)} is an enemy.`,
    };
    return sentences[field];
  });
  return [
    event === "battleStart" && "The battle starts.",
    round && `Round ${round} has come.`,
    turn && `Turn ${turn} has come.`,
    actor && (event === "turnStart" ? `${name(actor)} starts a turn.` : `${name(actor)} acts first.`),
    ...tests,
  ].filter(Boolean);
}

/** @param {Board} board @param {Battle} battle @param {Json[]} effects @returns {string[]} */
function planEffects(board, battle, effects) {
  return effects.map(({ type, target, unit, amount = 0, skill = "", camp = unit?.camp }) => {
    const name = unitName(board, battle, target ?? unit.id);
    /** @type {Record<string, string>} */
    const sentences = {
      spawn: camp === "ally" ? `${name} joins you.` : `${name} joins the enemy.`,
      draw: `${name} draws ${formatCount(amount, "card")}.`,
      recover: `${name} heals by ${formatNumber(amount)}.`,
      maxHp: `${name} gets ${formatSigned(amount)} maximum health.`,
      skill: `${name} gains ${board.catalogue.appearance("ability", skill).name}.`,
      camp: camp === "ally" ? `${name} joins you.` : `${name} joins the enemy.`,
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

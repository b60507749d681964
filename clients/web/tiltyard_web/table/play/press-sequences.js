// Turns a legal action into the sequence of presses that makes it. Each thing that can be pressed has an
// input id: "entity:p1@3", "node:gate", "command:END_TURN", "pay:blood" or "value:7".

import { activeAbilities } from "./units.js";

/** @import {Action, Choice} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/**
 * @typedef {object} PressSequence
 * @property {Action} action Its `choose` lists that have only one answer are filled in.
 * @property {string[]} steps The input ids to press, in order.
 * @property {string} [unit] The first step, if that picks the unit that acts.
 * @property {(string | undefined)[]} fields For each step, the parameter that it sets.
 * @property {string[]} implied The steps that are taken without a press if there is no alternative.
 * @property {Choice[]} choices What is left to choose after the steps.
 */

/**
 * These commands have no button. The player presses the card, offer or node that this field names.
 * @type {Record<string, string>}
 */
const SUBJECT_FIELDS = {
  PLAY_CARD: "cardInstanceId",
  EXECUTE_ACTION: "actionId",
  TAKE_OFFER: "offerId",
  START_ENCOUNTER: "nodeId",
  ENTER_NODE: "nodeId",
};

/** @param {string} inputId */
export function parseInputId(inputId) {
  const colon = inputId.indexOf(":");
  return { kind: inputId.slice(0, colon), id: inputId.slice(colon + 1) };
}

/** @param {Board} board @param {unknown} value */
export function inputIdOf(board, value) {
  return board.entity(value) ? `entity:${value}` : `value:${JSON.stringify(value)}`;
}

/**
 * The actor whose actions need no press to pick it: the seat, or else its first unit that has a turn.
 * @param {Board} board @param {Action[]} actions @returns {string | undefined}
 */
export function leadingActor(board, actions) {
  const actorIds = actions.map(({ payload }) => payload.actorId);
  return actorIds.find((id) => !board.isUnit(id)) ?? actorIds.find((id) => board.takesTurns(id));
}

/** @param {Board} board @param {Action} action @param {string} [leaderId] @returns {PressSequence} */
export function pressSequenceFor(board, { type, payload, choose = [] }, leaderId) {
  const { actorId, costOptionId, targetIds = [], [SUBJECT_FIELDS[type]]: subject, ...parameters } = payload;
  const parameterSteps = Object.entries(parameters).flatMap(([field, value]) =>
    [value].flat().map((one) => ({ field, inputId: inputIdOf(board, one) })),
  );
  const targets = targetIds.map((/** @type {string} */ id) => inputIdOf(board, id));
  // Parameters come before targets, which may depend on them.
  const fieldInputs = [...parameterSteps.map(({ inputId }) => inputId), ...targets];
  const entities = fieldInputs.filter((inputId) => parseInputId(inputId).kind === "entity");
  const values = fieldInputs.filter((inputId) => !entities.includes(inputId));
  const unit =
    type !== "CHOOSE" && actorId !== leaderId && board.isUnit(actorId) ? `entity:${actorId}` : undefined;
  const subjectInput = subject && inputIdOfSubject(board, type, actorId, subject);
  const commandInput = type === "CHOOSE" ? [] : [`command:${type}`];
  const ownSteps = subjectInput
    ? [subjectInput, ...fieldInputs]
    : [...entities.slice(0, 1), ...commandInput, ...entities.slice(1), ...values];
  // Pressing a minion aims its one ability. With no target to press, that would act at once.
  const isOnlyAbility =
    unit && type === "EXECUTE_ACTION" && targets.length > 0 && activeAbilities(board, actorId).length === 1;
  const payment = costOptionId === undefined ? [] : [`pay:${costOptionId}`];
  // The player must press an alternative cost, even if it is the only one that can be paid.
  const options = subjectInput
    ? (board.appearance(parseInputId(subjectInput).id).spec.costOptions ?? [])
    : [];
  const isAlternativeCost = options.some(
    (/** @type {{costOptionId: string}} */ option) => option.costOptionId === costOptionId,
  );

  const hasOneAnswer = (/** @type {Choice} */ choice) =>
    type !== "CHOOSE" &&
    (choice.max === 0 || (choice.field === "targetIds" && choice.min === choice.options.length));
  const answered = choose
    .filter(hasOneAnswer)
    .map((choice) => [choice.field, choice.options.slice(0, choice.max)]);
  const unitStep = unit ? [unit] : [];
  return {
    action: { type, payload: { ...payload, ...Object.fromEntries(answered) } },
    steps: [...unitStep, ...ownSteps, ...payment],
    unit,
    fields: subjectInput
      ? [...unitStep.map(() => undefined), undefined, ...parameterSteps.map(({ field }) => field)]
      : [],
    implied: [...(isOnlyAbility ? [subjectInput] : []), ...values, ...(isAlternativeCost ? [] : payment)],
    choices: choose.filter((choice) => !hasOneAnswer(choice)),
  };
}

/** @param {Board} board @param {string} type @param {string} actorId @param {string} subject */
function inputIdOfSubject(board, type, actorId, subject) {
  if (SUBJECT_FIELDS[type] === "nodeId") return `node:${subject}`;
  if (type !== "EXECUTE_ACTION") return `entity:${subject}`;
  return inputIdOf(board, board.ability(actorId, subject) ?? subject);
}

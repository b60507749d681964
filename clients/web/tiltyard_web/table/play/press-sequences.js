// Turns a legal action into the sequence of presses that makes it. Each thing that can be pressed has an
// input id: "entity:p1@3", "node:gate", "command:END_TURN", "pay:blood" or "value:7".

/** @import {Action, Choice} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/**
 * @typedef {object} PressSequence
 * @property {Action} action Its `choose` lists that have only one answer are filled in.
 * @property {string[]} steps The input ids to press, in order.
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

/** @param {Board} board @param {Action} action @returns {PressSequence} */
export function pressSequenceFor(board, { type, payload, choose = [] }) {
  const { actorId, costOptionId, [SUBJECT_FIELDS[type]]: subject, ...fields } = payload;
  const fieldInputs = Object.values(fields)
    .flat()
    .map((value) => inputIdOf(board, value));
  const entities = fieldInputs.filter((inputId) => parseInputId(inputId).kind === "entity");
  const values = fieldInputs.filter((inputId) => !entities.includes(inputId));
  const subjectInput = subject && inputIdOfSubject(board, type, actorId, subject);
  const commandInput = type === "CHOOSE" ? [] : [`command:${type}`];
  const steps = subjectInput
    ? [subjectInput, ...entities]
    : [...entities.slice(0, 1), ...commandInput, ...entities.slice(1)];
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
  return {
    action: { type, payload: { ...payload, ...Object.fromEntries(answered) } },
    steps: [...steps, ...values, ...payment],
    implied: [...values, ...(isAlternativeCost ? [] : payment)],
    choices: choose.filter((choice) => !hasOneAnswer(choice)),
  };
}

/** @param {Board} board @param {string} type @param {string} actorId @param {string} subject */
function inputIdOfSubject(board, type, actorId, subject) {
  if (SUBJECT_FIELDS[type] === "nodeId") return `node:${subject}`;
  if (type !== "EXECUTE_ACTION") return `entity:${subject}`;
  return inputIdOf(board, board.ability(actorId, subject) ?? subject);
}

// A legal action as the presses that make it. A press is a token: "entity:p1@3", "node:gate", "do:END_TURN",
// "pay:blood" or "value:7".

/** @import {Action, Choice} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/**
 * @typedef {object} Route
 * @property {Action} action Lists that leave nothing to choose are filled in.
 * @property {string[]} steps
 * @property {string[]} implied The steps that need no press when there is no other.
 * @property {Choice[]} lists What is left to choose after the steps.
 */

/** Commands that are made by pressing their subject, with no button. @type {Record<string, string>} */
const SUBJECTS = {
  PLAY_CARD: "cardInstanceId",
  EXECUTE_ACTION: "actionId",
  TAKE_OFFER: "offerId",
  START_ENCOUNTER: "nodeId",
  ENTER_NODE: "nodeId",
};

/** @param {string} token */
export function parse(token) {
  const colon = token.indexOf(":");
  return { kind: token.slice(0, colon), id: token.slice(colon + 1) };
}

/** @param {Board} board @param {unknown} value */
export function tokenOf(board, value) {
  return board.entity(value) ? `entity:${value}` : `value:${JSON.stringify(value)}`;
}

/** @param {Board} board @param {Action} listed @returns {Route} */
export function routeOf(board, { type, payload, choose = [] }) {
  const { actorId, costOptionId, [SUBJECTS[type]]: subject, ...fields } = payload;
  const named = Object.values(fields)
    .flat()
    .map((value) => tokenOf(board, value));
  const entities = named.filter((token) => parse(token).kind === "entity");
  const values = named.filter((token) => !entities.includes(token));
  const first = subject && subjectToken(board, type, actorId, subject);
  const verb = type === "CHOOSE" ? [] : [`do:${type}`];
  const steps = first ? [first, ...entities] : [...entities.slice(0, 1), ...verb, ...entities.slice(1)];
  const payment = costOptionId === undefined ? [] : [`pay:${costOptionId}`];
  // An unusual way to pay is never taken for granted.
  const options = first ? (board.look(parse(first).id).spec.costOptions ?? []) : [];
  const isUnusual = options.some(
    (/** @type {{costOptionId: string}} */ o) => o.costOptionId === costOptionId,
  );

  const isSettled = (/** @type {Choice} */ list) =>
    type !== "CHOOSE" && (list.max === 0 || (list.field === "targetIds" && list.min === list.options.length));
  const settled = choose.filter(isSettled).map((list) => [list.field, list.options.slice(0, list.max)]);
  return {
    action: { type, payload: { ...payload, ...Object.fromEntries(settled) } },
    steps: [...steps, ...values, ...payment],
    implied: [...values, ...(isUnusual ? [] : payment)],
    lists: choose.filter((list) => !isSettled(list)),
  };
}

/** @param {Board} board @param {string} type @param {string} actorId @param {string} subject */
function subjectToken(board, type, actorId, subject) {
  if (SUBJECTS[type] === "nodeId") return `node:${subject}`;
  if (type !== "EXECUTE_ACTION") return `entity:${subject}`;
  return tokenOf(board, board.ability(actorId, subject) ?? subject);
}

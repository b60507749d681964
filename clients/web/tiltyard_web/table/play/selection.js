// Narrows a prompt's legal actions down to one, press by press. It knows no rule: only what was listed.

import { parse, routeOf, tokenOf } from "./routes.js";

/** @import {Action, Choice, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @import {Route} from "./routes.js" */

export const CONFIRM = "do:CONFIRM";

export class Selection {
  /** The steps taken. @type {string[]} */
  path = [];
  /** The options picked for a list, in order. @type {string[]} */
  picks = [];
  /** The lists that are confirmed. @type {Json} */
  #filled = {};
  #board;
  #routes;
  /** Actions whose cards are picked from the hand first and whose button comes last, as when playing a poker hand. */
  #loose;

  /** @param {Board} board @param {Action[]} actions */
  constructor(board, actions) {
    this.#board = board;
    this.#routes = actions.map((action) => routeOf(board, action));
    const starts = new Set(this.#routes.map((route) => route.steps[0]));
    const hand = board.ids(board.zoneKey(board.home, board.cardZones.hand));
    this.#loose = this.#routes.filter(
      ({ steps, lists }) =>
        steps.length === 1 &&
        parse(steps[0]).kind === "do" &&
        lists.length === 1 &&
        this.#options(lists[0]).every((token) => hand.includes(parse(token).id) && !starts.has(token)),
    );
  }

  /** The list that is being filled, if any. */
  get list() {
    return this.#arrived?.lists.find((list) => !(list.field in this.#filled));
  }

  /** What can be pressed now to come nearer to an action. */
  get legal() {
    if (this.#arrived) {
      const { list } = this;
      return new Set(list ? [...this.#pickable(list), ...(this.#fits(list) ? [CONFIRM] : [])] : [CONFIRM]);
    }
    return new Set(
      this.#ahead(this.path).flatMap((route) => {
        if (!this.#loose.includes(route)) return route.steps[this.path.length];
        return [...this.#pickable(route.lists[0]), ...(this.#fits(route.lists[0]) ? route.steps : [])];
      }),
    );
  }

  /** What must be on show: all that is legal or picked, and the buttons that wait for picks. */
  get offered() {
    if (this.list) return [...this.#options(this.list), CONFIRM];
    const loose = this.path.length ? [] : this.#loose;
    return [
      ...new Set([
        ...loose.flatMap((route) => [...route.steps, ...this.#options(route.lists[0])]),
        ...this.legal,
      ]),
    ];
  }

  /**
   * Returns the action once it is whole.
   * @param {string} token
   * @param {boolean} [isCareful] A touch has no hover, so an action of one press asks for confirmation.
   * @returns {Action | undefined}
   */
  press(token, isCareful = false) {
    if (this.picks.includes(token)) this.picks = this.picks.filter((pick) => pick !== token);
    else if (!this.legal.has(token)) this.#changeMind(token);
    else if (token === CONFIRM) return this.#confirm();
    else if (this.list || !this.#ahead([...this.path, token]).length) this.picks.push(token);
    else return this.#step(token, isCareful);
  }

  cancel() {
    [this.path, this.picks, this.#filled] = [[], [], {}];
  }

  /**
   * The whole actions that the selection leads to, by way of `token` if that is a next step.
   * @param {string} [token] @returns {Action[]}
   */
  outlook(token) {
    const further = token ? this.#ahead([...this.path, token]) : [];
    const begun = this.path.length || this.#arrived ? this.#ahead(this.path) : this.#loose.slice(0, 1);
    return (further.length ? further : begun).flatMap(({ action, lists }) => {
      if (!lists.length) return action;
      return lists.length === 1 && this.#fits(lists[0]) ? withFields(action, this.#answer(lists[0])) : [];
    });
  }

  /** The route whose steps are all taken. */
  get #arrived() {
    return this.#ahead(this.path).find((route) => route.steps.length === this.path.length);
  }

  /** @param {string[]} path */
  #ahead(path) {
    return this.#routes.filter((route) => path.every((token, index) => route.steps[index] === token));
  }

  /** @param {Choice} list */
  #options(list) {
    return list.options.map((option) => tokenOf(this.#board, option));
  }

  /** @param {Choice} list */
  #pickable(list) {
    return this.picks.length < list.max
      ? this.#options(list).filter((token) => !this.picks.includes(token))
      : [];
  }

  /** @param {Choice} list */
  #fits(list) {
    const [options, { length }] = [this.#options(list), this.picks];
    return list.min <= length && length <= list.max && this.picks.every((pick) => options.includes(pick));
  }

  /** @param {Choice} list */
  #answer(list) {
    const options = this.#options(list);
    return { [list.field]: this.picks.map((pick) => list.options[options.indexOf(pick)]) };
  }

  /** @param {string} token @param {boolean} isCareful */
  #step(token, isCareful) {
    this.path.push(token);
    while (!this.#arrived) {
      const ahead = this.#ahead(this.path);
      const next = ahead[0].steps[this.path.length];
      if (!ahead.every((route) => route.steps[this.path.length] === next && route.implied.includes(next)))
        return;
      this.path.push(next);
    }
    const { list } = this;
    if (list && !this.#loose.includes(this.#arrived)) {
      this.picks = this.picks.filter((pick) => this.#options(list).includes(pick)).slice(0, list.max);
    } else if (!isCareful || token !== this.path[0] || parse(token).kind === "do") {
      return this.#confirm();
    }
  }

  #confirm() {
    const { list } = this;
    if (list) [this.#filled, this.picks] = [{ ...this.#filled, ...this.#answer(list) }, []];
    return this.#arrived && !this.list ? withFields(this.#arrived.action, this.#filled) : undefined;
  }

  /** A press beside the way never sends anything. @param {string} token */
  #changeMind(token) {
    const { list } = this;
    if (list && this.#options(list).includes(token)) {
      if (list.max === 1) this.picks = [token];
    } else if (this.path.length) {
      const wasSubject = token === this.path[0];
      [this.path, this.#filled] = [[], {}];
      if (!wasSubject && parse(token).kind !== "do" && this.legal.has(token)) this.press(token, true);
    }
  }
}

/** @param {Action} action @param {Json} fields @returns {Action} */
function withFields({ type, payload }, fields) {
  return { type, payload: { ...payload, ...fields } };
}

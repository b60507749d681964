// Narrows a prompt's legal actions down to one, press by press. It uses only that list, and no rule of the
// game.

import { inputIdOf, parseInputId, pressSequenceFor } from "./press-sequences.js";
import { questionBefore } from "./questions.js";

/** @import {Action, Choice, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */

export const CONFIRM = "command:CONFIRM";

export class Selection {
  /** The steps that have been pressed. @type {string[]} */
  pressed = [];
  /** The options picked for a list, in order. @type {string[]} */
  picks = [];
  /** The payload fields of the choices that are confirmed. @type {Json} */
  #confirmed = {};
  #board;
  #actions;
  #sequences;
  /**
   * Actions whose cards are picked from the hand first and whose button comes last, as when playing a poker
   * hand.
   */
  #pickFirst;

  /** @param {Board} board @param {Action[]} actions */
  constructor(board, actions) {
    this.#board = board;
    this.#actions = actions;
    this.#sequences = actions.map((action) => pressSequenceFor(board, action));
    const firstSteps = new Set(this.#sequences.map((sequence) => sequence.steps[0]));
    const hand = board.ids(board.zoneKey(board.viewpointId, board.cardZones.hand));
    this.#pickFirst = this.#sequences.filter(
      ({ steps, choices }) =>
        steps.length === 1 &&
        isCommand(steps[0]) &&
        choices.length === 1 &&
        this.#optionInputs(choices[0]).every(
          (inputId) => hand.includes(parseInputId(inputId).id) && !firstSteps.has(inputId),
        ),
    );
  }

  /** The `choose` list that the player is picking for, if any. */
  get openChoice() {
    return this.#completed?.choices.find((choice) => !(choice.field in this.#confirmed));
  }

  /** What the player must agree to before the chosen action is sent, if anything. */
  get question() {
    const sequence = this.#completed;
    const isChosen = sequence && (!this.openChoice || this.#pickFirst.includes(sequence));
    return isChosen ? questionBefore(this.#board, sequence.action, this.#actions) : undefined;
  }

  /** The input ids that can be pressed now. */
  get legal() {
    if (this.#completed) {
      const choice = this.openChoice;
      return new Set(
        choice ? [...this.#pickable(choice), ...(this.#arePicksValid(choice) ? [CONFIRM] : [])] : [CONFIRM],
      );
    }
    return new Set(
      this.#matching(this.pressed).flatMap((sequence) => {
        if (!this.#pickFirst.includes(sequence)) return sequence.steps[this.pressed.length];
        return [
          ...this.#pickable(sequence.choices[0]),
          ...(this.#arePicksValid(sequence.choices[0]) ? sequence.steps : []),
        ];
      }),
    );
  }

  /** The input ids that must be drawn: the legal ones, the picked ones, and buttons that wait for picks. */
  get requiredInputs() {
    if (this.openChoice) return [...this.#optionInputs(this.openChoice), CONFIRM];
    const pickFirst = this.pressed.length ? [] : this.#pickFirst;
    return [
      ...new Set([
        ...pickFirst.flatMap((sequence) => [...sequence.steps, ...this.#optionInputs(sequence.choices[0])]),
        ...this.legal,
      ]),
    ];
  }

  /**
   * Returns the action once it is complete.
   * @param {string} inputId
   * @param {boolean} [isTap] A touch screen has no hover to show a preview. So there the first tap only
   *   chooses a card, and the second plays it.
   * @returns {Action | undefined}
   */
  press(inputId, isTap = false) {
    if (this.picks.includes(inputId)) this.picks = this.picks.filter((pick) => pick !== inputId);
    else if (isTap && this.#waitsForSecondTap(inputId)) return this.#tapAgain();
    else if (!this.legal.has(inputId)) this.#reselect(inputId);
    else if (inputId === CONFIRM) return this.#confirm();
    else if (this.openChoice || !this.#matching([...this.pressed, inputId]).length) this.picks.push(inputId);
    else return this.#pressStep(inputId, isTap);
  }

  cancel() {
    [this.pressed, this.picks, this.#confirmed] = [[], [], {}];
  }

  /**
   * The complete actions that the selection can lead to. If `inputId` is a possible next step, it is assumed.
   * @param {string} [inputId] @returns {Action[]}
   */
  reachableActions(inputId) {
    const withInput = inputId ? this.#matching([...this.pressed, inputId]) : [];
    const current =
      this.pressed.length || this.#completed ? this.#matching(this.pressed) : this.#pickFirst.slice(0, 1);
    return (withInput.length ? withInput : current).flatMap(({ action, choices }) => {
      if (!choices.length) return action;
      return choices.length === 1 && this.#arePicksValid(choices[0])
        ? withFields(action, this.#pickedField(choices[0]))
        : [];
    });
  }

  /** The sequence whose steps have all been pressed. */
  get #completed() {
    return this.#matching(this.pressed).find((sequence) => sequence.steps.length === this.pressed.length);
  }

  /** @param {string[]} pressed */
  #matching(pressed) {
    return this.#sequences.filter((sequence) =>
      pressed.every((inputId, index) => sequence.steps[index] === inputId),
    );
  }

  /** @param {Choice} choice */
  #optionInputs(choice) {
    return choice.options.map((option) => inputIdOf(this.#board, option));
  }

  /** @param {Choice} choice */
  #pickable(choice) {
    return this.picks.length < choice.max
      ? this.#optionInputs(choice).filter((inputId) => !this.picks.includes(inputId))
      : [];
  }

  /** @param {Choice} choice */
  #arePicksValid(choice) {
    const [options, { length }] = [this.#optionInputs(choice), this.picks];
    return choice.min <= length && length <= choice.max && this.picks.every((pick) => options.includes(pick));
  }

  /** @param {Choice} choice */
  #pickedField(choice) {
    const options = this.#optionInputs(choice);
    return { [choice.field]: this.picks.map((pick) => choice.options[options.indexOf(pick)]) };
  }

  /** @param {string} inputId @param {boolean} needsConfirmation */
  #pressStep(inputId, needsConfirmation) {
    this.pressed.push(inputId);
    while (!this.#completed) {
      const matching = this.#matching(this.pressed);
      const next = matching[0].steps[this.pressed.length];
      if (
        !matching.every(
          (sequence) => sequence.steps[this.pressed.length] === next && sequence.implied.includes(next),
        )
      )
        return;
      this.pressed.push(next);
    }
    const choice = this.openChoice;
    if (choice && !this.#pickFirst.includes(this.#completed)) {
      this.picks = this.picks
        .filter((pick) => this.#optionInputs(choice).includes(pick))
        .slice(0, choice.max);
    } else if (!this.question && (!needsConfirmation || inputId !== this.pressed[0] || isCommand(inputId))) {
      return this.#confirm();
    }
  }

  /** Whether this is the chosen card, and only Confirm or a target is missing. @param {string} inputId */
  #waitsForSecondTap(inputId) {
    if (inputId !== this.pressed[0] || this.pressed.some(isCommand) || this.openChoice) return false;
    return [...this.legal].every(
      (next) => next === CONFIRM || (next !== inputId && parseInputId(next).kind === "entity"),
    );
  }

  /** With several targets, the card stays chosen. */
  #tapAgain() {
    const [next, ...others] = this.legal;
    return others.length ? undefined : this.press(next);
  }

  #confirm() {
    const choice = this.openChoice;
    if (choice) [this.#confirmed, this.picks] = [{ ...this.#confirmed, ...this.#pickedField(choice) }, []];
    return this.#completed && !this.openChoice
      ? withFields(this.#completed.action, this.#confirmed)
      : undefined;
  }

  /**
   * Pressing something that is not legal now changes the selection, and never sends a command.
   * @param {string} inputId
   */
  #reselect(inputId) {
    const choice = this.openChoice;
    if (choice && this.#optionInputs(choice).includes(inputId)) {
      if (choice.max === 1) this.picks = [inputId];
    } else if (this.pressed.length) {
      const wasSubject = inputId === this.pressed[0];
      [this.pressed, this.#confirmed] = [[], {}];
      if (!wasSubject && !isCommand(inputId) && this.legal.has(inputId)) this.press(inputId, true);
    }
  }
}

/** @param {string} inputId */
export function isCommand(inputId) {
  return parseInputId(inputId).kind === "command";
}

/** @param {Action} action @param {Json} fields @returns {Action} */
function withFields({ type, payload }, fields) {
  return { type, payload: { ...payload, ...fields } };
}

// Narrows a prompt's legal actions down to one, press by press. It uses only that list, and no rule of the
// game.

import { inputIdOf, leadingActor, parseInputId, pressSequenceFor } from "./press-sequences.js";
import { questionBefore } from "./questions.js";
import { isPlace } from "./units.js";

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
  #leaderId;
  /**
   * Actions whose cards are picked from the hand first and whose button comes last, as when playing a poker
   * hand.
   */
  #pickFirst;

  /** @param {Board} board @param {Action[]} actions */
  constructor(board, actions) {
    this.#board = board;
    this.#actions = actions;
    this.#leaderId = leadingActor(board, actions);
    this.#sequences = actions.map((action) => pressSequenceFor(board, action, this.#leaderId));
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

  /**
   * Keep the presses of an earlier selection, if it offered the same things to press. Equal actions are not
   * enough: they name an ability by its definition, and its entity gets a new id when it is revealed.
   * @param {Selection} last @returns {boolean} Whether it did.
   */
  continueFrom(last) {
    if (JSON.stringify(this.#sequences) !== JSON.stringify(last.#sequences)) return false;
    [this.pressed, this.picks, this.#confirmed] = [last.pressed, last.picks, last.#confirmed];
    return true;
  }

  /** The actor whose action is being chosen. */
  get actorId() {
    return this.#unit ? parseInputId(this.#unit).id : this.#leaderId;
  }

  /** The card, ability or other input that has been chosen to be used. @returns {string | undefined} */
  get subject() {
    return this.pressed[this.#unit ? 1 : 0];
  }

  /** What the player pressed to begin aiming: the subject, or the unit whose only ability that is. */
  get source() {
    const { subject = "" } = this;
    return this.#matching(this.pressed)[0]?.implied.includes(subject) ? this.#unit : this.subject;
  }

  /** The parameter that the next press sets, if any. */
  get nextField() {
    return this.#completed ? undefined : this.#matching(this.pressed)[0]?.fields[this.pressed.length];
  }

  get isChoosingPlace() {
    const { nextField, subject = "" } = this;
    return Boolean(nextField && isPlace(this.#board.appearance(parseInputId(subject).id).spec, nextField));
  }

  /** Whether a unit that must be pressed to act has anything to do. @param {string} unitId */
  canActWith(unitId) {
    return this.#sequences.some(({ unit }) => unit === `entity:${unitId}`);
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

  /**
   * Chooses what the player has begun to drag, and never completes an action. It returns false for what cannot
   * be dragged, such as a target.
   * @param {string} inputId
   */
  pickUp(inputId) {
    if (inputId === this.source) return true;
    const isTarget = this.subject && this.legal.has(inputId);
    const start = this.#startFor(inputId);
    if (isTarget || !start) return false;
    this.cancel();
    this.pressed = start;
    this.press(inputId, true);
    return true;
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

  /** The step that has picked a unit, if one has. */
  get #unit() {
    return this.pressed.length ? this.#matching(this.pressed)[0].unit : undefined;
  }

  /** The presses to keep, if this input can begin another action. @param {string} inputId */
  #startFor(inputId) {
    const starts = this.#unit ? [[this.#unit], []] : [[]];
    return starts.find((start) => this.#matching([...start, inputId]).length);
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
    } else if (!this.question && (!needsConfirmation || inputId !== this.subject || isCommand(inputId))) {
      return this.#confirm();
    }
  }

  /** Whether this is the chosen card, and only Confirm or a target is missing. @param {string} inputId */
  #waitsForSecondTap(inputId) {
    if (inputId !== this.subject || this.pressed.some(isCommand) || this.openChoice) return false;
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
      const wasChosen = inputId === this.subject || inputId === this.#unit;
      [this.pressed, this.#confirmed] = [this.#startFor(inputId) ?? [], {}];
      if (!wasChosen && !isCommand(inputId) && this.legal.has(inputId)) this.press(inputId, true);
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

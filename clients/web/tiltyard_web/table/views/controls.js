// The bar that says what the game waits for, with the buttons of the moment, and the picker for options that
// are nowhere on the table.

import { h } from "../dom.js";
import { humanise } from "../format.js";
import { parseInputId } from "../play/press-sequences.js";
import { CONFIRM, isCommand } from "../play/selection.js";
import { t, tFor } from "../words.js";
import { card } from "./card.js";
import { isOpeningChoice } from "./hand-area.js";
import { anotherGameButton } from "./outcome.js";
import { amountBadges } from "./pools.js";
import { statusText } from "./status-text.js";
import { tooltipFor } from "./tooltips.js";
import { forecastBadge, forecastProps } from "./turn-forecast.js";
import { placeName } from "./unit-field.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/**
 * Call it after the other views, because it draws the inputs that they have not.
 * @param {RenderContext} context
 */
export function controls(context) {
  const { screen, selection, playback, board } = context;
  const undrawnInputs = context.undrawnInputs();
  const cards = undrawnInputs.filter((inputId) => parseInputId(inputId).kind === "entity");
  const buttons = undrawnInputs
    .filter((inputId) => !cards.includes(inputId))
    .map((inputId) => button(context, inputId));
  const text = selection?.question?.text ?? (statusText(context) || idleText(context));
  const isPickerClosed = cards.length > 0 && screen.isPickerClosed;
  const canCancel = selection && selection.pressed.length + selection.picks.length > 0;
  const isPlayedByAi =
    board.entity(board.seatId)?.controller === "AI" && !board.run.outcome && !screen.timeline.board;
  const hasFallen =
    board.entity(board.seatId)?.alive === false &&
    !screen.connection.head.runOutcome &&
    !screen.timeline.board;
  // A rematch with people has to wait for the end.
  const anotherGame = hasFallen && screen.rematch.isAlone && anotherGameButton(context);
  return {
    picker:
      cards.length > 0 &&
      !isPickerClosed &&
      h(
        "section.picker",
        // Without an open choice, things on the table can be pressed too, so the picker must not cover them.
        { class: { inline: !selection?.openChoice, opening: isOpeningChoice(context) } },
        h("h2", null, text),
        h(
          "div.card-grid",
          null,
          cards.map((inputId) => card(context, parseInputId(inputId).id)),
        ),
      ),
    bar: h(
      "div.controls",
      { class: { prompted: selection } },
      h("p.status", { role: "status" }, text),
      h(
        "div.buttons",
        null,
        playback.isPlaying && skipButton(context),
        !hasFallen && passToggles(context),
        isPlayedByAi &&
          h(
            "button.button.primary",
            { onclick: () => screen.send("RESUME_CONTROL") },
            t("controls.takeBack"),
          ),
        hasFallen && [anotherGame, h("a.button", { href: "#" }, t("button.toLobby"))],
        cards.length > 0 && selection?.openChoice && !canCancel && pickerToggle(context),
        canCancel &&
          h(
            "button.button.quiet.cancel",
            { onclick: () => screen.back() },
            t("button.cancel"),
            h("kbd", null, "Esc"),
          ),
        buttons,
        // End turn appears in this place, so a late click on Skip must not land there.
        playback.isPlaying && h("span.button.primary.placeholder"),
      ),
    ),
  };
}

/** For when the game itself waits for nobody else. @param {RenderContext} context */
function idleText({ screen }) {
  if (!screen.isOnline) return t("controls.connecting");
  return screen.isSending ? t("controls.sending") : "";
}

/** @param {RenderContext} context */
function skipButton({ playback }) {
  return h(
    "button.button.quiet.skip",
    { "aria-keyshortcuts": "S", onclick: () => playback.skip() },
    t("controls.skip"),
    h("kbd", null, "S"),
  );
}

/** The game waits for this choice, so its picker can be closed but not cancelled. @param {RenderContext} context */
function pickerToggle({ screen }) {
  const { isPickerClosed } = screen;
  return h(
    "button.button",
    { class: { primary: isPickerClosed }, onclick: () => screen.show({ isPickerClosed: !isPickerClosed }) },
    isPickerClosed ? t("controls.backToChoice") : t("controls.seeTable"),
    h("kbd", { "aria-hidden": "true" }, "Esc"),
  );
}

/**
 * The button for an input that is not a card or an actor.
 * @param {RenderContext} context @param {string} inputId
 */
export function button(context, inputId) {
  const { board, selection } = context;
  const { kind, id } = parseInputId(inputId);
  const props = {
    ...context.inputProps(inputId),
    key: inputId,
    "data-command": isCommand(inputId),
    disabled: !context.legal.has(inputId) && !selection?.picks.includes(inputId),
  };
  /** @param {string} variant @param {Child} label @param {string} [shortcut] @param {Json} [more] */
  const makeButton = (variant, label, shortcut, more) =>
    h(
      `button.button.${variant}`,
      { ...props, "aria-keyshortcuts": shortcut, ...more },
      label,
      shortcut && h("kbd", { "aria-hidden": "true" }, shortcut),
    );
  if (kind === "pay") return makeButton("primary", [t("button.pay"), costLabel(context, id)]);
  if (kind === "value") return makeButton("option", valueLabel(context, JSON.parse(id)));
  if (kind === "node") return makeButton("primary", board.nodeAppearance(id).name);
  if (inputId === CONFIRM) {
    const choosesNone = selection?.openChoice?.min === 0 && !selection.picks.length;
    return makeButton(
      "primary",
      selection?.question?.answer ?? (choosesNone ? t("controls.chooseNone") : t("button.confirm")),
      "C",
    );
  }
  // The commands that pass share one key.
  const passLabel = tFor("pass", id);
  // Passing a whole round is seldom what a player wants, so its button does not stand out.
  if (id === "END_TURN" && board.isCommitting) return makeButton("plain", t("commit.pass"), "E");
  if (id === "END_TURN")
    return makeButton("primary", [passLabel, forecastBadge(board)], "E", forecastProps(board));
  if (passLabel) return makeButton("primary", passLabel, "E");
  const appearance = board.catalogue.appearance("action", id);
  const shortcut = board.catalogue.presentation.keys?.[id];
  return makeButton("tinted", appearance.name, shortcut && String(shortcut).toUpperCase(), {
    style: { "--tint": appearance.color },
    tooltip: () => tooltipFor(appearance),
  });
}

/** @param {RenderContext} context @param {any} value */
function valueLabel({ board, selection }, value) {
  if (selection?.isChoosingPlace) return placeName(board, value);
  return (
    board.catalogue.presentation.words?.[selection?.nextField ?? ""]?.[value] ?? board.formatValue(value)
  );
}

/** @param {RenderContext} context @param {string} optionId */
function costLabel(context, optionId) {
  const cost = context.hints?.evaluation(parseInputId(context.selection?.subject ?? "").id)?.costs[optionId];
  return cost ? amountBadges(context, cost) : ` ${humanise(optionId).toLowerCase()}`;
}

/** @param {RenderContext} context */
function passToggles({ board, screen }) {
  if (!board.mode.priority || !board.seatId || !board.inBattle || screen.timeline.board) return undefined;
  /** @param {"whenNoResponse" | "untilEndOfTurn"} name @param {string} label @param {string} note */
  const toggle = (name, label, note) => {
    const isOn = Boolean(screen.connection.passSettings[name]);
    return h(
      "button.toggle",
      {
        key: name,
        role: "switch",
        "aria-checked": String(isOn),
        tooltip: () => h("p", null, note),
        onclick: () => screen.setPassing({ [name]: !isOn }),
      },
      label,
    );
  };
  return [
    toggle("whenNoResponse", t("controls.autoPass"), t("controls.autoPassNote")),
    toggle("untilEndOfTurn", t("controls.passTurn"), t("controls.passTurnNote")),
  ];
}

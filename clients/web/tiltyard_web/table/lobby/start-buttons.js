// The controls that start one game: its options, its deck and its buttons.

import { deckPicker } from "../decks/deck-picker.js";
import { h } from "../dom.js";
import { humanise } from "../format.js";
import { t } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {Lobby} from "./lobby.js" */
/** @import {PlayableGame} from "./playable-games.js" */

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {Json[]} options */
export function optionPickers(lobby, catalogue, options) {
  const pickers = options.map((option) => optionPicker(lobby, catalogue, option));
  return lobby.canCreateGames && pickers.length > 0 && h("div.options", null, pickers);
}

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {PlayableGame} game */
export function gameDeckPicker(lobby, catalogue, game) {
  const decks = lobby.decksOf(catalogue, game);
  return decks && deckPicker(decks, () => lobby.draw());
}

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {PlayableGame} game */
export function startButtons(lobby, catalogue, game) {
  if (!lobby.canCreateGames) return undefined;
  const { name } = game.appearance;
  /** @param {string} label @param {string} note @param {() => unknown} onclick */
  const peopleButton = (label, note, onclick) =>
    h(
      "button.button",
      {
        onclick,
        "aria-label": t("format.labelled", { label: label, text: name }),
        tooltip: () => h("p", null, note),
      },
      label,
    );
  const isMultiplayer = game.seats.length > 1;
  const playLabel = isMultiplayer
    ? t("start.playAi")
    : game.seats.length
      ? t("start.play")
      : t("start.watch");
  const isOpenToStrangers = !game.isSandbox && game.kind === "encounter";
  return h(
    "div.start-buttons",
    null,
    isMultiplayer &&
      h(
        "div.with-people",
        null,
        peopleButton(t("start.invite"), t("start.inviteNote"), () => lobby.start(catalogue, game, "friends")),
        game.isSandbox &&
          peopleButton(t("start.playtest"), t("start.playtestNote"), () =>
            lobby.start(catalogue, game, "self"),
          ),
        isOpenToStrangers && [
          peopleButton(t("start.quickMatch"), t("start.quickMatchNote"), () =>
            lobby.findMatch(catalogue, game),
          ),
          peopleButton(t("start.openTable"), t("start.openTableNote"), () =>
            lobby.start(catalogue, game, "anyone"),
          ),
        ],
      ),
    h(
      "button.button.start",
      {
        [`data-${game.kind}`]: game.id,
        "aria-label": t("format.labelled", { label: playLabel, text: name }),
        onclick: () => lobby.start(catalogue, game, "bots"),
      },
      playLabel,
    ),
  );
}

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {Json} option */
function optionPicker(lobby, catalogue, { optionId, displayName, values, definitionOf }) {
  const key = `${catalogue.pack.packId}/${optionId}`;
  const describe = (/** @type {string} */ value) =>
    catalogue.appearance(definitionOf ? "actor" : catalogue.kindOf(value), value);
  const picked = lobby.picked.get(key) ?? values[0];
  const onchange = (/** @type {Event} */ event) => {
    lobby.picked.set(key, /** @type {HTMLSelectElement} */ (event.target).value);
    lobby.draw();
  };
  const choices = values.map((/** @type {string} */ value) =>
    h("option", { value, selected: value === picked }, describe(value).name),
  );
  const { description } = describe(picked);
  return h(
    "label.field",
    { tooltip: () => description && h("p", null, description) },
    displayName || humanise(optionId),
    h("select", { onchange }, choices),
  );
}

// One pack in the lobby, with the buttons that start each of its games.

import { deckPicker } from "../decks/deck-picker.js";
import { h } from "../dom.js";
import { humanise } from "../format.js";
import { backdrop } from "../views/backdrop.js";
import { playableGames } from "./playable-games.js";
import { startGame } from "./start-game.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {Lobby} from "./lobby.js" */
/** @import {PlayableGame} from "./playable-games.js" */
/** @import {OtherSeats} from "./start-game.js" */

/** @param {Lobby} lobby @param {Catalogue} catalogue */
export function packCard(lobby, catalogue) {
  const { name, description, icon, color } = catalogue.packAppearance;
  const [first, ...others] = playableGames(catalogue);
  const pickerFor = (/** @type {PlayableGame} */ game) => {
    const decks = lobby.decksOf(catalogue, game);
    return decks && deckPicker(decks, () => lobby.draw());
  };
  return h(
    "article.pack-card",
    { key: catalogue.pack.packId, style: { "--tint": color } },
    h(
      "div.cover",
      null,
      backdrop(catalogue.presentation.backdrop),
      h("span.large-icon", null, icon),
      h("h2", null, name),
    ),
    h("p.description", null, description),
    first &&
      h(
        "div.main-game",
        null,
        first.options.length > 0 &&
          h(
            "div.options",
            null,
            first.options.map((option) => optionPicker(lobby, catalogue, option)),
          ),
        pickerFor(first),
        startButtons(lobby, catalogue, first, true),
      ),
    others.length > 0 &&
      h(
        "ul.other-games",
        null,
        others.map((game) =>
          h(
            "li",
            { tooltip: () => game.appearance.description && h("p", null, game.appearance.description) },
            h("span.icon", null, game.appearance.icon),
            h("b", null, game.appearance.name),
            startButtons(lobby, catalogue, game, false),
            pickerFor(game),
          ),
        ),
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
    "label",
    { tooltip: () => description && h("p", null, description) },
    displayName || humanise(optionId),
    h("select", { onchange }, choices),
  );
}

/**
 * @param {Lobby} lobby @param {Catalogue} catalogue @param {PlayableGame} game @param {boolean} isMainGame
 */
function startButtons(lobby, catalogue, game, isMainGame) {
  const loadout = () => lobby.decksOf(catalogue, game)?.chosen.request;
  const startWith = (/** @type {OtherSeats} */ otherSeats) => () =>
    lobby.runOnce(() => startGame(lobby.api, game, lobby.optionsOf(catalogue, game), otherSeats, loadout()));
  /** @param {string} icon @param {string} label @param {string} note @param {() => void} onclick */
  const extraButton = (icon, label, note, onclick) =>
    h(
      "button.button",
      {
        onclick,
        "aria-label": `${label}: ${game.appearance.name}`,
        tooltip: () => [h("h4", null, label), h("p", null, note)],
      },
      isMainGame ? label : icon,
    );
  const isMultiplayer = game.seats.length > 1;
  const playLabel = game.seats.length ? "Play" : "Watch";
  return h(
    "div.start-buttons",
    null,
    h(
      "button.button.start",
      {
        [`data-${game.kind}`]: game.id,
        class: { primary: isMainGame },
        "aria-label": `${playLabel} ${game.appearance.name}`,
        onclick: startWith("bots"),
      },
      isMainGame && isMultiplayer ? "Play the AI" : playLabel,
    ),
    isMultiplayer && extraButton("✉️", "Invite", "Get a link for each other seat.", startWith("friends")),
    isMultiplayer &&
      !game.isSandbox &&
      game.kind === "encounter" && [
        extraButton("⚡", "Quick match", "Play whoever else is waiting.", () =>
          lobby.findMatch(game, loadout()),
        ),
        extraButton(
          "📯",
          "Open table",
          "List it in the lobby, where anyone can join or watch.",
          startWith("anyone"),
        ),
      ],
  );
}

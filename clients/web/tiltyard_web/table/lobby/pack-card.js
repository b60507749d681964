// One pack in the lobby: a card that starts its main game, and further down a section with its other games.

import { h, queryAll } from "../dom.js";
import { backdrop } from "../views/backdrop.js";
import { t } from "../words.js";
import { playableGames } from "./playable-games.js";
import { gameDeckPicker, optionPickers, startButtons } from "./start-buttons.js";

/** @import {Catalogue} from "../catalogue.js" */
/** @import {Lobby} from "./lobby.js" */
/** @import {PlayableGame} from "./playable-games.js" */

/** @param {Lobby} lobby @param {Catalogue} catalogue */
export function packCard(lobby, catalogue) {
  const { name, description, icon, color } = catalogue.packAppearance;
  const [first, ...others] = playableGames(catalogue);
  const goToOthers = () => {
    const section = queryAll(".more-games").find((one) => one.dataset.pack === catalogue.pack.packId);
    section?.focus({ preventScroll: true });
    section?.scrollIntoView();
  };
  return h(
    "article.pack-card",
    { key: catalogue.pack.packId, style: { "--tint": color } },
    h(
      "div.cover",
      null,
      backdrop(catalogue.presentation.backdrop, catalogue.packAppearance.imageUrl),
      h("span.large-icon", { "aria-hidden": "true" }, icon),
      h("h2", null, name),
    ),
    h(
      "p.description",
      null,
      description,
      " ",
      others.length > 0 &&
        h("button.link", { onclick: goToOthers }, t("lobby.moreGames", { count: others.length })),
    ),
    first &&
      h(
        "div.main-game",
        null,
        optionPickers(lobby, catalogue, first.options),
        gameDeckPicker(lobby, catalogue, first),
        startButtons(lobby, catalogue, first),
      ),
  );
}

/** @param {Lobby} lobby @param {Catalogue} catalogue */
export function moreGames(lobby, catalogue) {
  const { name, icon, color } = catalogue.packAppearance;
  const games = playableGames(catalogue).slice(1);
  if (!games.length) return undefined;
  const options = new Map(games.flatMap((game) => game.options).map((option) => [option.optionId, option]));
  // The games for two come first, then those for more players, then the solo ones.
  const rank = (/** @type {PlayableGame} */ { seats }) =>
    seats.length > 1 ? seats.length : Number.MAX_SAFE_INTEGER;
  const tiles = games.toSorted((a, b) => rank(a) - rank(b)).map((game) => gameTile(lobby, catalogue, game));
  return h(
    "section.more-games",
    {
      key: catalogue.pack.packId,
      "data-pack": catalogue.pack.packId,
      tabindex: -1,
      style: { "--tint": color },
    },
    h(
      "header",
      null,
      h("span.icon", { "aria-hidden": "true" }, icon),
      h("h2", null, t("lobby.moreOf", { name })),
      optionPickers(lobby, catalogue, [...options.values()]),
    ),
    h("ul.game-tiles", null, tiles),
  );
}

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {PlayableGame} game */
function gameTile(lobby, catalogue, game) {
  const { name, description, icon } = game.appearance;
  return h(
    "li.game-tile",
    { key: `${game.kind} ${game.id}` },
    h("span.icon", { "aria-hidden": "true" }, icon),
    h("div.about", null, h("h3", null, name), h("p", null, description)),
    gameDeckPicker(lobby, catalogue, game),
    startButtons(lobby, catalogue, game),
  );
}

// The lobby's page: a first game or the visitor's own, a card for each pack, and the packs' other games.

import { h } from "../dom.js";
import { languageField } from "../language-choice.js";
import { openGame } from "../links.js";
import { nameField } from "../profile.js";
import { backdrop } from "../views/backdrop.js";
import { t } from "../words.js";
import { ownGamesList, publicGamesList, savesList } from "./lists.js";
import { loadSave } from "./load-save.js";
import { moreGames, packCard } from "./pack-card.js";
import { playableGames } from "./playable-games.js";

/** @import {Lobby} from "./lobby.js" */

/** @param {Lobby} lobby */
export function lobbyPage(lobby) {
  const ownGames = ownGamesList(lobby);
  const lists = [publicGamesList(lobby), savesList(lobby)].filter(Boolean);
  const otherLists = lists.length > 0 && h("div.other-lists", null, lists);
  return h(
    "main.lobby",
    { "aria-busy": String(lobby.isBusy) },
    h(
      "header.lobby-header",
      null,
      backdrop("lists"),
      h("div.brand", null, h("img", { src: "web/crest.svg", alt: "" }), h("h1", null, "Tiltyard")),
      h(
        "div.visitor",
        null,
        nameField(),
        lobby.canCreateGames && fileButton(lobby),
        languageField(lobby.packLanguages),
      ),
      !ownGames && firstGame(lobby),
    ),
    !lobby.canCreateGames && h("p.lobby-note", null, t("lobby.needsKey")),
    !lobby.catalogues.length && h("p.lobby-note", null, t("lobby.noGames")),
    (ownGames || otherLists) && h("div.lobby-lists", null, ownGames, otherLists),
    h(
      "div.pack-cards",
      null,
      lobby.catalogues.map((catalogue) => packCard(lobby, catalogue)),
    ),
    lobby.catalogues.map((catalogue) => moreGames(lobby, catalogue)),
    statusBar(lobby),
  );
}

/** For a newcomer: the first game of the first pack that has one to play. @param {Lobby} lobby */
function firstGame(lobby) {
  const catalogue = lobby.catalogues.find((one) => playableGames(one)[0]?.seats.length);
  if (!catalogue || !lobby.canCreateGames) return undefined;
  const [game] = playableGames(catalogue);
  return h(
    "div.first-game",
    null,
    h("p", null, t("lobby.welcome")),
    h(
      "button.button.primary",
      { onclick: () => lobby.start(catalogue, game, "bots") },
      h("span.icon", { "aria-hidden": "true" }, catalogue.packAppearance.icon),
      t("lobby.startWith", { name: catalogue.packAppearance.name }),
    ),
  );
}

/** @param {Lobby} lobby */
function fileButton(lobby) {
  const onchange = (/** @type {Event} */ event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const [file] = input.files ?? [];
    input.value = "";
    if (file) lobby.runOnce(async () => openGame(loadSave(lobby.api, await file.text())));
  };
  return h(
    "label.link",
    null,
    t("lobby.loadFile"),
    h("input.visually-hidden", { type: "file", accept: ".json", onchange }),
  );
}

/** @param {Lobby} lobby */
function statusBar(lobby) {
  const { matchSearch, isOnline } = lobby;
  if (isOnline && !matchSearch) return undefined;
  const text =
    isOnline && matchSearch
      ? t("lobby.searching", {
          count: matchSearch.game.seats.length - 1,
          name: matchSearch.game.appearance.name,
        })
      : t("lobby.offline");
  return h(
    "div.lobby-status",
    { role: "status", class: { offline: !isOnline } },
    h("span.spinner"),
    h("p", null, text),
    matchSearch && [
      h(
        "button.button",
        { onclick: () => lobby.start(matchSearch.catalogue, matchSearch.game, "bots") },
        t("lobby.playAiInstead"),
      ),
      h("button.button", { onclick: () => matchSearch.controller.abort() }, t("lobby.stopSearch")),
    ],
  );
}

// The lobby's state: the server's packs and public combats, the visitor's games, and what the visitor has chosen.

import { Refusal } from "../../tiltyard.mjs";
import { loadCatalogue } from "../catalogue.js";
import { Decks } from "../decks/decks.js";
import { errorMessage } from "../errors.js";
import { openGame } from "../links.js";
import { notify, tryOrNotify } from "../notices.js";
import { drawScreen } from "../screen.js";
import { OwnGames } from "./own-games.js";
import { lobbyPage } from "./page.js";
import { quickMatch, startGame } from "./start-game.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {PlayableGame} from "./playable-games.js" */
/** @import {OtherSeats} from "./start-game.js" */

const REFRESH_MS = 4000;

export class Lobby {
  /** @type {Catalogue[]} */
  catalogues = [];
  /** @type {Json[]} */
  combats = [];
  /** The values picked for modes' options, by pack and option. @type {Map<string, string>} */
  picked = new Map();
  /** @type {{catalogue: Catalogue, game: PlayableGame, controller: AbortController} | undefined} */
  matchSearch;
  /** @type {string[]} */
  packLanguages = [];
  /** It is false on a server with a creator key. */
  canCreateGames = true;
  isOnline = true;
  isBusy = false;

  /** By mode and options. @type {Map<string, Decks>} */
  #decks = new Map();
  #isOpen = true;

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
    this.ownGames = new OwnGames(api);
  }

  async open() {
    const [{ packs }] = await Promise.all([this.api.request("GET", "/content"), this.#readListing()]);
    /** @type {Catalogue[]} */
    const catalogues = await Promise.all(
      packs.map((/** @type {Json} */ pack) => loadCatalogue(this.api, pack.revision)),
    );
    this.packLanguages = packs.flatMap((/** @type {Json} */ pack) => pack.languages);
    const orderOf = (/** @type {Catalogue} */ one) => one.presentation.order ?? Number.MAX_SAFE_INTEGER;
    this.catalogues = catalogues.sort((a, b) => orderOf(a) - orderOf(b));
    this.draw();
    while (this.#isOpen) {
      if (!document.hidden) await this.ownGames.refresh();
      this.draw();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      if (this.#isOpen && !document.hidden) await this.#readListing();
    }
  }

  close() {
    this.#isOpen = false;
    this.matchSearch?.controller.abort();
  }

  draw() {
    if (this.#isOpen) drawScreen(lobbyPage(this));
  }

  /**
   * Does nothing while earlier work is running, so a double click starts one game.
   * @param {() => unknown} work
   */
  async runOnce(work) {
    if (this.isBusy) return;
    this.isBusy = true;
    this.draw();
    await tryOrNotify(work);
    this.isBusy = false;
    this.draw();
  }

  /** The values picked for a game's options. @param {Catalogue} catalogue @param {PlayableGame} game */
  optionsOf(catalogue, game) {
    return Object.fromEntries(
      game.options.map(({ optionId, values }) => {
        const picked = this.picked.get(`${catalogue.pack.packId}/${optionId}`);
        return [optionId, values.includes(picked) ? picked : values[0]];
      }),
    );
  }

  /**
   * The decks for a game, if its players bring any.
   * @param {Catalogue} catalogue @param {PlayableGame} game
   */
  decksOf(catalogue, game) {
    if (!game.mode.loadout || !game.seats.length) return undefined;
    const options = this.optionsOf(catalogue, game);
    const key = JSON.stringify([game.mode.modeId, options]);
    if (!this.#decks.has(key)) {
      const decks = new Decks(this.api, catalogue, game.mode.modeId, options);
      this.#decks.set(key, decks);
      // Without this answer, the list only has some presets too many.
      decks.loadAllowed().then(
        () => this.draw(),
        () => {},
      );
    }
    return this.#decks.get(key);
  }

  /** @param {Catalogue} catalogue @param {PlayableGame} game @param {OtherSeats} otherSeats */
  start(catalogue, game, otherSeats) {
    const [options, loadout] = [
      this.optionsOf(catalogue, game),
      this.decksOf(catalogue, game)?.chosen.request,
    ];
    this.matchSearch?.controller.abort();
    return this.runOnce(() => openGame(startGame(this.api, game, options, otherSeats, loadout)));
  }

  /** @param {Catalogue} catalogue @param {PlayableGame} game */
  async findMatch(catalogue, game) {
    this.matchSearch?.controller.abort();
    const matchSearch = { catalogue, game, controller: new AbortController() };
    this.matchSearch = matchSearch;
    this.draw();
    const loadout = this.decksOf(catalogue, game)?.chosen.request;
    const { signal } = matchSearch.controller;
    await openGame(quickMatch(this.api, game.id, signal, loadout)).catch(
      (error) => signal.aborted || notify(errorMessage(error), "error"),
    );
    if (this.matchSearch === matchSearch) this.matchSearch = undefined;
    this.draw();
  }

  async #readListing() {
    try {
      const { combats, creatingNeedsKey } = await this.api.lobby();
      [this.combats, this.canCreateGames, this.isOnline] = [combats, !creatingNeedsKey, true];
    } catch (error) {
      [this.combats, this.isOnline] = [[], error instanceof Refusal];
    }
  }
}

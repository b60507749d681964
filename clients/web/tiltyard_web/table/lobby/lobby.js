// The lobby's state: the server's packs and public combats, and what the visitor has chosen.

import { loadCatalogue } from "../catalogue.js";
import { Decks } from "../decks/decks.js";
import { byId, render } from "../dom.js";
import { tryOrNotify } from "../notices.js";
import { lobbyPage } from "./page.js";
import { quickMatch } from "./start-game.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {PlayableGame} from "./playable-games.js" */

const REFRESH_MS = 4000;

export class Lobby {
  /** @type {Catalogue[]} */
  catalogues = [];
  /** @type {Json[]} */
  combats = [];
  /** The values picked for modes' options, by pack and option. @type {Map<string, string>} */
  picked = new Map();
  /** @type {{game: PlayableGame, controller: AbortController} | undefined} */
  matchSearch;

  /** By mode and options. @type {Map<string, Decks>} */
  #decks = new Map();
  #isBusy = false;
  #isOpen = true;

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
  }

  async open() {
    document.title = "Tiltyard";
    const { packs } = await this.api.request("GET", "/content");
    /** @type {Catalogue[]} */
    const catalogues = await Promise.all(
      packs.map((/** @type {Json} */ pack) => loadCatalogue(this.api, pack.revision)),
    );
    this.catalogues = catalogues.sort((a, b) => (a.presentation.order ?? 0) - (b.presentation.order ?? 0));
    this.draw();
    while (this.#isOpen) {
      if (!document.hidden) await this.#refresh();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
  }

  close() {
    this.#isOpen = false;
    this.matchSearch?.controller.abort();
  }

  draw() {
    if (this.#isOpen) render(byId("app"), lobbyPage(this));
  }

  /**
   * Does nothing while earlier work is running, so a double click starts one game.
   * @param {() => unknown} work
   */
  async runOnce(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await tryOrNotify(work);
    this.#isBusy = false;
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

  /** @param {PlayableGame} game @param {Json} [loadout] */
  async findMatch(game, loadout) {
    this.matchSearch?.controller.abort();
    const matchSearch = { game, controller: new AbortController() };
    this.matchSearch = matchSearch;
    this.draw();
    await tryOrNotify(() => quickMatch(this.api, game.id, matchSearch.controller.signal, loadout));
    if (this.matchSearch === matchSearch) this.matchSearch = undefined;
    this.draw();
  }

  async #refresh() {
    // While the server cannot be reached, the list of public games is empty.
    const listing = await this.api.lobby().catch(() => ({ combats: [] }));
    this.combats = listing.combats;
    this.draw();
  }
}

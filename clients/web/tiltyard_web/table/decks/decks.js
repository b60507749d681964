// The decks from which a player chooses for one mode: the pack's presets, and those kept in this browser.

import { appearanceOf } from "../catalogue.js";
import { storedDecks, storedSettings } from "../storage.js";
import { t } from "../words.js";
import { loadoutOf } from "./loadout.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {Loadout} from "./loadout.js" */
/**
 * @typedef {object} Deck
 * @property {string} key
 * @property {string} name
 * @property {Loadout} loadout
 * @property {Json} request What a request sends as its `loadout`.
 * @property {string} [description]
 * @property {boolean} [isOwn]
 */

/** For a mode with no default preset: the seat as the pack defines it. @returns {Deck} */
const standardDeck = () => ({ key: "", name: t("decks.standard"), loadout: {}, request: {} });

export class Decks {
  /** The presets that the server calls legal, once it has been asked. @type {string[] | undefined} */
  #presetIds;
  /** It is read once, so that a choice in another tab does not change what this one edits or plays. */
  #chosenKey;

  /**
   * @param {Api} api
   * @param {Catalogue} catalogue @param {string} modeId @param {Record<string, string>} options
   */
  constructor(api, catalogue, modeId, options) {
    this.api = api;
    this.catalogue = catalogue;
    this.modeId = modeId;
    this.options = options;
    this.#chosenKey = storedSettings.get(`deck/${modeId}`);
  }

  /** Ask what the mode allows a player of this hero. @param {string} [heroId] @returns {Promise<Json>} */
  async loadAllowed(heroId) {
    const { modeId, options } = this;
    const allowed = await this.api.request("POST", "/content/loadouts/allowed", { modeId, heroId, options });
    this.#presetIds = allowed.presetIds;
    return allowed;
  }

  /** @returns {string | undefined} */
  get defaultPresetId() {
    return this.catalogue.spec("mode", this.modeId)?.loadout?.defaultPresetId;
  }

  /** Whether a player brings only a team, which is then not called a deck. */
  get areTeams() {
    const { team, deck } = this.catalogue.spec("mode", this.modeId)?.loadout ?? {};
    return Boolean(team && !deck);
  }

  /** The default comes first. @returns {Deck[]} */
  get presets() {
    /** @type {Deck[]} */
    const presets = (this.catalogue.pack.loadouts ?? [])
      .filter(
        (/** @type {Json} */ { presetId, modeId = this.modeId }) =>
          this.#presetIds?.includes(presetId) ?? modeId === this.modeId,
      )
      .map((/** @type {Json} */ preset) => {
        const { presetId } = preset;
        const { name, description } = appearanceOf(preset, presetId);
        return {
          key: `preset ${presetId}`,
          name,
          description,
          loadout: loadoutOf(preset),
          request: { presetId },
        };
      });
    const first = presets.find((deck) => deck.request.presetId === this.defaultPresetId) ?? standardDeck();
    return [first, ...presets.filter((deck) => deck !== first)];
  }

  /** @returns {Deck[]} */
  get own() {
    return storedDecks
      .list()
      .filter(({ item }) => item.modeId === this.modeId)
      .map(({ item: { name, loadout } }) => ({
        key: ownKey(name),
        name,
        loadout,
        request: loadout,
        isOwn: true,
      }))
      .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  }

  /** The deck that goes with the player's next game. */
  get chosen() {
    const { presets } = this;
    return [...presets, ...this.own].find((deck) => deck.key === this.#chosenKey) ?? presets[0];
  }

  /** @param {string} key */
  choose(key) {
    storedSettings.put(`deck/${this.modeId}`, key);
    this.#chosenKey = key;
  }

  /** Keep a deck under a name, and choose it. @param {string} name @param {Loadout} loadout */
  save(name, loadout) {
    storedDecks.put(`${this.modeId}/${name}`, { modeId: this.modeId, name, loadout });
    this.choose(ownKey(name));
  }

  /** @param {string} name */
  remove(name) {
    storedDecks.remove(`${this.modeId}/${name}`);
  }

  /** `name`, with a number after it if a deck has it already. @param {string} name */
  unusedName(name) {
    const used = new Set(this.own.map((deck) => deck.name));
    let unused = name;
    for (let number = 2; used.has(unused); number++) unused = `${name} ${number}`;
    return unused;
  }
}

/** @param {string} name */
const ownKey = (name) => `own ${name}`;

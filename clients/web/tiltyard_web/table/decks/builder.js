// The deck builder's state. It edits the chosen deck of one mode, and stores each change at once.

import { loadCatalogue } from "../catalogue.js";
import { Explained } from "../errors.js";
import { tryOrNotify } from "../notices.js";
import { drawScreen } from "../screen.js";
import { storedSettings } from "../storage.js";
import { t } from "../words.js";
import { builderPage } from "./builder-page.js";
import { DeckCheck } from "./deck-check.js";
import { DeckLists, LINE_BREAK } from "./deck-list.js";
import { Decks } from "./decks.js";
import { withCopies } from "./loadout.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Reading} from "./deck-list.js" */
/** @import {Loadout} from "./loadout.js" */

export class DeckBuilder {
  /** @type {"deck" | "cards" | "team" | "units" | "text"} */
  tab = "cards";
  search = "";
  /** The list that the player has typed or pasted. Only the player changes it. */
  pastedText = "";
  /** What the mode allows the deck's hero. @type {Json} */
  allowed = {};

  #api;
  #options;
  #isOpen = true;
  /** By hero, and under "" for none. @type {Map<string, Json>} */
  #allowedByHero = new Map();
  /** @type {{text: string, lists: DeckLists, reading: Reading} | undefined} */
  #lastRead;

  /**
   * @param {Api} api @param {string} modeId @param {Record<string, string>} options
   * @param {string} backLink Where Done leads.
   */
  constructor(api, modeId, options, backLink) {
    this.#api = api;
    this.#options = options;
    this.modeId = modeId;
    this.backLink = backLink;
    // These are set by `open`, before anything is drawn.
    this.decks = /** @type {Decks} */ ({});
    this.check = /** @type {DeckCheck} */ ({});
    this.lists = /** @type {DeckLists} */ ({});
  }

  async open() {
    const { modeId } = this;
    const { revision } = await this.#api.request("GET", `/content/modes/${encodeURIComponent(modeId)}`);
    this.decks = new Decks(this.#api, await loadCatalogue(this.#api, revision), modeId, this.#options);
    this.check = new DeckCheck(this.decks, () => this.draw());
    this.#allowedByHero.set("", await this.decks.loadAllowed());
    if (!this.#isOpen) return;
    this.pastedText = storedSettings.get(`list/${modeId}`) ?? "";
    this.#setAllowed(this.#allowedByHero.get("") ?? {});
    if (!this.allowed.deck) this.tab = this.allowed.team ? "team" : "deck";
    document.title = `${t("builder.title")} · Tiltyard`;
    await this.refresh();
  }

  close() {
    this.#isOpen = false;
  }

  draw() {
    if (this.#isOpen) drawScreen(builderPage(this));
  }

  /** @param {Partial<Pick<DeckBuilder, "tab" | "search">>} changes */
  show(changes) {
    Object.assign(this, changes);
    this.draw();
  }

  /** Call it when the chosen deck, or anything in it, has changed. */
  refresh() {
    return Promise.all([this.check.run(), tryOrNotify(() => this.#followHero())]);
  }

  /** A preset is never changed: the first edit makes a copy of it. @param {Loadout} changes */
  edit(changes) {
    const { name, loadout, isOwn } = this.decks.chosen;
    return this.#save(isOwn ? name : this.decks.unusedName(t("builder.copyName", { name })), {
      ...loadout,
      ...changes,
    });
  }

  /** @param {Parameters<typeof withCopies>[1][]} changes */
  addCopies(...changes) {
    return this.edit({ deck: changes.reduce(withCopies, this.decks.chosen.loadout.deck ?? []) });
  }

  /**
   * A list has no team, so a deck that names none has that of the chosen one.
   * @param {string} name @param {Loadout} loadout
   */
  create(name, loadout) {
    return this.#save(this.decks.unusedName(name), { team: this.decks.chosen.loadout.team, ...loadout });
  }

  /** Throws if another deck has the name. @param {string} name */
  rename(name) {
    const { decks } = this;
    const { name: oldName, loadout } = decks.chosen;
    if (!name || name === oldName) return;
    if (decks.unusedName(name) !== name) throw new Explained(t("builder.nameTaken", { name }));
    decks.save(name, loadout);
    decks.remove(oldName);
    this.draw();
  }

  /** @param {string} name */
  remove(name) {
    this.decks.remove(name);
    this.refresh();
  }

  /** What `pastedText` says. */
  get reading() {
    const { pastedText: text, lists } = this;
    if (this.#lastRead?.text !== text || this.#lastRead.lists !== lists)
      this.#lastRead = { text, lists, reading: lists.read(text) };
    return this.#lastRead.reading;
  }

  /** @param {string} text */
  setPastedText(text) {
    this.pastedText = text;
    this.draw();
    tryOrNotify(() => storedSettings.put(`list/${this.modeId}`, text));
  }

  /** @param {number} number @param {string} line */
  replacePastedLine(number, line) {
    this.setPastedText(
      this.pastedText
        .split(LINE_BREAK)
        .with(number - 1, line)
        .join("\n"),
    );
  }

  /** It fills the chosen deck if that loses nothing by it, and else makes a new one. */
  usePastedList() {
    const [{ loadout, unread }, { chosen }] = [this.reading, this.decks];
    if (!unread.length) this.tab = "deck";
    const { deck, heroId, relics } = chosen.loadout;
    const wouldOverwrite =
      deck?.length ||
      (heroId && loadout.heroId && heroId !== loadout.heroId) ||
      (loadout.relics && relics?.some((id) => !loadout.relics?.includes(id)));
    return chosen.isOwn && !wouldOverwrite
      ? this.edit(loadout)
      : this.create(t("builder.pastedName"), loadout);
  }

  /** @param {string} name @param {Loadout} loadout */
  #save(name, { deck, heroId, relics = [], team }) {
    // A deck that is left out would come from the default preset, which the player does not see here.
    const cards = deck ?? (this.decks.defaultPresetId ? [] : undefined);
    return tryOrNotify(() => {
      this.decks.save(name, {
        deck: this.allowed.deck || cards?.length ? cards : undefined,
        heroId,
        relics,
        team,
      });
      return this.refresh();
    });
  }

  async #followHero() {
    const currentHero = () => {
      const { heroId } = this.decks.chosen.loadout;
      return heroId && this.allowed.heroIds?.includes(heroId) ? heroId : "";
    };
    const hero = currentHero();
    const allowed = this.#allowedByHero.get(hero) ?? (await this.decks.loadAllowed(hero));
    this.#allowedByHero.set(hero, allowed);
    if (hero !== currentHero() || allowed === this.allowed) return;
    this.#setAllowed(allowed);
    this.draw();
  }

  /** @param {Json} allowed */
  #setAllowed(allowed) {
    this.allowed = allowed;
    this.lists = new DeckLists(this.decks.catalogue, allowed);
  }
}

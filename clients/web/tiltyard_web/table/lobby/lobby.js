// The lobby's state: the server's packs and public combats, and what the visitor has chosen.

import { loadCatalogue } from "../catalogue.js";
import { byId, render } from "../dom.js";
import { attempt } from "../notices.js";
import { hall } from "./hall.js";
import { quickMatch } from "./starting.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {Offer} from "./offers.js" */

const REFRESH_MS = 4000;

export class Lobby {
  /** @type {Catalogue[]} */
  catalogues = [];
  /** @type {Json[]} */
  combats = [];
  /** The values picked for modes' options, by pack and option. @type {Map<string, string>} */
  picked = new Map();
  /** @type {{offer: Offer, stop: AbortController} | undefined} */
  matching;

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
    this.matching?.stop.abort();
  }

  draw() {
    if (this.#isOpen) render(byId("app"), hall(this));
  }

  /** A second press while the first is under way starts no second game. @param {() => unknown} work */
  async do(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await attempt(work);
    this.#isBusy = false;
    this.draw();
  }

  /** @param {Offer} offer */
  async match(offer) {
    this.matching?.stop.abort();
    const matching = { offer, stop: new AbortController() };
    this.matching = matching;
    this.draw();
    await attempt(() => quickMatch(this.api, offer.id, matching.stop.signal));
    if (this.matching === matching) this.matching = undefined;
    this.draw();
  }

  async #refresh() {
    // While the server is away, nothing is live.
    const listing = await this.api.lobby().catch(() => ({ combats: [] }));
    this.combats = listing.combats;
    this.draw();
  }
}

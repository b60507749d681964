// The screen that finds games by player, encounter and state, or opens one by its id.

import { h } from "../table/dom.js";
import { Explained } from "../table/errors.js";
import { formatCount } from "./count.js";
import { eraseButton } from "./erasure.js";
import { focus, form, workButton } from "./forms.js";
import { gameLink, searchLink } from "./links.js";
import {
  facts,
  gameName,
  playerLink,
  runFacts,
  seatName,
  seatResult,
  seatsOf,
  stateLabels,
  storedText,
} from "./summary.js";

/** @import {Json} from "../tiltyard.mjs" */
/** @import {App} from "./app.js" */

const PAGE_SIZE = 20;
const MAX_ID_LENGTH = 128;
const STATES = { "": "Live or finished", live: "Live", finished: "Finished" };
const TEXT_INPUT = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

export class SearchScreen {
  title = "Games";

  #app;
  #filters;
  /** Absent until the first page has come. @type {Json[] | undefined} */
  #runs;
  /** @type {string | undefined} */
  #next;
  /** The run that gets the focus: the first of a later page. @type {string | undefined} */
  #firstAdded;
  /** @type {string[]} */
  #encounterIds = [];

  /** @param {App} app @param {URLSearchParams} fragment */
  constructor(app, fragment) {
    const { playerId = "", encounterId = "", state = "" } = Object.fromEntries(fragment);
    this.#app = app;
    this.#filters = { playerId, encounterId, state: Object.hasOwn(STATES, state) ? state : "" };
  }

  async open() {
    await Promise.all([
      this.#loadEncounterIds(),
      Object.values(this.#filters).some(Boolean) && this.#loadPage(),
    ]);
  }

  view() {
    return h(
      "main.console-page",
      // A new key gives new fields, which drops whatever was typed for another search.
      { key: searchLink(this.#filters) },
      h("h1", null, "Find games"),
      h("div.search-forms", null, this.#filterForm(), this.#runIdForm()),
      this.#runs && this.#results(this.#runs),
    );
  }

  async #loadEncounterIds() {
    const { packs } = await this.#app.api.request("GET", "/content");
    this.#encounterIds = packs.flatMap((/** @type {Json} */ pack) => pack.encounters);
  }

  async #loadPage() {
    const { playerId, encounterId, state } = this.#filters;
    const { runs, next } = await this.#app.api.findRuns({
      playerId: playerId || undefined,
      encounterId: encounterId || undefined,
      finished: state ? state === "finished" : undefined,
      after: this.#next,
      limit: PAGE_SIZE,
    });
    this.#firstAdded = this.#runs && runs[0]?.runId;
    this.#runs = [...(this.#runs ?? []), ...runs];
    this.#next = next;
  }

  /** @param {Record<string, string>} values */
  async #search({ playerId, encounterId, state }) {
    if ([playerId, encounterId].some((id) => [...id.trim()].length > MAX_ID_LENGTH)) {
      throw new Explained(`An id has at most ${MAX_ID_LENGTH} characters. Check what you pasted.`);
    }
    const link = searchLink({
      playerId: await this.#intendedId(playerId),
      encounterId: encounterId.trim(),
      state,
    });
    if (link === "#") throw new Explained("Enter a player's id or an encounter, or choose Live or Finished.");
    await this.#app.go(link);
  }

  /** Spaces around a pasted id are dropped, unless some player's id really has them. @param {string} playerId */
  async #intendedId(playerId) {
    const trimmed = playerId.trim();
    if (trimmed === playerId || [...playerId].length > MAX_ID_LENGTH) return trimmed;
    const { runs } = await this.#app.api.findRuns({ playerId, limit: 1 });
    return runs.length ? playerId : trimmed;
  }

  /** @param {Record<string, string>} values */
  async #openRun({ runId: text }) {
    // A combat's id is its run's id, a dot and a number.
    const [runId] = text.trim().split(".");
    if (!runId) throw new Explained("Enter a run's id, or search by player.");
    await this.#app.go(gameLink(runId));
  }

  #filterForm() {
    const { playerId, encounterId, state } = this.#filters;
    return form(
      this.#app,
      (values) => this.#search(values),
      h(
        "label",
        null,
        "Player id",
        h("input", { ...TEXT_INPUT, name: "playerId", value: playerId, onmount: focus }),
      ),
      h(
        "label",
        null,
        "Encounter",
        h("input", { ...TEXT_INPUT, name: "encounterId", value: encounterId, list: "encounters" }),
      ),
      h(
        "datalist",
        { id: "encounters" },
        this.#encounterIds.map((id) => h("option", null, id)),
      ),
      h(
        "label",
        null,
        "State",
        h(
          "select",
          { name: "state" },
          Object.entries(STATES).map(([value, label]) =>
            h("option", { value, selected: value === state }, label),
          ),
        ),
      ),
      h("button.button.primary", null, "Search"),
    );
  }

  #runIdForm() {
    return form(
      this.#app,
      (values) => this.#openRun(values),
      h("label", null, "Run id", h("input", { ...TEXT_INPUT, name: "runId" })),
      h("button.button", null, "Open"),
    );
  }

  /** @param {Json[]} runs */
  #results(runs) {
    const { playerId } = this.#filters;
    const count = `${formatCount(runs.length, "game")}${this.#next ? " so far" : ""}`;
    const advice = this.#next
      ? "None of the newest games matches. Press More games to search older ones."
      : "No game matches. Check the ids, in which capitals matter, or use fewer filters.";
    return h(
      "section.console-section",
      { "aria-label": "Results" },
      h(
        "header",
        null,
        h("h2", { "aria-live": "polite" }, count, playerId && [" of ", storedText(playerId)]),
        playerId && eraseButton(this.#app, playerId),
      ),
      !runs.length && h("p", null, advice),
      h(
        "ol.found-games",
        null,
        runs.map((run) => foundGame(run, run.runId === this.#firstAdded)),
      ),
      this.#next &&
        h(
          "div",
          null,
          workButton(this.#app, "More games", () => this.#loadPage()),
        ),
    );
  }
}

/** @param {Json} run @param {boolean} takesFocus */
function foundGame(run, takesFocus) {
  const link = h("a", { href: gameLink(run.runId), onmount: takesFocus ? focus : undefined }, gameName(run));
  const seats = seatsOf(run).map(([seatId, seat]) =>
    h("li", null, h("b", null, seatName(run, seatId)), playerLink(seat), seatResult(seat)),
  );
  return h(
    "li.console-panel",
    { key: run.runId },
    h(
      "div",
      null,
      h("header", null, h("h3", null, link), stateLabels(run)),
      h("ul.found-seats", null, seats),
    ),
    facts(runFacts(run)),
  );
}

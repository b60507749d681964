// A game in which this tab plays every seat. It shows one seat's screen at a time, and follows the game to
// whichever seat must decide.

import { tryOrNotify } from "../notices.js";
import { GameScreen } from "../play/game-screen.js";
import { runPath } from "../table-api.js";

/** @import {Api, Json, Update} from "../../tiltyard.mjs" */
/** @import {StoredGame} from "../storage.js" */

// How long the server gets to pass for a seat that can only pass, before that seat's table is shown.
const AUTO_PASS_MS = 1000;

export class PlaytestScreen {
  #api;
  #game;
  #screen;
  #isClosed = false;
  /** Whether the player has picked the seat that is shown. It then stays until the next move. */
  #isPicked = false;

  /** @param {Api} api @param {StoredGame} game It has `seatTokens`. */
  constructor(api, game) {
    this.#api = api;
    this.#game = game;
    this.#screen = this.#screenWith(game.token);
  }

  get #tokens() {
    return this.#game.seatTokens ?? {};
  }

  get seats() {
    return Object.keys(this.#tokens);
  }

  async open() {
    const screen = this.#screen;
    try {
      await screen.open();
    } catch (error) {
      // A seat that is left before it has connected fails to open, and that is no fault.
      if (screen === this.#screen && !this.#isClosed) throw error;
    }
  }

  close() {
    this.#isClosed = true;
    this.#screen.close();
  }

  /** @param {string} seatId */
  pick(seatId) {
    this.#isPicked = true;
    this.#show(seatId);
  }

  /** Call it once an update has been shown. An edit changes nobody's turn. @param {Update} update */
  async follow(update) {
    const screen = this.#screen;
    const { connection } = screen;
    if (update.kind === "resolution" && !update.frames.some(({ type }) => type === "sandbox.edited"))
      this.#isPicked = false;
    if (this.#isPicked || update.runOutcome || connection.legalActions.length) return;
    const others = this.seats.filter((seatId) => seatId !== connection.seatId);
    const actions = await Promise.all(others.map((seatId) => this.#legalActionsOf(seatId)));
    const index = actions.findIndex((listed) => listed.length > 0);
    if (index < 0) return;
    if (actions[index].every(({ type }) => type === "PASS_PRIORITY"))
      await new Promise((resolve) => setTimeout(resolve, AUTO_PASS_MS));
    if (screen === this.#screen && connection.head === update) this.#show(others[index]);
  }

  /** @param {string} seatId @returns {Promise<Json[]>} */
  async #legalActionsOf(seatId) {
    const path = runPath(this.#game.runId);
    // If this fails, the player can still pick the seat.
    const snapshot = await this.#api.request("GET", path, undefined, this.#tokens[seatId]).catch(() => ({}));
    return snapshot.prompt?.legalActions ?? [];
  }

  /** The last seat's table stays on the page until the next is drawn. @param {string} seatId */
  #show(seatId) {
    const last = this.#screen;
    if (this.#isClosed || last.game.token === this.#tokens[seatId]) return;
    last.close();
    this.#screen = this.#screenWith(this.#tokens[seatId]);
    this.#screen.continueFrom(last);
    tryOrNotify(() => this.open());
  }

  /** The stored game keeps its `seatId`, so that the lobby lists it once. @param {string} token */
  #screenWith(token) {
    return new GameScreen(this.#api, { ...this.#game, token }, this);
  }
}

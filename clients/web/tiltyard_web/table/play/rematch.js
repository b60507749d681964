// Another game with the same players.

import { loadoutOf } from "../decks/loadout.js";
import { openGame } from "../links.js";
import { playableGames } from "../lobby/playable-games.js";
import { startGame } from "../lobby/start-game.js";
import { errorMessage, notify } from "../notices.js";

/** @import {GameScreen} from "./game-screen.js" */

export class Rematch {
  isWaiting = false;

  #screen;
  #closing;

  /** @param {GameScreen} screen @param {AbortSignal} closing It ends the wait. */
  constructor(screen, closing) {
    this.#screen = screen;
    this.#closing = closing;
  }

  get isOffered() {
    return Boolean(this.#screen.connection.seatId) && this.#screen.presence.allowsRematch;
  }

  /** The seats that have not asked. */
  get undecided() {
    const { playback, connection } = this.#screen;
    return playback.board.seats.filter((seatId) => !connection.rematch.includes(seatId));
  }

  /** Whether no other person has to agree. */
  get isAlone() {
    const { game, playback } = this.#screen;
    return Boolean(game.bots) || playback.board.seats.length === 1;
  }

  /** After a refresh, a seat that has asked goes on waiting. */
  resume() {
    const { rematch, seatId = "" } = this.#screen.connection;
    if (rematch.includes(seatId) && this.undecided.length) this.ask();
  }

  async ask() {
    if (this.isWaiting) return;
    const { api, game } = this.#screen;
    this.isWaiting = true;
    this.#screen.draw();
    try {
      // The server's bot never asks for a rematch.
      if (game.bots) await this.#startAgain();
      else openGame(await api.rematch(game.runId, game.token, this.#closing));
    } catch (error) {
      if (!this.#closing.aborted) notify(errorMessage(error), "error");
      this.isWaiting = false;
      this.#screen.draw();
    }
  }

  async #startAgain() {
    const { catalogue, run, view } = this.#screen.playback.board;
    const [kind, id] = run.onlyEncounterId ? ["encounter", run.onlyEncounterId] : ["mode", run.modeId];
    const game = playableGames(catalogue).find((one) => one.kind === kind && one.id === id);
    if (!game) throw new Error("This game cannot be started from here. Choose one in the lobby.");
    await startGame(
      this.#screen.api,
      game,
      run.options ?? {},
      "bots",
      view.loadout && loadoutOf(view.loadout),
    );
  }
}

// Another game after this one: with the same players, or else against the server's bot.

import { loadoutOf } from "../decks/loadout.js";
import { errorMessage } from "../errors.js";
import { openGame } from "../links.js";
import { playableGames } from "../lobby/playable-games.js";
import { startGame } from "../lobby/start-game.js";
import { notify } from "../notices.js";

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

  /** Whether the server would seat the same players again. Its bot never asks for a rematch. */
  get isAllowed() {
    const { connection, game } = this.#screen;
    return (
      Boolean(connection.seatId) &&
      connection.allowsRematch &&
      !game.seatTokens &&
      !Object.keys(game.bots ?? {}).length
    );
  }

  get isOffered() {
    return this.isAllowed || (this.#screen.canCreateGames && Boolean(this.#sameGame?.seats.length));
  }

  /** The seats that have not asked. */
  get undecided() {
    const { playback, connection } = this.#screen;
    return playback.board.seats.filter((seatId) => !connection.rematch.includes(seatId));
  }

  /** Whether this browser's player has played with no other person. */
  get isAlone() {
    const { game, playback } = this.#screen;
    return playback.board.seats.every(
      (id) => id === playback.board.seatId || game.bots?.[id] || game.seatTokens,
    );
  }

  /** After a refresh, a seat that has asked goes on waiting. */
  resume() {
    const { rematch, seatId = "" } = this.#screen.connection;
    if (rematch.includes(seatId) && this.undecided.length) this.ask();
  }

  async ask() {
    if (this.isWaiting) return;
    const { api, game, playback } = this.#screen;
    const [{ run, view }, sameGame] = [playback.board, this.#sameGame];
    this.isWaiting = true;
    this.#screen.draw();
    try {
      if (this.isAllowed) {
        await openGame(api.rematch(game.runId, game.token, this.#closing));
      } else if (sameGame) {
        const loadout = view.loadout && loadoutOf(view.loadout);
        await openGame(
          startGame(api, sameGame, run.options ?? {}, game.seatTokens ? "self" : "bots", loadout),
        );
      }
    } catch (error) {
      if (!this.#closing.aborted) notify(errorMessage(error), "error");
      this.isWaiting = false;
      this.#screen.draw();
    }
  }

  get #sameGame() {
    const { catalogue, run, flow, isCampaign } = this.#screen.playback.board;
    const [kind, id] = isCampaign
      ? ["mode", run.modeId]
      : ["encounter", run.onlyEncounterId ?? flow.encounterId];
    return playableGames(catalogue).find((one) => one.kind === kind && one.id === id);
  }
}

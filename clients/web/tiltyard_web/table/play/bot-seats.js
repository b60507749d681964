// Keeps the server's bot in its seats while the table is open.

import { errorMessage, isRefusal } from "../errors.js";
import { t } from "../words.js";

/** @import {GameScreen} from "./game-screen.js" */

// The bot gives up a seat after some minutes, unless it is asked again.
const RENEWAL_MS = 60_000;
const RETRY_MS = 5000;

export class BotSeats {
  /** Why the bot is not in its seats, if it is not. */
  problem = "";

  #screen;
  #closing;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {GameScreen} screen @param {AbortSignal} closing */
  constructor(screen, closing) {
    this.#screen = screen;
    this.#closing = closing;
  }

  async renew() {
    const screen = this.#screen;
    const invites = Object.values(screen.game.bots ?? {});
    if (!invites.length || this.#closing.aborted || !screen.isOnline || screen.connection.head.runOutcome)
      return;
    try {
      await Promise.all(invites.map((invite) => screen.request("POST", "/bots", { invite })));
      this.problem = "";
    } catch (error) {
      this.problem = isRefusal(error, "busy")
        ? t("waiting.botBusy")
        : t("waiting.botFailed", { cause: errorMessage(error) });
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.renew(), this.problem ? RETRY_MS : RENEWAL_MS);
    screen.draw();
  }
}

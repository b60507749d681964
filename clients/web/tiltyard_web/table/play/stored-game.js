// Keeps the lobby's entry for the game that is open.

import { gameKey } from "../links.js";
import { summarise } from "../lobby/game-summary.js";
import { tryOrNotify } from "../notices.js";
import { storedGames } from "../storage.js";

/** @import {GameScreen} from "./game-screen.js" */

/** A seat that was opened by a link with its token is listed like any other. @param {GameScreen} screen */
export function keepLinkedSeat(screen) {
  const [{ runId, token }, { seatId }] = [screen.game, screen.connection];
  if (!seatId || screen.game.seatId) return;
  const key = gameKey({ runId, seatId });
  screen.game = { ...storedGames.get(key), runId, token, seatId };
  screen.botSeats.renew();
  tryOrNotify(() => storedGames.put(key, screen.game));
}

/** @param {GameScreen} screen */
export function updateStoredGame({ game, connection, presence, playback }) {
  const { head, waitingFor } = connection;
  const summary = summarise(playback.board, game, { prompt: head.prompt, waitingFor });
  const changes = { ...summary, invites: game.invites, origin: presence.origin };
  tryOrNotify(() => storedGames.update(gameKey(game), changes, Date.now()));
}

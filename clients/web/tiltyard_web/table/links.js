// The table's links. Their fields are in the URL's fragment, which a browser never sends to a server.

import { storedGames } from "./storage.js";

/** @import {StoredGame} from "./storage.js" */

/** @param {Record<string, string>} fields */
function linkTo(fields) {
  return new URL(`#${new URLSearchParams(fields)}`, location.href).href;
}

/** @param {string} run @param {string} invite */
export const inviteLink = (run, invite) => linkTo({ run, invite });

/** @param {string} run @param {string} token A spectator's token. */
export const watchLink = (run, token) => linkTo({ run, token });

/** Whoever opens it plays this seat. @param {StoredGame} game */
export const seatLink = (game) => linkTo({ run: game.runId, token: game.token });

/** This link holds no token, so it is safe to share. @param {StoredGame} game */
export const gameLink = (game) => linkTo({ run: game.runId, seat: game.seatId ?? "" });

/**
 * The deck builder. It leads back to the current screen.
 * @param {string} modeId @param {Record<string, string>} options
 */
export function builderLink(modeId, options) {
  const extras = Object.entries({
    options: String(new URLSearchParams(options)),
    back: location.hash.slice(1),
  });
  return linkTo({ decks: modeId, ...Object.fromEntries(extras.filter(([, value]) => value)) });
}

/** @param {{runId: string, seatId?: string}} game */
export const gameKey = (game) => `${game.runId}/${game.seatId ?? ""}`;

/**
 * Store a game, and navigate to it. A player who has gone to another screen while waiting for it stays there.
 * @param {StoredGame | Promise<StoredGame>} coming @param {"assign" | "replace"} [method]
 */
export async function openGame(coming, method = "assign") {
  const askedAt = location.hash;
  const game = await coming;
  storedGames.put(gameKey(game), { ...storedGames.get(gameKey(game)), ...game });
  if (location.hash === askedAt) location[method](gameLink(game));
}

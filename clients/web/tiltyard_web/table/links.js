// The table's addresses. All of them are fragments, which a browser never sends to a server.

import { games } from "./shelf.js";

/** @import {Game} from "./shelf.js" */

/** @param {Record<string, string>} fields */
function link(fields) {
  return new URL(`#${new URLSearchParams(fields)}`, location.href).href;
}

/** @param {string} run @param {string} invite */
export const inviteLink = (run, invite) => link({ run, invite });

/** @param {string} run @param {string} token A spectator's token. */
export const watchLink = (run, token) => link({ run, token });

/** It holds no token, so a copied address gives no seat away. @param {Game} game */
export const gameLink = (game) => link({ run: game.runId, seat: game.seatId ?? "" });

/** @param {{runId: string, seatId?: string}} game */
export const gameKey = (game) => `${game.runId}/${game.seatId ?? ""}`;

/** Remember a game, and go to it. @param {Game} game @param {"assign" | "replace"} [how] */
export function sitAt(game, how = "assign") {
  games.put(gameKey(game), game);
  location[how](gameLink(game));
}

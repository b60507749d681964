// Finds out which of a game's invites can still be given to a friend.

import { runPath } from "../table-api.js";

/** @import {Api} from "../../tiltyard.mjs" */
/** @import {StoredGame} from "../storage.js" */
/** @import {GameScreen} from "./game-screen.js" */

/**
 * An invite of which the server says nothing counts as unused.
 * @param {Api} api @param {StoredGame} game @returns {Promise<Record<string, string>>} By seat.
 */
export async function unusedInvites(api, { runId, invites = {} }) {
  const entries = Object.entries(invites);
  const answers = await Promise.all(
    entries.map(([, invite]) => describeInvite(api, runId, invite).catch(() => ({ taken: false }))),
  );
  return Object.fromEntries(entries.filter((_, index) => !answers[index].taken));
}

/** Forget the invites of the friends who have come since. @param {GameScreen} screen */
export function dropUsedInvites({ game, presence, connection }) {
  const isUnused = (/** @type {string} */ id) =>
    !presence.hasSeen(id) && !Object.hasOwn(connection.profiles, id);
  game.invites = Object.fromEntries(
    Object.entries(game.invites ?? {}).filter(([seatId]) => isUnused(seatId)),
  );
}

/** @param {Api} api @param {string} runId @param {string} invite */
export function describeInvite(api, runId, invite) {
  return api.request("POST", `${runPath(runId)}/invitation`, { invite });
}

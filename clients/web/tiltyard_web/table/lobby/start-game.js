// Creates a game, and takes a seat in it.

import { newId } from "../../tiltyard.mjs";
import { Explained, isRefusal, sentence } from "../errors.js";
import { ownProfile } from "../profile.js";
import { storedClaimIds } from "../storage.js";
import { runPath } from "../table-api.js";
import { t } from "../words.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {StoredGame} from "../storage.js" */
/** @import {PlayableGame} from "./playable-games.js" */
/** @typedef {"bots" | "friends" | "anyone" | "self"} OtherSeats Who takes the other seats. */

/** A handler for `catch`, for a request that may bring a deck. @param {Json} [loadout] */
export function explainIllegalDeck(loadout) {
  return (/** @type {unknown} */ error) => {
    if (!loadout || !isRefusal(error, "illegal")) throw error;
    // "Loadout" is the server's word, and not a player's.
    const cause = sentence(error.message.replace(/^the loadout is not legal: /, ""));
    throw new Explained(
      t(loadout.team && !loadout.deck ? "start.illegalTeam" : "start.illegalDeck", { cause }),
    );
  };
}

/**
 * @param {Api} api
 * @param {PlayableGame} game
 * @param {Record<string, string>} options
 * @param {OtherSeats} otherSeats
 * @param {Json} [loadout]
 */
export async function startGame(api, { kind, id, mode, seats }, options, otherSeats, loadout) {
  const player = seats.length ? { profile: profileAmong(otherSeats), loadout } : {};
  const creation =
    kind === "mode"
      ? api.createRun(id, { options, seat: mode.solo ? undefined : seats[0], ...player })
      : api.createCombat(id, { options, seat: seats[0], public: otherSeats === "anyone", ...player });
  return takeSeat(api, await creation.catch(explainIllegalDeck(loadout)), otherSeats, { loadout });
}

/**
 * Take a seat in a branch or an import.
 * @param {Api} api @param {Json} created @param {Pick<StoredGame, "seatId" | "isFromSave">} source
 * @param {OtherSeats} [otherSeats]
 */
export async function joinDerivedRun(api, created, { seatId, isFromSave }, otherSeats = "bots") {
  const { runId, ownerToken } = created;
  const { view, sequence, step } = await api.request("GET", runPath(runId), undefined, ownerToken);
  let { invites } = created;
  // A copy of a run's very first point waits for its owner to start the encounter.
  if (!view.flow && !view.run.stage && !view.run.awaitingLoadouts && !view.run.outcome) {
    const command = {
      commandId: newId(),
      expectedSequence: sequence,
      expectedStep: step,
      type: "START_ENCOUNTER",
    };
    const resolution = await api.request("POST", `${runPath(runId)}/commands`, command, ownerToken);
    invites ??= resolution.invites;
  }
  return {
    ...(await takeSeat(api, { ...created, invites }, otherSeats, { wantedSeat: seatId })),
    isFromSave,
  };
}

/**
 * Take the creator's seat of a new run, or else the wanted one, or else its first.
 * @param {Api} api @param {Json} created @param {OtherSeats} otherSeats
 * @param {{wantedSeat?: string, loadout?: Json}} wishes The loadout is for the player's other seats.
 * @returns {Promise<StoredGame>}
 */
async function takeSeat(
  api,
  { runId, token, ownerToken, spectatorToken, invites = {} },
  otherSeats,
  { wantedSeat, loadout },
) {
  const freeSeats = token ? [] : Object.keys(invites);
  const ownSeat = freeSeats.find((seat) => seat === wantedSeat) ?? freeSeats[0];
  const otherInvites = Object.fromEntries(Object.entries(invites).filter(([seat]) => seat !== ownSeat));
  const ownToken = ownSeat
    ? (await api.claim(runId, invites[ownSeat], newId(), { profile: profileAmong(otherSeats) })).token
    : (token ?? ownerToken ?? spectatorToken);
  const { seatId } = await api.request("GET", runPath(runId), undefined, ownToken);
  const game = { runId, seatId, token: ownToken, spectatorToken };
  // Auto-pass is off against people, who would learn from an instant pass that the seat has no response.
  if (otherSeats === "friends" || otherSeats === "anyone") return { ...game, invites: otherInvites };
  /** @type {Record<string, string>} */
  const seatTokens = seatId ? { [seatId]: ownToken } : {};
  for (const [seat, invite] of otherSeats === "self" ? Object.entries(otherInvites) : [])
    seatTokens[seat] = (await api.claim(runId, invite, newId(), { loadout })).token;
  for (const seatToken of Object.values(seatTokens))
    await api.request("PUT", `${runPath(runId)}/pass-settings`, { whenNoResponse: true }, seatToken);
  return otherSeats === "self" ? { ...game, seatTokens } : { ...game, bots: otherInvites };
}

/** The seats of one person are told apart by their actors' names. @param {OtherSeats} otherSeats */
function profileAmong(otherSeats) {
  return otherSeats === "self" ? undefined : ownProfile();
}

/**
 * Wait for opponents until `signal` is aborted. All tabs share a `claimId`, and so count as one player.
 * @param {Api} api @param {string} encounterId @param {AbortSignal} signal @param {Json} [loadout]
 */
export async function quickMatch(api, encounterId, signal, loadout) {
  const key = `match/${encounterId}`;
  const claimId = storedClaimIds.get(key) ?? newId();
  storedClaimIds.put(key, claimId);
  try {
    const match = await api.quickMatch(encounterId, signal, { claimId, profile: ownProfile(), loadout });
    storedClaimIds.remove(key);
    return match;
  } catch (error) {
    if (isRefusal(error, "not_found")) storedClaimIds.remove(key);
    return explainIllegalDeck(loadout)(error);
  }
}

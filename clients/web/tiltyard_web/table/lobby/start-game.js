// Creates a game, takes a seat in it and opens it.

import { newId } from "../../tiltyard.mjs";
import { explainRefusals, isRefusal } from "../errors.js";
import { openGame } from "../links.js";
import { ownProfile } from "../profile.js";
import { storedClaimIds } from "../storage.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {StoredGame} from "../storage.js" */
/** @import {PlayableGame} from "./playable-games.js" */
/** @typedef {"bots" | "friends" | "anyone"} OtherSeats Who takes the other seats. */

/** A handler for `catch`, for a request that may bring a deck. @param {Json} [loadout] */
export function explainIllegalDeck(loadout) {
  return explainRefusals(
    loadout ? { illegal: (cause) => `${cause} Edit this deck, or choose another.` } : {},
  );
}

/**
 * @param {Api} api
 * @param {PlayableGame} game
 * @param {Record<string, string>} options
 * @param {OtherSeats} otherSeats
 * @param {Json} [loadout]
 */
export async function startGame(api, { kind, id, mode, seats }, options, otherSeats, loadout) {
  const player = seats.length ? { profile: ownProfile(), loadout } : {};
  const creation =
    kind === "mode"
      ? api.createRun(id, { options, seat: mode.solo ? undefined : seats[0], ...player })
      : api.createCombat(id, { options, seat: seats[0], public: otherSeats === "anyone", ...player });
  openGame(await takeSeat(api, await creation.catch(explainIllegalDeck(loadout)), otherSeats));
}

/**
 * Open a branch or an import, with the server's bot in the other seats.
 * @param {Api} api @param {Json} created @param {Pick<StoredGame, "seatId" | "isFromSave">} source
 */
export async function openDerivedRun(api, created, { seatId, isFromSave }) {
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
  openGame({ ...(await takeSeat(api, { ...created, invites }, "bots", seatId)), isFromSave });
}

/**
 * Take the creator's seat of a new run, or else the wanted one, or else its first.
 * @param {Api} api @param {Json} created @param {OtherSeats} otherSeats @param {string} [wantedSeat]
 * @returns {Promise<StoredGame>}
 */
async function takeSeat(
  api,
  { runId, token, ownerToken, spectatorToken, invites = {} },
  otherSeats,
  wantedSeat,
) {
  const freeSeats = token ? [] : Object.keys(invites);
  const ownSeat = freeSeats.find((seat) => seat === wantedSeat) ?? freeSeats[0];
  const otherInvites = Object.fromEntries(Object.entries(invites).filter(([seat]) => seat !== ownSeat));
  const ownToken = ownSeat
    ? (await api.claim(runId, invites[ownSeat], newId(), { profile: ownProfile() })).token
    : (token ?? ownerToken ?? spectatorToken);
  const { seatId } = await api.request("GET", runPath(runId), undefined, ownToken);
  // Auto-pass is on only against bots. A person would learn from an instant pass that the seat has no
  // response.
  if (seatId && otherSeats === "bots")
    await api.request("PUT", `${runPath(runId)}/pass-settings`, { whenNoResponse: true }, ownToken);
  return {
    runId,
    seatId,
    token: ownToken,
    spectatorToken,
    [otherSeats === "bots" ? "bots" : "invites"]: otherInvites,
  };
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
    openGame(match);
  } catch (error) {
    if (isRefusal(error, "not_found")) storedClaimIds.remove(key);
    if (!signal.aborted) explainIllegalDeck(loadout)(error);
  }
}

/** @param {string} runId */
const runPath = (runId) => `/runs/${encodeURIComponent(runId)}`;

// Creates a game, takes a seat in it and opens it.

import { openGame } from "../links.js";
import { ownProfile } from "../profile.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {PlayableGame} from "./playable-games.js" */
/** @typedef {"bots" | "friends" | "anyone"} OtherSeats Who takes the other seats. */

/**
 * @param {Api} api
 * @param {PlayableGame} game
 * @param {Record<string, string>} options
 * @param {OtherSeats} otherSeats
 * @param {Json} [loadout]
 */
export async function startGame(api, { kind, id, mode, seats }, options, otherSeats, loadout) {
  const player = seats.length ? { profile: ownProfile(), loadout } : {};
  const created =
    kind === "mode"
      ? await api.createRun(id, { options, seat: mode.solo ? undefined : seats[0], ...player })
      : await api.createCombat(id, { options, seat: seats[0], public: otherSeats === "anyone", ...player });
  await takeSeat(api, created, otherSeats);
}

/** @param {Api} api @param {string} text A save. */
export async function loadSave(api, text) {
  await takeSeat(api, await api.request("POST", "/runs/import", text), "bots");
}

/**
 * Take the creator's seat of a new run, or else its first.
 * @param {Api} api @param {Json} created @param {OtherSeats} otherSeats
 */
export async function takeSeat(api, { runId, token, ownerToken, spectatorToken, invites = {} }, otherSeats) {
  const [firstSeat] = token ? [] : Object.keys(invites);
  const otherInvites = Object.fromEntries(Object.entries(invites).filter(([seat]) => seat !== firstSeat));
  const ownToken = firstSeat
    ? (await api.claim(runId, invites[firstSeat])).token
    : (token ?? ownerToken ?? spectatorToken);
  const runPath = `/runs/${encodeURIComponent(runId)}`;
  const { seatId } = await api.request("GET", runPath, undefined, ownToken);
  // Auto-pass is on only against bots. A person would learn from an instant pass that the seat has no
  // response.
  if (seatId && otherSeats === "bots")
    await api.request("PUT", `${runPath}/pass-settings`, { whenNoResponse: true }, ownToken);
  openGame({
    runId,
    seatId,
    token: ownToken,
    spectatorToken,
    [otherSeats === "bots" ? "bots" : "invites"]: otherInvites,
  });
}

/**
 * Wait for opponents until `signal` is aborted.
 * @param {Api} api @param {string} encounterId @param {AbortSignal} signal @param {Json} [loadout]
 */
export async function quickMatch(api, encounterId, signal, loadout) {
  try {
    openGame(await api.quickMatch(encounterId, signal, { profile: ownProfile(), loadout }));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

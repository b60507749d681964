// Creating a game and sitting down at it.

import { sitAt } from "../links.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Offer} from "./offers.js" */
/** @typedef {"bots" | "friends" | "anyone"} Company Who takes the other seats. */

/** @param {Api} api @param {Offer} offer @param {Record<string, string>} options @param {Company} company */
export async function start(api, { kind, id, seats }, options, company) {
  const created =
    kind === "mode"
      ? await api.createRun(id, { options })
      : await api.createCombat(id, { options, seat: seats[0], public: company === "anyone" });
  await takeSeat(api, created, company);
}

/** @param {Api} api @param {string} text A save. */
export async function load(api, text) {
  await takeSeat(api, await api.request("POST", "/runs/import", text), "bots");
}

/**
 * Take the creator's seat of a new run, or else its first.
 * @param {Api} api @param {Json} created @param {Company} company
 */
export async function takeSeat(api, { runId, token, ownerToken, spectatorToken, invites = {} }, company) {
  const [first] = token ? [] : Object.keys(invites);
  const others = Object.fromEntries(Object.entries(invites).filter(([seat]) => seat !== first));
  const own = first
    ? (await api.claim(runId, invites[first])).token
    : (token ?? ownerToken ?? spectatorToken);
  const run = `/runs/${encodeURIComponent(runId)}`;
  const { seatId } = await api.request("GET", run, undefined, own);
  // Passing at once tells a person that there was no answer to give. The AI learns nothing from it.
  if (seatId && company === "bots")
    await api.request("PUT", `${run}/pass-settings`, { whenNoResponse: true }, own);
  sitAt({ runId, seatId, token: own, spectatorToken, [company === "bots" ? "bots" : "invites"]: others });
}

/** Wait for opponents until `signal` is aborted. @param {Api} api @param {string} encounterId @param {AbortSignal} signal */
export async function quickMatch(api, encounterId, signal) {
  try {
    sitAt(await api.quickMatch(encounterId, signal));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

// Opens the screen that the address names.

import { Api, newId } from "../tiltyard.mjs";
import { byId, render } from "./dom.js";
import { gameKey, sitAt } from "./links.js";
import { Lobby } from "./lobby/lobby.js";
import { explain } from "./notices.js";
import { Sitting } from "./play/sitting.js";
import { claims, games } from "./shelf.js";
import { followPointer } from "./tooltip.js";
import { interlude } from "./views/interlude.js";

/** @typedef {{open(): Promise<void>, close(): void}} Screen */

const api = new Api(new URL(".", location.href).href);
/** @type {Screen | undefined} */
let current;

/** @param {URLSearchParams} address @returns {Screen} */
function screenAt(address) {
  const { run: runId, seat: seatId, invite, token } = Object.fromEntries(address);
  if (!runId) return new Lobby(api);
  if (token) return new Sitting(api, { runId, token });
  if (invite) return { open: () => accept(runId, invite), close() {} };
  const game = games.get(gameKey({ runId, seatId }));
  if (!game) throw new Error("This browser has no seat at that game. Ask its player for an invite link.");
  return new Sitting(api, game);
}

/** @param {string} runId @param {string} invite */
async function accept(runId, invite) {
  const claimId = claims.get(invite) ?? newId();
  claims.put(invite, claimId);
  sitAt({ runId, ...(await api.claim(runId, invite, claimId)) }, "replace");
}

async function navigate() {
  const address = location.hash;
  current?.close();
  render(byId("app"), interlude("Setting the table…"));
  try {
    current = screenAt(new URLSearchParams(address.slice(1)));
    await current.open();
  } catch (error) {
    if (location.hash !== address) return;
    current?.close();
    render(byId("app"), interlude(explain(error), true));
  }
}

followPointer();
addEventListener("hashchange", navigate);
navigate();

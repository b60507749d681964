// The entry point. It opens the screen that the URL's fragment names.

import { Api, newId } from "../tiltyard.mjs";
import { byId, render } from "./dom.js";
import { gameKey, openGame } from "./links.js";
import { Lobby } from "./lobby/lobby.js";
import { errorMessage } from "./notices.js";
import { GameScreen } from "./play/game-screen.js";
import { storedClaimIds, storedGames } from "./storage.js";
import { installTooltip } from "./tooltip.js";
import { messageScreen } from "./views/message-screen.js";

/** @typedef {{open(): Promise<void>, close(): void}} Screen */

const api = new Api(new URL(".", location.href).href);
/** @type {Screen | undefined} */
let currentScreen;

/** @param {URLSearchParams} fragment @returns {Screen} */
function screenFor(fragment) {
  const { run: runId, seat: seatId, invite, token } = Object.fromEntries(fragment);
  if (!runId) return new Lobby(api);
  if (token) return new GameScreen(api, { runId, token });
  if (invite) return { open: () => acceptInvite(runId, invite), close() {} };
  const game = storedGames.get(gameKey({ runId, seatId }));
  if (!game) throw new Error("This browser has no seat at that game. Ask its player for an invite link.");
  return new GameScreen(api, game);
}

/** @param {string} runId @param {string} invite */
async function acceptInvite(runId, invite) {
  const claimId = storedClaimIds.get(invite) ?? newId();
  storedClaimIds.put(invite, claimId);
  openGame({ runId, ...(await api.claim(runId, invite, claimId)) }, "replace");
}

async function navigate() {
  const fragment = location.hash;
  currentScreen?.close();
  render(byId("app"), messageScreen("Setting the table…"));
  try {
    currentScreen = screenFor(new URLSearchParams(fragment.slice(1)));
    await currentScreen.open();
  } catch (error) {
    if (location.hash !== fragment) return;
    currentScreen?.close();
    render(byId("app"), messageScreen(errorMessage(error), true));
  }
}

installTooltip();
addEventListener("hashchange", navigate);
navigate();

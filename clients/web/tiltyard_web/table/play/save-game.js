// Saves a game in this browser, or downloads its save or replay as a file.

import { notify } from "../notices.js";
import { storedSaves } from "../storage.js";

/** @import {GameScreen} from "./game-screen.js" */

/** @param {GameScreen} screen */
export async function saveInBrowser(screen) {
  const { name: title, icon } = screen.playback.board.gameAppearance;
  const text = JSON.stringify(await screen.request("GET", "/save"));
  storedSaves.put(screen.game.runId, { title, icon, text });
  notify("Saved. Load it from the lobby.");
}

/** @param {GameScreen} screen @param {"save" | "replay"} what */
export async function download(screen, what) {
  const text = JSON.stringify(await screen.request("GET", `/${what}`));
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  const name = `${screen.playback.board.run.modeId}-${screen.connection.head.sequence}.${what}.json`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Saves of solo games, in this browser or in a file.

import { notify } from "../notices.js";
import { saves } from "../shelf.js";

/** @import {Sitting} from "./sitting.js" */

/** @param {Sitting} sitting */
export async function saveInBrowser(sitting) {
  const { name: title, icon } = sitting.playback.board.title;
  const text = JSON.stringify(await sitting.request("GET", "/save"));
  saves.put(sitting.game.runId, { title, icon, text });
  notify("Saved. Load it from the lobby.");
}

/** @param {Sitting} sitting @param {"save" | "replay"} what */
export async function download(sitting, what) {
  const text = JSON.stringify(await sitting.request("GET", `/${what}`));
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  const name = `${sitting.playback.board.run.modeId}-${sitting.connection.head.sequence}.${what}.json`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

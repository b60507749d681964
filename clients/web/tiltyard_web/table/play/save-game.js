// Saves a game in this browser, or downloads its save or replay as a file. Each is of the point that the table
// shows, which may be an earlier one.

import { describeProgress } from "../lobby/game-summary.js";
import { notify } from "../notices.js";
import { storedSaves } from "../storage.js";
import { t } from "../words.js";

/** @import {GameScreen} from "./game-screen.js" */

/** Each point has its own key, so that no save overwrites another. @param {GameScreen} screen */
export async function saveInBrowser(screen) {
  const { board, sequence, text } = await exportShownPoint(screen, "save");
  const { name: title, emoji: icon = "" } = board.gameAppearance;
  storedSaves.put(`${screen.game.runId}/${sequence}`, {
    title,
    icon,
    text,
    progress: describeProgress(board),
  });
  notify(t("saves.saved"));
}

/** @param {GameScreen} screen @param {"save" | "replay"} what */
export async function download(screen, what) {
  const { board, sequence, text } = await exportShownPoint(screen, what);
  downloadText(`${board.run.modeId}-${sequence}.${what}.json`, text);
}

/** @param {string} name @param {string} text JSON. */
export function downloadText(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {GameScreen} screen @param {"save" | "replay"} what */
async function exportShownPoint(screen, what) {
  const { connection, playback, timeline } = screen;
  const { view, head } = connection;
  const present = { board: playback.board.withView(view).withNumbers(head.numbers), sequence: head.sequence };
  const { board, sequence } = timeline.point ?? present;
  return {
    board,
    sequence,
    text: JSON.stringify(await screen.request("GET", `/${what}?sequence=${sequence}`)),
  };
}

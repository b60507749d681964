// Starts a game from a save, and says what a file is if it is not one.

import { loadCatalogue } from "../catalogue.js";
import { Explained, explainRefusals } from "../errors.js";
import { openDerivedRun } from "./start-game.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */

const OTHER_VERSION =
  "This save is of a game, or a version of one, that this server lacks. Load it where it was made.";
const refusedSave = (/** @type {string} */ cause) => `This save cannot be loaded. ${cause} Load another one.`;

/** @param {Api} api @param {string} text */
export async function loadSave(api, text) {
  const { revision } = readSave(text);
  await loadCatalogue(api, revision).catch(explainRefusals({ not_found: OTHER_VERSION }));
  const created = await api.importSave(text).catch(
    explainRefusals({
      malformed: "This save has been changed, and parts of it are missing or wrong. Load another copy of it.",
      illegal: refusedSave,
      forbidden: "This save is of a game between players that was not over. Load a solo game's save.",
      too_large: "This save is too large for this server. Ask whoever runs it to load it.",
    }),
  );
  await openDerivedRun(api, created, { isFromSave: true });
}

/** @param {string} text @returns {Json} */
function readSave(text) {
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    if (/^\s*(\{|$)/.test(text))
      throw new Explained("This file is cut off or damaged. Copy it again, or load another save.");
  }
  if (Array.isArray(file?.actions))
    throw new Explained("This file is a replay, not a save. Load a file that “Save to a file” has made.");
  if (typeof file?.revision !== "string" || !("format" in file))
    throw new Explained("This file is not a save. Load one that “Save to a file” in a game's menu has made.");
  return file;
}

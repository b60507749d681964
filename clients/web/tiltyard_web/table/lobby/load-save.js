// Starts a game from a save, and says what a file is if it is not one.

import { loadCatalogue } from "../catalogue.js";
import { Explained, explainRefusals } from "../errors.js";
import { t } from "../words.js";
import { joinDerivedRun } from "./start-game.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */

/** @param {Api} api @param {string} text */
export async function loadSave(api, text) {
  const { revision } = readSave(text);
  await loadCatalogue(api, revision).catch(explainRefusals({ not_found: "saves.otherVersion" }));
  const created = await api.importSave(text).catch(
    explainRefusals({
      malformed: "saves.changed",
      illegal: "saves.refused",
      forbidden: "saves.notOver",
      too_large: "saves.tooLarge",
    }),
  );
  return joinDerivedRun(api, created, { isFromSave: true });
}

/** @param {string} text @returns {Json} */
function readSave(text) {
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    if (/^\s*(\{|$)/.test(text)) throw new Explained(t("saves.damaged"));
  }
  if (Array.isArray(file?.actions)) throw new Explained(t("saves.isReplay"));
  if (typeof file?.revision !== "string" || !("format" in file)) throw new Explained(t("saves.notASave"));
  return file;
}

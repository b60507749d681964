// Players' names: this browser's own, and the form in which anyone's is shown.

import { h } from "./dom.js";
import { tryOrNotify } from "./notices.js";
import { storedSettings } from "./storage.js";
import { t } from "./words.js";

/** @import {Json} from "../tiltyard.mjs" */

const MAX_NAME_LENGTH = 24;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
/** @type {WeakMap<Json, string>} */
const nameByProfile = new WeakMap();

/** It is undefined until the player has given a name or declined to. @returns {string | undefined} */
export const ownName = () => storedSettings.get("name");

/** @param {string} name */
export const setOwnName = (name) => storedSettings.put("name", name);

export function ownProfile() {
  const name = ownName()?.trim();
  return name ? { name } : undefined;
}

/** A field that stores the name as it is typed. */
export function nameField() {
  const oninput = (/** @type {Event} */ event) =>
    tryOrNotify(() => setOwnName(/** @type {HTMLInputElement} */ (event.target).value));
  return h("label.field", null, t("name.label"), nameInput({ value: ownName() ?? "", oninput }));
}

/** @param {Json} [props] */
export function nameInput(props) {
  return h("input", {
    maxlength: MAX_NAME_LENGTH,
    placeholder: t("name.optional"),
    autocomplete: "nickname",
    ...props,
  });
}

/**
 * A seat's name, or "" if it has none.
 * @param {Record<string, Json> | undefined} profiles @param {string} seatId
 */
export function playerName(profiles, seatId) {
  if (!profiles || !Object.hasOwn(profiles, seatId)) return "";
  const profile = profiles[seatId];
  if (!nameByProfile.has(profile)) nameByProfile.set(profile, displayName(String(profile.name ?? "")));
  return nameByProfile.get(profile) ?? "";
}

/** One short line that cannot disturb the text around it. @param {string} name */
function displayName(name) {
  const line = name
    .replace(/\p{Bidi_Control}/gu, "")
    .replace(/[\p{Cc}\s]+/gu, " ")
    // A pile of accents would cover the lines above.
    .replace(/(\p{M}{3})\p{M}+/gu, "$1")
    .trim();
  if (/^[\p{Default_Ignorable_Code_Point} ]*$/u.test(line)) return "";
  const characters = [...line];
  const short =
    characters.length > MAX_NAME_LENGTH ? `${characters.slice(0, MAX_NAME_LENGTH - 1).join("")}…` : line;
  // Without these isolating marks, the name would pull the numbers after it into its own direction.
  return RIGHT_TO_LEFT.test(short) ? `\u2068${short}\u2069` : short;
}

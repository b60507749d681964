// Translates the server's reasons for refusing a card or a deck. They come in English, or in the pack's own words.

import { language } from "./language.js";
import { tFor } from "./words.js";

/** @import {Catalogue} from "./catalogue.js" */
/** @import {WordKey} from "./words.js" */

/** The English words of the group `server` are the server's own, so each is also the pattern that finds it. */
const PATTERNS = Object.entries(language.english)
  .filter(([key]) => key.split(".")[0] === "server")
  .flatMap(([key, word]) =>
    (typeof word === "string" ? [word] : Object.values(word)).map((form) => ({
      key: /** @type {WordKey} */ (key),
      pattern: new RegExp(`^${form.replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`),
    })),
  );

/** One with no translation stays as it is. @param {string} text @param {Catalogue} catalogue */
export function translateReason(text, catalogue) {
  const own = catalogue.translate(text);
  const found = PATTERNS.find(({ key, pattern }) => language.translated[key] && pattern.test(text));
  if (own !== text || !found) return own;
  const values = { ...found.pattern.exec(text)?.groups };
  values.name &&= catalogue.translate(values.name);
  return tFor("server", found.key.split(".")[1], values) ?? text;
}

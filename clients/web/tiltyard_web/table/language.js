// The language in which the table is shown. It is English until `loadLanguage` has run.

import { words as english } from "./words/en.js";

/** @typedef {Record<keyof typeof english, string | Partial<Record<Intl.LDMLPluralRule, string>>>} Words */

export const language = {
  /** The reader's languages, from the most wanted. A pack may have one that the table lacks. */
  wanted: ["en"],
  /** For numbers, lists and plurals. */
  locale: "en-GB",
  /** @type {Words} */
  english,
  /** A word that is not here is shown in English. @type {Partial<Words>} */
  translated: {},
};

// The language in which the table is shown.

import { words as english } from "./words/en.js";

/** @typedef {Record<keyof typeof english, string | Partial<Record<Intl.LDMLPluralRule, string>>>} Words */

export const language = {
  /** For numbers, lists and plurals. */
  locale: "en-GB",
  /** @type {Words} */
  words: english,
};

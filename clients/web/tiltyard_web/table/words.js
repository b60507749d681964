// Fills in the table's own words. Call these while drawing, since a module loads before the language is known.

import { formatNumber } from "./format.js";
import { language } from "./language.js";

/** @import {Child} from "./dom.js" */
/** @typedef {keyof typeof language.english} WordKey */
/** @typedef {Record<string, string | number | undefined>} Values */

const PLACEHOLDER = /\{(\w+)\}/g;

/** The text of a key, with each `{name}` replaced by that value. @param {WordKey} key @param {Values} [values] */
export function t(key, values = {}) {
  return template(key, values.count).replace(PLACEHOLDER, (_, name) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? formatNumber(value) : value;
  });
}

/**
 * The text for one of the server's codes, whose key is `group.code`. It is undefined if the table has none.
 * @param {string} group @param {string | undefined} code @param {Values} [values]
 */
export function tFor(group, code, values) {
  const key = /** @type {WordKey} */ (`${group}.${code}`);
  return key in language.english ? t(key, values) : undefined;
}

/** @param {WordKey} key @param {Record<string, Child>} elements By placeholder. @returns {Child[]} */
export function tWithElements(key, elements) {
  return template(key)
    .split(PLACEHOLDER)
    .map((piece, index) => (index % 2 ? elements[piece] : piece));
}

/** @param {(string | false | undefined)[]} sentences The empty ones are left out. */
export function joinSentences(sentences) {
  return sentences.filter(Boolean).join(t("format.sentenceGap"));
}

/** A name that stands before its explanation: "Block. ". @param {string} name */
export function leadIn(name) {
  return t("format.term", { name }) + t("format.sentenceGap");
}

/** @param {number} min @param {number} max */
export function formatRange(min, max) {
  return min === max ? formatNumber(max) : t(min ? "format.range" : "format.upTo", { min, max });
}

/** @param {WordKey} key @param {unknown} [count] */
function template(key, count) {
  const translated = language.translated[key];
  const forms = translated ?? language.english[key];
  if (typeof forms === "string") return forms;
  return (
    forms[new Intl.PluralRules(translated ? language.locale : "en").select(Number(count))] ??
    forms.other ??
    ""
  );
}

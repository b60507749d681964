// The terms of a pack that its descriptions use without explaining them: statuses, resources that absorb damage,
// traits with a reminder text, and the words of `presentation.keywords`.

import { formatNumber } from "./format.js";

/** @import {Json} from "../tiltyard.mjs" */
/** @import {Appearance, Catalogue} from "./catalogue.js" */
/** @typedef {{name: string, description: string, icon?: import("./dom.js").Child, spec?: Json}} Keyword */

const PLACEHOLDER = /{([^{}\s]+)}/g;
/** A keyword cannot touch such a letter. The scripts left out have no spaces, or join endings to a word. */
const LETTER = String.raw`[^\P{L}\p{sc=Hani}\p{sc=Hang}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}]`;

export class Keywords {
  /** By the name in lower case. @type {Map<string, Keyword>} */
  #byName;
  #catalogue;
  #pattern;

  /** @param {Catalogue} catalogue */
  constructor(catalogue) {
    const { pack, presentation, shields } = catalogue;
    /** @type {Keyword[]} */
    const keywords = [
      ...[...shields].map((id) => catalogue.appearance("resource", id)),
      ...(pack.statuses ?? []).map((/** @type {Json} */ one) => catalogue.appearance("status", one.statusId)),
      ...(pack.traits ?? []).map((/** @type {Json} */ { traitId, displayName = "", description = "" }) => ({
        name: displayName.replace(PLACEHOLDER, "").trim(),
        description: description.replace(PLACEHOLDER, (/** @type {string} */ _, /** @type {string} */ name) =>
          sharedValue(catalogue, traitId, name),
        ),
        spec: { traitId },
      })),
      ...Object.entries(presentation.keywords ?? {}).map(([name, text]) => ({
        name,
        description: `${text}`,
      })),
    ].filter(({ name, description }) => name && description);
    this.#catalogue = catalogue;
    this.#byName = new Map(keywords.map((keyword) => [keyword.name.toLowerCase(), keyword]));
    const names = keywords
      .map(({ name }) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
      .sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(`(?<!${LETTER})((?:${names.join("|") || "(?!)"})s?)(?!${LETTER})`, "iu");
  }

  /** A text in pieces, each of which is a keyword or has none. @param {string} text */
  split(text) {
    return text
      .split(this.#pattern)
      .map((piece, index) => ({ text: piece, keyword: index % 2 ? this.#keywordFor(piece) : undefined }));
  }

  /**
   * A definition's own keywords, those in its text, and the statuses that it applies.
   * @param {Appearance} appearance @returns {Keyword[]}
   */
  of({ name, description, spec, keywords: own = [] }) {
    const named = this.split(description)
      .flatMap(({ keyword }) => keyword ?? [])
      .filter((keyword) => !own.some((one) => one.spec.traitId === keyword.spec?.traitId));
    const applied = effectsOfType([spec.effects, spec.rules], "APPLY_STATUS").map(({ statusId }) =>
      this.#catalogue.appearance("status", statusId),
    );
    const byName = new Map([...own, ...named, ...applied].map((keyword) => [keyword.name, keyword]));
    if (spec.statusId) byName.delete(name);
    return [...byName.values()].filter((keyword) => keyword.description);
  }

  /** A status must be spelled as its name is, so that "might" is not Might. @param {string} word */
  #keywordFor(word) {
    const keyword = this.#byName.get(word.toLowerCase()) ?? this.#byName.get(word.slice(0, -1).toLowerCase());
    return keyword?.spec?.statusId && word !== keyword.name ? undefined : keyword;
  }
}

/**
 * A number of a trait's text, or "X" unless all that take the trait have the same.
 * @param {Catalogue} catalogue @param {string} traitId @param {string} name
 */
function sharedValue(catalogue, traitId, name) {
  const usual = catalogue.spec("trait", traitId)?.values?.[name];
  const takers = Object.values(catalogue.pack)
    .flat()
    .filter((spec) => spec?.traits?.includes(traitId));
  const levels = takers.flatMap((spec) => [spec, ...(spec.upgrades ?? [])]);
  const isShared = levels.every(({ values }) => (values?.[name] ?? usual) === usual);
  return typeof usual === "number" && isShared ? formatNumber(usual) : "X";
}

/** The effects with this verb, at any depth of a part of a pack. @param {any} part @param {string} type @returns {Json[]} */
export function effectsOfType(part, type) {
  if (typeof part !== "object" || !part) return [];
  const nested = Object.values(part).flatMap((inner) => effectsOfType(inner, type));
  return part.type === type ? [part, ...nested] : nested;
}

// Finds a pack's cards, heroes and relics by what a player types for them.

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @typedef {{kind: "card" | "actor" | "relic", id: string, upgrade: number, name: string}} Named */

export class NameIndex {
  /**
   * From the strictest spelling to the loosest.
   * @type {[(text: string) => string, Map<string, Named[]>][]}
   */
  #spellings = [tidy, (/** @type {string} */ text) => tidy(text).toLowerCase(), simplify].map((spell) => [
    spell,
    new Map(),
  ]);
  /** @type {Set<string>} */
  #allowedCards;

  /**
   * It has every card of the pack, so that the server can say why one is not allowed.
   * @param {Catalogue} catalogue @param {Json} allowed The answer of `/content/loadouts/allowed`.
   */
  constructor(catalogue, allowed) {
    this.#allowedCards = new Set(allowed.deck?.cards.map((/** @type {Json} */ card) => card.cardId));
    const [[, byId], [, byName], [, bySimpleName]] = this.#spellings;
    /** @param {Named["kind"]} kind @param {string} id */
    const add = (kind, id) => {
      const named = { kind, id, upgrade: 0, name: catalogue.appearance(kind, id).name };
      append(byId, tidy(id), named);
      if (simplify(id) !== simplify(named.name)) append(bySimpleName, simplify(id), named);
      const levels = [named];
      for (let upgrade = 1; upgrade <= (catalogue.spec(kind, id)?.upgrades?.length ?? 0); upgrade++) {
        const { name } = catalogue.appearance(kind, id, upgrade);
        if (!levels.some((level) => level.name === name)) levels.push({ kind, id, upgrade, name });
      }
      for (const level of levels) {
        append(byName, tidy(level.name).toLowerCase(), level);
        append(bySimpleName, simplify(level.name), level);
      }
    };
    for (const card of catalogue.pack.cards ?? []) add("card", card.cardId);
    for (const id of allowed.heroIds ?? []) add("actor", id);
    for (const id of allowed.relics?.relicIds ?? []) add("relic", id);
  }

  /**
   * Several are returned only if the text fits them equally well.
   * @param {string} text @param {Named["kind"]} [kind] @returns {Named[]}
   */
  find(text, kind) {
    for (const [spell, index] of this.#spellings) {
      const found = (index.get(spell(text)) ?? []).filter((named) => !kind || named.kind === kind);
      const allowed = found.filter((named) => named.kind === "card" && this.#allowedCards.has(named.id));
      if (found.length) return allowed.length ? allowed : found;
    }
    return [];
  }

  /**
   * The closest name within `limit` typing slips.
   * @param {string} text @param {number} limit @param {Named["kind"]} [kind]
   * @returns {{named: Named, distance: number} | undefined}
   */
  nearest(text, limit, kind) {
    const [typed, [, , [, bySimpleName]]] = [simplify(text), this.#spellings];
    let best;
    for (const [name, candidates] of bySimpleName) {
      const named = candidates.find((one) => !kind || one.kind === kind);
      if (!named || Math.abs(name.length - typed.length) > limit) continue;
      const distance = editDistance(typed, name);
      if (distance <= limit) [best, limit] = [{ named, distance }, distance - 1];
    }
    return best;
  }
}

/** Undoes what word processors and web pages do to a text. @param {string} text */
export function tidy(text) {
  return text
    .replace(/[‘’ʼ´`]/g, "'")
    .normalize("NFKC")
    .replace(/\p{Cf}|\ufe0f/gu, "")
    .replace(/[“”„]/g, '"')
    .replace(/[\p{Pd}−]/gu, "-")
    .replace(/\s+/g, " ")
    .trim();
}

/** A text without its case, accents, apostrophes, commas and word separators. @param {string} text */
export function simplify(text) {
  return tidy(text)
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f']/g, "")
    .replace(/(?<=\p{L}),?[ _-](?=[\p{L}\d])/gu, "");
}

/** @param {Map<string, Named[]>} index @param {string} key @param {Named} named */
function append(index, key, named) {
  (index.get(key) ?? index.set(key, []).get(key))?.push(named);
}

/** The fewest letters to add, drop, change or swap. @param {string} from @param {string} to */
function editDistance(from, to) {
  let previous = Array.from({ length: to.length + 1 }, (_, column) => column);
  let beforePrevious = previous;
  for (let i = 1; i <= from.length; i++) {
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      const isSwap = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      const change = previous[j - 1] + Number(from[i - 1] !== to[j - 1]);
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, change, isSwap ? beforePrevious[j - 2] + 1 : change);
    }
    [beforePrevious, previous] = [previous, row];
  }
  return previous[to.length];
}

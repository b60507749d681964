// A loadout as text: it writes one, and reads one as players type or paste it.

import { formatList } from "../format.js";
import { t } from "../words.js";
import { countCards, MAX_COPIES, withCopies } from "./loadout.js";
import { NameIndex, simplify, tidy } from "./name-index.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {DeckItem, Loadout} from "./loadout.js" */
/** @import {Named} from "./name-index.js" */
/**
 * @typedef {{name: string, count: number, upgrade?: number, kind?: Named["kind"]}} Split One way to cut a line.
 */
/** @typedef {Named & {count: number}} Entry */
/**
 * @typedef {object} UnreadLine
 * @property {number} number The first line is 1.
 * @property {string} text As it was typed.
 * @property {string} problem
 * @property {string[]} fixes Lines that it may have meant.
 */
/** @typedef {{loadout: Loadout & {deck: DeckItem[]}, unread: UnreadLine[], headings: string[]}} Reading */

export const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 200;
// Finding the nearest name is slow, so only this many lines get one.
const MAX_SUGGESTIONS = 50;

/** The ways to write a number of copies. */
const COUNTED = [
  /^(?<count>\d+)(?: ?[×*] ?| ?x |x| ?[,;:|] ?| - | )(?<name>.+)$/i,
  /^[x×] ?(?<count>\d+) (?<name>.+)$/i,
  /^[([](?<count>\d+)[x×]?[)\]] ?(?<name>.+)$/i,
  /^(?<name>.+?)(?: -|[,:])?(?: x ?| ?[×*] ?)(?<count>\d+)$/i,
  /^(?<name>.+?)(?: ?[,;:|] ?| - | )(?<count>\d+)[x×]?$/i,
  /^(?<name>.+?) ?[([][x×]? ?(?<count>\d+)[x×]?[)\]]$/i,
];
const LABELLED = /^(?:(?<hero>hero)|relics?) ?: ?(?<name>.+)$/i;
const UPGRADED = /^(?<name>.+?) ?\+(?<level>\d*)$/;
// A dash directly before a digit is a minus sign.
const BULLET = /^(?:[•◦▪‣·●] ?|[-*+>] |[-*](?=\p{L}))/u;
const ORDINAL = /^\d+[.)] /;
// A spreadsheet's error, such as #REF!, is no comment.
const COMMENT = /^(?:#(?!N\/A\b|[A-Z/\d]+[!?])|\/\/)/;
const TRAILING_COMMENT = / (?:#|\/\/).*$/;
// `tidy` has turned the backticks of a code fence into apostrophes.
const RULER = /^(?:[-=_*~'.,;| ]*|'''\w+)$/;
const SIDEBOARD = /^(?:side|maybe)(?:board|deck)?$/;
/** The words of any game's headings. The pack's tags are added to them. */
const HEADING_WORDS =
  "deck decklist list main maindeck mainboard my card total other hero relic name count qty quantity copy amount";

export class DeckLists {
  #catalogue;
  #index;
  #headingWords;

  /** @param {Catalogue} catalogue @param {Json} allowed The answer of `/content/loadouts/allowed`. */
  constructor(catalogue, allowed) {
    const { cards = [], traits = [] } = catalogue.pack;
    const tags = [...cards, ...traits].flatMap((/** @type {Json} */ spec) => spec.tags ?? []);
    const printedTags = Object.values(catalogue.presentation.tags ?? {});
    this.#catalogue = catalogue;
    this.#index = new NameIndex(catalogue, allowed);
    this.#headingWords = new Set(
      wordsOf([HEADING_WORDS, ...tags, ...printedTags].join(" ")).flatMap(withPlurals),
    );
  }

  /** @param {Loadout} loadout */
  write({ deck = [], heroId, relics = [] }) {
    const lines = [
      ...(heroId ? [this.#writeLine({ kind: "actor", id: heroId, upgrade: 0, count: 1 })] : []),
      ...relics.map((id) => this.#writeLine({ kind: "relic", id, upgrade: 0, count: 1 })),
      ...deck.map(({ cardId: id, count, upgrade = 0 }) =>
        this.#writeLine({ kind: "card", id, upgrade, count }),
      ),
    ];
    return lines.join("\n");
  }

  /** Every line that is not blank or a comment ends up in one of the three results. @param {string} text */
  read(text) {
    /** @type {Reading} */
    const reading = { loadout: { deck: [] }, unread: [], headings: [] };
    const lines = text.split(LINE_BREAK);
    if (lines.length > MAX_LINES) {
      const problem = t("list.tooManyLines", { count: MAX_LINES });
      reading.unread.push({ number: MAX_LINES + 1, text: lines[MAX_LINES], problem, fixes: [] });
      return reading;
    }
    for (const [index, typed] of lines.entries()) {
      const fault = this.#readLine(typed, reading);
      if (fault) reading.unread.push({ number: index + 1, text: typed, fixes: [], ...fault });
    }
    return reading;
  }

  /**
   * @param {string} typed @param {Reading} reading @returns {{problem: string, fixes?: string[]} | undefined}
   */
  #readLine(typed, reading) {
    const cells = cellsOf(typed);
    const line = joinCells(cells) || cells.join(" ");
    const isRemark = COMMENT.test(line) || RULER.test(line);
    if (line.length > MAX_LINE_LENGTH) return isRemark ? undefined : { problem: t("list.tooLong") };
    const entries = this.#entriesOf(line);
    if (entries.length === 1) return addEntry(reading.loadout, entries[0]);
    if (entries.length > 1) {
      const fixes = entries.map((entry) => this.#writeLine(entry));
      const meanings = formatList(fixes.map(quote), "disjunction");
      return { problem: t("list.ambiguous", { meanings }), fixes };
    }
    if (isRemark) return undefined;
    const bare = line.replace(BULLET, "").replace(TRAILING_COMMENT, "");
    if (SIDEBOARD.test(wordsOf(bare).join(""))) return { problem: t("list.sideboard") };
    if (this.#isHeading(bare)) return void reading.headings.push(tidy(typed));
    if (cells.length > 2) return { problem: t("list.tooManyCells") };
    const others = cells.filter((cell) => !this.#index.find(cell).length);
    if (cells.length === 2 && others.length === 1 && !joinCells(cells))
      return { problem: t("list.badCount", { text: quote(others[0]) }) };
    const nearest = reading.unread.length < MAX_SUGGESTIONS && this.#nearestEntry(bare);
    return nearest
      ? { problem: t("list.nearest", { name: nearest.name }), fixes: [this.#writeLine(nearest)] }
      : { problem: t("list.noCard") };
  }

  /**
   * Everything that a line can mean. It is tried whole first, since a name may look like a bullet.
   * @param {string} line
   */
  #entriesOf(line) {
    const unlisted = line.replace(BULLET, "");
    for (const text of new Set([line, unlisted, unlisted.replace(TRAILING_COMMENT, "")])) {
      const entries = this.#lookUp(splitsOf(text));
      // "Catch 22" is one card of that name, and not 22 of it by the id "catch".
      const asWhole = entries.filter(({ name, count }) => count === 1 && simplify(name) === simplify(text));
      const isOneCard = asWhole.length === 1 && entries.every(({ id }) => id === asWhole[0].id);
      if (entries.length) return isOneCard ? asWhole : entries;
    }
    // In "3. Spark" the number may be a place in the list or a count, so only a line with both is read.
    return ORDINAL.test(line) ? this.#lookUp(countedSplits(line.replace(ORDINAL, ""))) : [];
  }

  /** @param {Split[]} splits @returns {Entry[]} */
  #lookUp(splits) {
    const entries = splits.flatMap((split) => {
      const exact = this.#index.find(split.name, split.kind);
      const { name, upgrade = 0 } = exact.length ? split : withoutUpgrade(split);
      const found = exact.length || !upgrade ? exact : this.#index.find(name, "card");
      return found.map((named) => ({ ...named, count: split.count, upgrade: named.upgrade + upgrade }));
    });
    return [...new Map(entries.map((entry) => [entryKey(entry), entry])).values()];
  }

  /**
   * A heading ends with a colon or has only known words, and is not close to a name.
   * @param {string} line
   */
  #isHeading(line) {
    const words = wordsOf(line);
    const hasOnlyKnownWords = words.every((word) => this.#headingWords.has(word));
    if (!words.length || !(hasOnlyKnownWords || /^\D.*:$/.test(line))) return false;
    if (/^\d/.test(line) && !/^cards?\b/.test(words.join(" "))) return false;
    const phrase = words.join("");
    return !this.#index.nearest(phrase, Math.max(1, Math.floor(phrase.length / 3)));
  }

  /** @param {string} line @returns {Entry | undefined} */
  #nearestEntry(line) {
    const guesses = splitsOf(line.replace(ORDINAL, "").replace(/:$/, "")).flatMap((split) => {
      const { name, count, kind, upgrade = 0 } = withoutUpgrade(split);
      const near = this.#index.nearest(name, Math.round(simplify(name).length * 0.4), kind);
      return near
        ? { ...near.named, count, upgrade: near.named.upgrade + upgrade, distance: near.distance }
        : [];
    });
    return guesses.sort((a, b) => a.distance - b.distance)[0];
  }

  /** The plainest line that reads back as this entry and nothing else. @param {Omit<Entry, "name">} entry */
  #writeLine(entry) {
    const { kind, id, upgrade, count } = entry;
    const starts = {
      actor: ["Hero: "],
      relic: ["Relic: "],
      card: [`${count} `, `${count}x `, `${count} × `],
    }[kind];
    const lines = [tidy(this.#catalogue.appearance(kind, id).name), id].flatMap((name) =>
      starts.map((start) => `${start}${name}${upgrade ? ` +${upgrade}` : ""}`),
    );
    const readsBack = (/** @type {string} */ line) =>
      line.length <= MAX_LINE_LENGTH && this.#entriesOf(line).map(entryKey).join() === entryKey(entry);
    return lines.find(readsBack) ?? lines[starts.length];
  }
}

/**
 * Returns the problem, if the entry cannot be added.
 * @param {Reading["loadout"]} loadout @param {Entry} entry
 */
function addEntry(loadout, { kind, id, upgrade, count }) {
  if (kind === "card") {
    if (countCards(loadout.deck, id) + count > MAX_COPIES)
      return { problem: t("list.tooManyCopies", { count: MAX_COPIES }) };
    if (upgrade > MAX_COPIES) return { problem: t("list.tooManyUpgrades") };
    loadout.deck = withCopies(loadout.deck, { cardId: id, count, upgrade });
  } else if (kind === "actor") {
    if (count !== 1 || loadout.heroId) return { problem: t("list.oneHero") };
    loadout.heroId = id;
  } else {
    if (count !== 1 || loadout.relics?.includes(id)) return { problem: t("list.relicOnce") };
    loadout.relics = [...(loadout.relics ?? []), id];
  }
}

/** The cells of a spreadsheet's row that are not empty. @param {string} row */
function cellsOf(row) {
  return row
    .split("\t")
    .map((cell) =>
      tidy(cell)
        .replace(/^"([^"]*)"$/, "$1")
        .replace(/^(\d+)\.0+$/, "$1"),
    )
    .filter(Boolean);
}

/** A count and a name as one line. The cells tell which number is the count. @param {string[]} cells */
function joinCells(cells) {
  const [counts, names] = [true, false].map((wanted) =>
    cells.filter((cell) => /^\d+$/.test(cell) === wanted),
  );
  return counts.length === 1 && names.length === 1 && !COMMENT.test(cells[0]) && `${counts[0]} × ${names[0]}`;
}

/** @param {string} text @returns {Split[]} */
function splitsOf(text) {
  const labelled = LABELLED.exec(text)?.groups;
  /** @type {Split[]} */
  const asLabelled = labelled
    ? [{ name: labelled.name, count: 1, kind: labelled.hero ? "actor" : "relic" }]
    : [];
  return [...asLabelled, ...countedSplits(text), { name: text, count: 1 }];
}

/** @param {string} text @returns {Split[]} */
function countedSplits(text) {
  // "3 X Ray" is also three of a name that starts with an X.
  return [...COUNTED, /^(?<count>\d+) (?<name>.+)$/].flatMap((pattern) => {
    const groups = pattern.exec(text)?.groups;
    const names = groups ? new Set([groups.name, groups.name.replace(/^"(.+)"$/, "$1")]) : [];
    return [...names].map((name) => ({ name, count: Number(groups?.count) }));
  });
}

/** @param {Split} split @returns {Split} */
function withoutUpgrade(split) {
  const groups = UPGRADED.exec(split.name)?.groups;
  return groups ? { ...split, name: groups.name, upgrade: Number(groups.level || 1) } : split;
}

/** @param {Omit<Entry, "name">} entry */
const entryKey = ({ kind, id, upgrade, count }) => `${kind} ${id} ${upgrade} ${count}`;

/** @param {string} text */
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];

/** @param {string} word */
const withPlurals = (word) => [word, `${word}s`, `${word}es`, word.replace(/y$/, "ies")];

/** @param {string} text */
const quote = (text) => t("format.quoted", { text });

// A loadout as the server takes it, and the changes that a deck builder makes to its deck.

/** @import {Json} from "../../tiltyard.mjs" */
/** @typedef {{cardId: string, count: number, upgrade?: number}} DeckItem */
/** @typedef {string | {definitionId: string, abilities?: string[], relics?: string[]}} TeamMember */
/** @typedef {{definitionId: string, abilities: string[], relics: string[]}} Member */
/** @typedef {{deck?: DeckItem[], heroId?: string, relics?: string[], team?: TeamMember[]}} Loadout */

/** The server reads no larger `count`. */
export const MAX_COPIES = 1000;

/**
 * The loadout of a preset or a view, with one item for each card and level.
 * @param {Json} source @returns {Loadout}
 */
export function loadoutOf({ deck, heroId, relics = [], team }) {
  const items = deck?.map((/** @type {Json | string} */ item) =>
    typeof item === "string" ? { cardId: item } : item,
  );
  return { deck: items?.reduce(withCopies, []), heroId, relics, team };
}

/** @param {Loadout} loadout @returns {Member[]} */
export function membersOf({ team = [] }) {
  return team.map((member) => ({
    abilities: [],
    relics: [],
    ...(typeof member === "string" ? { definitionId: member } : member),
  }));
}

/**
 * A negative `count` takes copies out.
 * @param {DeckItem[]} deck @param {{cardId: string, count?: number, upgrade?: number}} change
 * @returns {DeckItem[]}
 */
export function withCopies(deck, { cardId, count = 1, upgrade = 0 }) {
  const index = deck.findIndex((item) => item.cardId === cardId && (item.upgrade ?? 0) === upgrade);
  const item = {
    cardId,
    count: Math.min(MAX_COPIES, (deck[index]?.count ?? 0) + count),
    ...(upgrade && { upgrade }),
  };
  return (index < 0 ? [...deck, item] : deck.with(index, item)).filter((one) => one.count > 0);
}

/** The number of cards, or of one card at any level. @param {DeckItem[]} [deck] @param {string} [cardId] */
export function countCards(deck = [], cardId = undefined) {
  return deck.reduce((sum, item) => sum + (!cardId || item.cardId === cardId ? item.count : 0), 0);
}

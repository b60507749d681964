// What the table keeps in localStorage. Browsers hold these keys and fields already, so they cannot be
// renamed.

import { Explained } from "./errors.js";
import { t } from "./words.js";

/**
 * @typedef {object} StoredGame A seat at a run, or a spectator's access to it.
 * @property {string} runId
 * @property {string} token
 * @property {string} [seatId] A spectator has none.
 * @property {string} [spectatorToken]
 * @property {Record<string, string>} [bots] The invites of the seats that the server's bot plays.
 * @property {Record<string, string>} [invites] The invites for friends, until they are known to be used.
 * @property {Record<string, string>} [seatTokens] Every seat's token, if this browser plays them all.
 * @property {string} [ownInvite] The invite by which this seat was claimed.
 * @property {string} [title]
 * @property {string} [icon]
 * @property {boolean} [isOver]
 * @property {string} [origin] "branch" or "import".
 * @property {boolean} [isFromSave] It is an import or a branch of one, and so has no replay.
 * @property {import("./lobby/game-summary.js").GameSummary} [summary]
 */
/** @typedef {{title: string, icon: string, text: string, progress?: string}} StoredSave */

/**
 * A collection in localStorage. Each item has its own key, so that two tabs never overwrite each other's items.
 * @template T
 */
class LocalStore {
  #prefix;
  #limit;
  #isExpendable;

  /**
   * @param {string} name @param {number} [limit] The oldest expendable items beyond this many are forgotten.
   * @param {(item: T) => unknown} [isExpendable]
   */
  constructor(name, limit = Infinity, isExpendable = () => true) {
    this.#prefix = `tiltyard/${name}/`;
    this.#limit = limit;
    this.#isExpendable = isExpendable;
  }

  /** @param {string} id @returns {T | undefined} */
  get(id) {
    return this.#read(id)?.item;
  }

  /** @param {string} id @param {T} item */
  put(id, item) {
    const expendable = this.list().filter((old) => this.#isExpendable(old.item));
    for (const old of expendable.slice(this.#limit)) this.remove(old.id);
    this.#write(id, item, Date.now());
  }

  /**
   * It does nothing if the item has been removed.
   * @param {string} id @param {Partial<T>} changes @param {number} [time] By default the item keeps its place.
   */
  update(id, changes, time) {
    const old = this.#read(id);
    if (old) this.#write(id, { ...old.item, ...changes }, time ?? old.time);
  }

  /** @param {string} id */
  remove(id) {
    localStorage.removeItem(this.#prefix + id);
  }

  /** The newest first. */
  list() {
    return Object.keys(readableStorage() ?? {})
      .filter((key) => key.startsWith(this.#prefix))
      .flatMap((key) => this.#read(key.slice(this.#prefix.length)) ?? [])
      .sort((a, b) => b.time - a.time);
  }

  /** @param {string} id @param {T} item @param {number} time */
  #write(id, item, time) {
    try {
      localStorage.setItem(this.#prefix + id, JSON.stringify({ time, item }));
    } catch {
      throw new Explained(t("error.noStorage"));
    }
  }

  /** @param {string} id @returns {{id: string, time: number, item: T} | undefined} */
  #read(id) {
    const text = readableStorage()?.getItem(this.#prefix + id);
    return text ? { id, ...JSON.parse(text) } : undefined;
  }
}

/** A browser that blocks a site's data throws at the very name. A link with a token needs no storage. */
function readableStorage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** @type {LocalStore<StoredGame>} */
export const storedGames = new LocalStore("game", 500, (game) => game.isOver);
/** @type {LocalStore<StoredSave>} */
export const storedSaves = new LocalStore("save");
/**
 * The `claimId` of each invite, so that a link can be opened again, and of each search for a quick match.
 * @type {LocalStore<string>}
 */
export const storedClaimIds = new LocalStore("claim", 200);
/** @type {LocalStore<{modeId: string, name: string, loadout: import("./decks/loadout.js").Loadout}>} */
export const storedDecks = new LocalStore("deck");
/** @type {LocalStore<any>} */
export const storedSettings = new LocalStore("setting");

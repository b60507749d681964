// What the table keeps in localStorage. Browsers hold these keys and fields already, so they cannot be
// renamed.

/**
 * @typedef {object} StoredGame A seat at a run, or a spectator's access to it.
 * @property {string} runId
 * @property {string} token
 * @property {string} [seatId] A spectator has none.
 * @property {string} [spectatorToken]
 * @property {Record<string, string>} [bots] The invites of the seats that the server's bot plays.
 * @property {Record<string, string>} [invites] The invites of the seats that are for friends.
 * @property {string} [ownInvite] The invite by which this seat was claimed.
 * @property {string} [title]
 * @property {string} [icon]
 * @property {boolean} [isOver]
 */
/** @typedef {{title: string, icon: string, text: string}} StoredSave */

/**
 * A collection in localStorage. Each item has its own key, so that two tabs never overwrite each other's items.
 * @template T
 */
class LocalStore {
  #prefix;
  #limit;

  /** @param {string} name @param {number} [limit] The oldest items beyond this many are forgotten. */
  constructor(name, limit = Infinity) {
    this.#prefix = `tiltyard/${name}/`;
    this.#limit = limit;
  }

  /** @param {string} id @returns {T | undefined} */
  get(id) {
    return this.#read(id)?.item;
  }

  /** @param {string} id @param {T} item */
  put(id, item) {
    for (const old of this.list().slice(this.#limit)) this.remove(old.id);
    try {
      localStorage.setItem(this.#prefix + id, JSON.stringify({ time: Date.now(), item }));
    } catch {
      throw new Error("This browser's storage is full. Delete a saved game in the lobby.");
    }
  }

  /** @param {string} id */
  remove(id) {
    localStorage.removeItem(this.#prefix + id);
  }

  /** The newest first. */
  list() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .flatMap((key) => this.#read(key.slice(this.#prefix.length)) ?? [])
      .sort((a, b) => b.time - a.time);
  }

  /** @param {string} id @returns {{id: string, time: number, item: T} | undefined} */
  #read(id) {
    const text = localStorage.getItem(this.#prefix + id);
    return text ? { id, ...JSON.parse(text) } : undefined;
  }
}

/** @type {LocalStore<StoredGame>} */
export const storedGames = new LocalStore("game", 200);
/** @type {LocalStore<StoredSave>} */
export const storedSaves = new LocalStore("save");
/** The `claimId` used for each invite, so that a link can be opened again. @type {LocalStore<string>} */
export const storedClaimIds = new LocalStore("claim", 200);
/** @type {LocalStore<{modeId: string, name: string, loadout: import("./decks/loadout.js").Loadout}>} */
export const storedDecks = new LocalStore("deck");
/** @type {LocalStore<any>} */
export const storedSettings = new LocalStore("setting");

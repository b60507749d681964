// What this browser remembers: the games that it sits at, its saves and its settings.

/**
 * @typedef {object} Game A place at a run.
 * @property {string} runId
 * @property {string} token
 * @property {string} [seatId] A spectator has none.
 * @property {string} [spectatorToken]
 * @property {Record<string, string>} [bots] The invites of the seats that the server's bot plays.
 * @property {Record<string, string>} [invites] Those of the seats that are for friends.
 * @property {string} [title]
 * @property {string} [icon]
 * @property {boolean} [isOver]
 */
/** @typedef {{title: string, icon: string, text: string}} Save */

/**
 * Each item has a key of its own, so that two tabs never write over each other.
 * @template T
 */
class Shelf {
  #prefix;
  #most;

  /** @param {string} name @param {number} [most] The oldest items beyond this many are forgotten. */
  constructor(name, most = Infinity) {
    this.#prefix = `tiltyard/${name}/`;
    this.#most = most;
  }

  /** @param {string} id @returns {T | undefined} */
  get(id) {
    return this.#read(id)?.item;
  }

  /** @param {string} id @param {T} item */
  put(id, item) {
    for (const old of this.list().slice(this.#most)) this.remove(old.id);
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

/** @type {Shelf<Game>} */
export const games = new Shelf("game", 200);
/** @type {Shelf<Save>} */
export const saves = new Shelf("save");
/** The `claimId` used for each invite, so that a link can be opened again. @type {Shelf<string>} */
export const claims = new Shelf("claim", 200);
/** @type {Shelf<any>} */
export const settings = new Shelf("setting");

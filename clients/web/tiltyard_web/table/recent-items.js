/**
 * A list that keeps only its newest items. Each gets a `key`, by which `render` recognises its element.
 * @template T
 */
export class RecentItems {
  /** @type {(T & {key: number})[]} */
  items = [];
  #limit;

  /** @param {number} limit */
  constructor(limit) {
    this.#limit = limit;
  }

  /** @param {T} item */
  add(item) {
    this.items.push({ ...item, key: (this.items.at(-1)?.key ?? 0) + 1 });
    if (this.items.length > this.#limit) this.items.shift();
  }

  /** @param {T[]} items Older than all that it has. */
  addEarlier(items) {
    const firstKey = (this.items[0]?.key ?? 1) - items.length;
    const keyed = items.map((item, index) => ({ ...item, key: firstKey + index }));
    this.items = [...keyed, ...this.items].slice(-this.#limit);
  }
}

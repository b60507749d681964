// Fetches and caches the server's hints for one prompt: previews of actions, and each card's cost or the
// reason why it cannot be played.

/** @import {Action, Frame, Json} from "../../tiltyard.mjs" */
/** @typedef {{frames: Frame[], complete: boolean, stoppedAt?: string}} Preview */

export class Hints {
  /** @type {Map<string, any>} */
  #answers = new Map();
  #request;
  #draw;

  /**
   * @param {(method: string, path: string, body?: unknown) => Promise<any>} request Calls a route of the combat.
   * @param {() => void} draw Is called when an answer has come.
   */
  constructor(request, draw) {
    this.#request = request;
    this.#draw = draw;
  }

  /** @param {string} cardId @returns {Json | undefined} */
  evaluation(cardId) {
    const cards = this.#fetchOnce("GET", "/cards/evaluations")?.cards;
    return cards?.find((/** @type {Json} */ card) => card.cardInstanceId === cardId);
  }

  /** @param {Action} action @returns {Preview | undefined} */
  preview(action) {
    return this.#fetchOnce("POST", "/preview", action)?.preview;
  }

  /**
   * Returns undefined until the answer has arrived.
   * @param {string} method @param {string} path @param {unknown} [body]
   */
  #fetchOnce(method, path, body) {
    const key = path + JSON.stringify(body);
    if (!this.#answers.has(key)) {
      this.#answers.set(key, undefined);
      this.#request(method, path, body).then(
        (answer) => {
          this.#answers.set(key, answer);
          this.#draw();
        },
        // A failure is ignored: hints are optional, and a lost connection has its own alert.
        () => {},
      );
    }
    return this.#answers.get(key);
  }
}

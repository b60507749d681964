// The server's routes, as the table calls them.

import { Api } from "../tiltyard.mjs";
import { notifyIfSlow } from "./notices.js";

// A player who has pressed a button should hear of a stopped server soon.
const PATIENCE_SECONDS = 5;

/** @param {string} runId */
export const runPath = (runId) => `/runs/${encodeURIComponent(runId)}`;

export class TableApi extends Api {
  constructor() {
    super(new URL(".", location.href).href, undefined, { patience: PATIENCE_SECONDS });
  }

  /**
   * A request with a `signal` waits for other players, so it is meant to be slow.
   * @type {Api["request"]}
   */
  request(method, path, body, token, signal) {
    const answer = super.request(method, path, body, token, signal);
    return signal ? answer : notifyIfSlow(answer);
  }
}

// Asks for the admin key, checks it, and keeps it for this tab.

import { h } from "../table/dom.js";
import { isRefusal } from "../table/errors.js";
import { Api } from "../tiltyard.mjs";
import { focus, form } from "./forms.js";

/** @import {App} from "./app.js" */

const STORAGE_NAME = "tiltyard/admin-key";
const WRONG_KEY =
  "That is not the admin key, and a creator key is not enough. Ask whoever runs the server: " +
  "“tiltyard admin-key” prints it.";

export const storedKey = {
  get: () => sessionStorage.getItem(STORAGE_NAME) ?? undefined,
  put: (/** @type {string} */ key) => sessionStorage.setItem(STORAGE_NAME, key),
  remove: () => sessionStorage.removeItem(STORAGE_NAME),
};

/** The API of the node that served this page. @param {string} [key] */
export function apiWith(key) {
  return new Api(new URL(".", location.href).href, key);
}

/** @param {string} [key] */
export async function isAdminKey(key) {
  // `fetch` throws on other characters in a header.
  if (!key || /[^ -ÿ]/.test(key)) return false;
  try {
    // Only the admin key may list runs with no filter.
    await apiWith(key).findRuns({ limit: 1 });
    return true;
  } catch (error) {
    if (isRefusal(error, "forbidden")) return false;
    throw error;
  }
}

export class KeyScreen {
  title = "Sign in";

  #app;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  async open() {}

  view() {
    return h(
      "main.console-page.sign-in",
      null,
      h("h1", null, "Support console"),
      form(
        this.#app,
        ({ key }) => this.#signIn(key.trim()),
        h(
          "label",
          null,
          "Admin key",
          h("input", { name: "key", type: "password", autocomplete: "off", onmount: focus }),
        ),
        h("button.button.primary", null, "Sign in"),
      ),
      h("p.hint", null, "The key is kept for this tab only. Sign out when you are done."),
    );
  }

  /** @param {string} key */
  async #signIn(key) {
    if (!key) return this.#app.say("Enter the admin key.", true);
    if (!(await isAdminKey(key))) return this.#app.say(WRONG_KEY, true);
    storedKey.put(key);
    await this.#app.navigate();
  }
}

// The frame around every screen: the key, navigation, messages and the open confirmation.

import { byId, h, render } from "../table/dom.js";
import { isRefusal } from "../table/errors.js";
import { refreshTooltip } from "../table/tooltip.js";
import { Confirmation } from "./confirmation.js";
import { explain } from "./errors.js";
import { GameScreen } from "./game/game-screen.js";
import { apiWith, isAdminKey, KeyScreen, storedKey } from "./key.js";
import { PACKS_LINK } from "./links.js";
import { PacksScreen } from "./packs.js";
import { SearchScreen } from "./search.js";

/** @import {Child} from "../table/dom.js" */
/** @import {Question} from "./confirmation.js" */
/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {(signal: AbortSignal) => Promise<void>} open The signal is aborted when the screen is left.
 * @property {() => Child} view
 */

export class App {
  api = apiWith(storedKey.get());

  /** @type {Screen | undefined} */
  #screen;
  /** @type {Confirmation | undefined} */
  #confirmation;
  /** @type {{text: string, isError: boolean} | undefined} */
  #message;
  #leaving = new AbortController();

  /** Open the screen that the URL's fragment names, or else ask for the key. */
  navigate() {
    this.#leaving.abort();
    this.#leaving = new AbortController();
    this.#confirmation = this.#message = undefined;
    this.api = apiWith(storedKey.get());
    const screen = this.#screenFor(new URLSearchParams(location.hash.slice(1)));
    this.#screen = screen;
    document.title = `${screen.title} · Tiltyard support`;
    this.draw();
    return this.attempt(() => screen.open(this.#leaving.signal));
  }

  /** @param {string} link */
  go(link) {
    if (link !== (location.hash || "#")) history.pushState(null, "", link);
    return this.navigate();
  }

  /** Run `work`, and show its error unless the screen has been left. @param {() => Promise<unknown>} work */
  async attempt(work) {
    const { signal } = this.#leaving;
    if (this.#message?.isError) this.#message = undefined;
    try {
      await work();
    } catch (error) {
      if (!signal.aborted && !(await this.signOutIfKeyChanged(error))) this.say(explain(error), true);
    }
    this.draw();
  }

  /** Returns whether it did. @param {unknown} error */
  async signOutIfKeyChanged(error) {
    if (!isRefusal(error, "forbidden")) return false;
    // A request can be forbidden for other reasons, such as its origin.
    if (await isAdminKey(storedKey.get()).catch(() => true)) return false;
    this.#signOut();
    this.say("The server no longer accepts this tab's key. Enter the current admin key.", true);
    return true;
  }

  /** The message stays until the next one, or the next screen. @param {string} text */
  say(text, isError = false) {
    this.#message = { text, isError };
    this.draw();
  }

  /** @param {Question} question */
  confirm(question) {
    this.#confirmation ??= new Confirmation(this, question, (closed) => {
      if (this.#confirmation === closed) this.#confirmation = undefined;
      this.draw();
    });
    this.draw();
  }

  draw() {
    const message = this.#message;
    const onmount = (/** @type {Element} */ element) => element.scrollIntoView({ block: "nearest" });
    render(
      byId("app"),
      h(
        "div.console",
        null,
        this.#header(),
        h(
          "div.console-messages",
          { role: "alert" },
          message &&
            h(
              "p.console-message",
              { key: message.text, class: { error: message.isError }, onmount },
              message.text,
            ),
        ),
        this.#screen?.view(),
        this.#confirmation?.view(),
      ),
    );
    refreshTooltip();
  }

  /** @param {URLSearchParams} fragment @returns {Screen} */
  #screenFor(fragment) {
    const runId = fragment.get("run");
    if (!storedKey.get()) return new KeyScreen(this);
    if (runId) return new GameScreen(this, runId, fragment.get("as"));
    return fragment.has("packs") ? new PacksScreen(this) : new SearchScreen(this, fragment);
  }

  #signOut() {
    storedKey.remove();
    this.navigate();
  }

  #header() {
    const isOnPacks = this.#screen instanceof PacksScreen;
    return h(
      "header.console-header",
      null,
      h("img", { src: "web/crest.svg", alt: "" }),
      h("b", null, "Support"),
      storedKey.get() &&
        h(
          "nav",
          null,
          h("a.tool", { href: "#", "aria-current": !isOnPacks && "page" }, "Games"),
          h("a.tool", { href: PACKS_LINK, "aria-current": isOnPacks && "page" }, "Packs"),
          h("button.tool", { onclick: () => this.#signOut() }, "Sign out"),
        ),
    );
  }
}

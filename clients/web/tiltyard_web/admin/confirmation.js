// A dialog that says what an action will do, and does it once if it is confirmed.

import { h } from "../table/dom.js";
import { explain } from "./errors.js";

/** @import {Child} from "../table/dom.js" */
/** @import {App} from "./app.js" */
/**
 * @typedef {object} Question
 * @property {string} title
 * @property {() => Child} body
 * @property {string} action The label of the button that confirms.
 * @property {() => Promise<string>} perform Returns the sentence that says what was done.
 */

export class Confirmation {
  #app;
  #question;
  #onClose;
  #isBusy = false;
  #error = "";
  /** @type {HTMLDialogElement | undefined} */
  #dialog;

  /** @param {App} app @param {Question} question @param {(closed: Confirmation) => void} onClose */
  constructor(app, question, onClose) {
    this.#app = app;
    this.#question = question;
    this.#onClose = onClose;
  }

  view() {
    const { title, body, action } = this.#question;
    const busy = { "aria-disabled": this.#isBusy && "true" };
    return h(
      "dialog.confirmation",
      {
        "aria-label": title,
        oncancel: (/** @type {Event} */ event) => {
          if (this.#isBusy) event.preventDefault();
        },
        onclose: () => this.#onClose(this),
        onmount: (/** @type {HTMLDialogElement} */ dialog) => {
          this.#dialog = dialog;
          dialog.showModal();
        },
      },
      h(
        "div.dialog-body",
        null,
        h("header", null, h("h2", null, title)),
        body(),
        this.#error && h("p.console-message.error", { role: "alert" }, this.#error),
        h(
          "div.row",
          null,
          // Cancel comes first and so gets the focus. Enter pressed twice then changes nothing.
          h("button.button", { ...busy, onclick: () => this.#cancel() }, "Cancel"),
          h("button.button.danger", { ...busy, onclick: () => this.#perform() }, action),
        ),
      ),
    );
  }

  #cancel() {
    if (!this.#isBusy) this.#dialog?.close();
  }

  async #perform() {
    if (this.#isBusy) return;
    [this.#isBusy, this.#error] = [true, ""];
    this.#app.draw();
    try {
      const report = await this.#question.perform();
      this.#dialog?.close();
      this.#app.say(report);
    } catch (error) {
      if (await this.#app.signOutIfKeyChanged(error)) return;
      [this.#isBusy, this.#error] = [false, explain(error)];
      // The browser's Back, or a second Escape, can close the dialog while it waits.
      if (this.#dialog?.isConnected) this.#app.draw();
      else this.#app.say(this.#error, true);
    }
  }
}

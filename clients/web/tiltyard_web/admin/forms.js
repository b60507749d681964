// Forms and buttons whose work takes time. Each ignores presses until its work is done.

import { h } from "../table/dom.js";

/** @import {Child} from "../table/dom.js" */
/** @import {App} from "./app.js" */

/**
 * @param {App} app
 * @param {(values: Record<string, string>) => Promise<unknown>} submit
 * @param {Child[]} children
 */
export function form(app, submit, ...children) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const element = /** @type {HTMLFormElement} */ (event.currentTarget);
    const values = [...new FormData(element)].map(([name, value]) => [name, String(value)]);
    runOnce(app, element, () => submit(Object.fromEntries(values)));
  };
  // With "dialog", the browser itself never sends the fields anywhere, such as into the URL.
  return h("form.console-form", { method: "dialog", onsubmit }, children);
}

/** @param {App} app @param {string} label @param {() => Promise<unknown>} work */
export function workButton(app, label, work) {
  const onclick = (/** @type {Event} */ event) =>
    runOnce(app, /** @type {Element} */ (event.currentTarget), work);
  return h("button.button", { onclick }, label);
}

/** @param {HTMLElement} element */
export function focus(element) {
  element.focus();
}

/**
 * The element is not disabled meanwhile, because it would lose the keyboard's focus.
 * @param {App} app @param {Element} element @param {() => Promise<unknown>} work
 */
async function runOnce(app, element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  await app.attempt(work);
  element.ariaBusy = null;
}

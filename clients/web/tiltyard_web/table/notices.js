// Short messages that disappear after a few seconds.

import { byId } from "./dom.js";
import { capitalise } from "./format.js";

const NOTICE_MS = 5000;

/** @param {string} text @param {"success" | "error"} [tone] */
export function notify(text, tone = "success") {
  const notice = Object.assign(document.createElement("p"), {
    className: `notice ${tone}`,
    textContent: text,
  });
  byId("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

/** @param {unknown} error */
export function errorMessage(error) {
  return capitalise(error instanceof Error ? error.message : String(error));
}

/** Run `work`, and show its error as a notice if it fails. @param {() => unknown} work */
export async function tryOrNotify(work) {
  try {
    await work();
  } catch (error) {
    notify(errorMessage(error), "error");
  }
}

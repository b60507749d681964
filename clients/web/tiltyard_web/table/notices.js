// Short messages above the screen: those that disappear after a few seconds, and one for a slow server.

import { byId } from "./dom.js";
import { errorMessage } from "./errors.js";
import { t } from "./words.js";

const NOTICE_MS = { success: 5000, error: 12_000 };
const SLOW_MS = 4000;

/** @type {HTMLElement | undefined} */
let lastNotice;
/** @type {HTMLElement | undefined} */
let slowNotice;
/** @type {Set<Promise<unknown>>} */
const overdue = new Set();

/** @param {string} text @param {"success" | "error"} [tone] */
export function notify(text, tone = "success") {
  dismissNotice();
  const notice = addNotice(text, tone);
  lastNotice = notice;
  setTimeout(() => notice.remove(), NOTICE_MS[tone]);
}

export function dismissNotice() {
  lastNotice?.remove();
}

/** Run `work`, and show its error as a notice if it fails. @param {() => unknown} work */
export async function tryOrNotify(work) {
  try {
    await work();
  } catch (error) {
    notify(errorMessage(error), "error");
  }
}

/**
 * A frozen server keeps its connections open, so nothing fails for a long time.
 * @template T @param {Promise<T>} answer
 */
export async function notifyIfSlow(answer) {
  const timer = setTimeout(() => {
    if (!overdue.size) slowNotice = addNotice(t("error.slow"), "slow");
    overdue.add(answer);
  }, SLOW_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    overdue.delete(answer);
    if (!overdue.size) slowNotice?.remove();
  }
}

/** @param {string} text @param {string} tone */
function addNotice(text, tone) {
  const notice = Object.assign(document.createElement("p"), {
    className: `notice ${tone}`,
    textContent: text,
  });
  return byId("notices").appendChild(notice);
}

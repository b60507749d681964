// Short messages that pass by themselves.

import { byId } from "./dom.js";
import { capitalised } from "./words.js";

const SHOWN_MS = 5000;

/** @param {string} text @param {"good" | "bad"} [tone] */
export function notify(text, tone = "good") {
  const notice = Object.assign(document.createElement("p"), {
    className: `notice ${tone}`,
    textContent: text,
  });
  byId("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/** @param {unknown} error */
export function explain(error) {
  return capitalised(error instanceof Error ? error.message : String(error));
}

/** Do something that the player asked for, and say why if it fails. @param {() => unknown} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    notify(explain(error), "bad");
  }
}

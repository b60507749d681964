// What stands in for a screen that is loading, or cannot be opened.

import { h } from "../dom.js";
import { backdrop } from "./backdrop.js";

/** @param {string} text @param {boolean} [hasFailed] */
export function interlude(text, hasFailed = false) {
  return h(
    "main.interlude",
    null,
    backdrop(),
    h("img", { src: "web/crest.svg", alt: "" }),
    h("p", { role: hasFailed ? "alert" : "status" }, text),
    hasFailed && h("a.button.primary", { href: "." }, "To the lobby"),
  );
}

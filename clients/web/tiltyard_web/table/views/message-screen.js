// A screen with only a message, shown while another one loads or if it fails to.

import { h } from "../dom.js";
import { backdrop } from "./backdrop.js";

/** @param {string} text @param {boolean} [hasFailed] */
export function messageScreen(text, hasFailed = false) {
  return h(
    "main.message-screen",
    null,
    backdrop(),
    h("img", { src: "web/crest.svg", alt: "" }),
    h("p", { role: hasFailed ? "alert" : "status" }, text),
    hasFailed && h("a.button.primary", { href: "." }, "To the lobby"),
  );
}

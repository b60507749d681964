// A screen with only a message, shown while another one loads or if it fails to.

import { h } from "../dom.js";
import { t } from "../words.js";
import { backdrop } from "./backdrop.js";

/** @import {Child} from "../dom.js" */

export function loadingScreen() {
  return messageScreen(h("p", { role: "status" }, t("connection.loading")));
}

/** @param {string} text @param {boolean} canRetry */
export function failureScreen(text, canRetry) {
  return messageScreen(
    h("p", { role: "alert" }, text),
    h(
      "div.row",
      null,
      canRetry &&
        h(
          "button.button.primary",
          { onclick: () => dispatchEvent(new Event("hashchange")) },
          t("button.tryAgain"),
        ),
      location.hash && h("a.button", { href: "#", class: { primary: !canRetry } }, t("button.toLobby")),
    ),
  );
}

/** @param {Child[]} content */
function messageScreen(...content) {
  return h("main.message-screen", null, backdrop(), h("img", { src: "web/crest.svg", alt: "" }), content);
}

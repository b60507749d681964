// A question in a dialog, before something is lost for good.

import { h, render } from "./dom.js";
import { t } from "./words.js";

/**
 * Resolves to whether the player has agreed.
 * @param {{title: string, text: string, answer: string}} question `answer` is the button that goes ahead.
 * @returns {Promise<boolean>}
 */
export function ask({ title, text, answer }) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "question", ariaLabel: title });
  render(
    dialog,
    h(
      "div.dialog-body",
      null,
      h("header", null, h("h2", null, title)),
      h("p", null, text),
      h(
        "div.row",
        null,
        // Cancel comes first and so gets the focus. Enter pressed twice then changes nothing.
        h("button.button", { onclick: () => dialog.close() }, t("button.cancel")),
        h("button.button.danger", { onclick: () => dialog.close("yes") }, answer),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  const leaving = new AbortController();
  addEventListener("hashchange", () => dialog.close(), { signal: leaving.signal });
  return new Promise((resolve) => {
    dialog.onclose = () => {
      leaving.abort();
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

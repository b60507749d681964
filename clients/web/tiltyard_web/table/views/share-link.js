// A text with a button that copies it.

import { h } from "../dom.js";
import { notify } from "../notices.js";
import { t } from "../words.js";

/** @param {string} label @param {string} link */
export function shareLink(label, link) {
  const isLocal = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  return h(
    "div.share-link",
    { key: link },
    h(
      "label",
      null,
      h("span", null, isLocal ? t("link.localOnly", { label }) : label),
      h("input", { readonly: true, value: link }),
    ),
    copyButton(t("link.copied")),
  );
}

/** It copies the field that shares its parent. @param {string} confirmation */
export function copyButton(confirmation) {
  const onclick = (/** @type {Event} */ event) => {
    const parent = /** @type {HTMLElement} */ (event.target).parentElement;
    (parent?.querySelector("input") ?? parent?.querySelector("textarea"))?.select();
    // `navigator.clipboard` is missing from a page served over plain http.
    if (document.execCommand("copy")) notify(confirmation);
  };
  return h("button.button", { onclick }, t("button.copy"));
}

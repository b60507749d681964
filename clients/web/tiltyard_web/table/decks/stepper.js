// A count between a button that lowers it and one that raises it.

import { h } from "../dom.js";
import { t } from "../words.js";

/** @import {Child} from "../dom.js" */

/**
 * @param {string} name @param {number} count @param {Child} limit @param {(change: number) => void} onChange
 */
export function stepper(name, count, limit, onChange) {
  return h(
    "div.stepper",
    null,
    h(
      "button.button",
      {
        "aria-label": t("builder.remove", { name }),
        disabled: !count,
        "data-repeatable": true,
        onclick: () => onChange(-1),
      },
      "−",
    ),
    h("b.count", null, count, limit),
    h(
      "button.button",
      { "aria-label": t("button.add", { name }), "data-repeatable": true, onclick: () => onChange(1) },
      "+",
    ),
  );
}

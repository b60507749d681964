// Stats as badges, with a changed one coloured.

import { h, pictureOf } from "../dom.js";
import { formatNumber } from "../format.js";
import { t } from "../words.js";

/** @import {Child} from "../dom.js" */
/** @import {Stat} from "../play/stats.js" */

/** @param {Stat[]} stats @param {(stat: Stat) => Child} [tooltip] */
export function statBadges(stats, tooltip) {
  return stats.map((stat) => {
    const { statId, appearance, value, base = value } = stat;
    return h(
      "span.stat",
      {
        ...pictureOf(describeStat(stat)),
        key: statId,
        "data-stat": statId,
        class: { raised: value > base, lowered: value < base },
        style: { "--tint": appearance.color },
        tooltip: tooltip && (() => tooltip(stat)),
      },
      h("span.icon", null, appearance.icon),
      h("b", null, formatNumber(value)),
    );
  });
}

/** @param {Stat} stat */
export function describeStat({ appearance: { name }, value, base = value }) {
  return value === base
    ? t("format.labelled", { label: name, text: value })
    : t("unit.changedStat", { name, value, base });
}

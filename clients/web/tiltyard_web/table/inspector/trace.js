// A table that shows how the server calculated an amount, in a player's words.

import { h } from "../dom.js";
import { formatNumber, formatSigned } from "../format.js";
import { formatChange, isMultiplied, isSet } from "../play/resource-text.js";
import { t } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {LogEntry} from "../play/frame-reader.js" */

/** How a contribution reads, by its bucket's operation. @type {Record<string, (value: number) => string>} */
const CONTRIBUTION_FORMS = {
  Add: formatSigned,
  Subtract: (value) => formatSigned(-value),
  AddPercent: (value) => `${formatSigned(value)}%`,
  Multiply: (value) => `×${formatNumber(value)}`,
  Set: (value) => t("trace.exactly", { value }),
  Minimum: (value) => t("bound.lte", { value }),
  Maximum: (value) => t("bound.gte", { value }),
};

/** @param {Board} board @param {LogEntry} line */
export function trace(board, { frame, cause }) {
  const [{ mutationId, resourceId, before, after }] = frame.applications ?? [];
  const [calculation] = frame.calculations ?? [];
  const change =
    isSet(frame, board) || (calculation && !isMultiplied(frame, board)) ? "" : formatChange(frame, board);
  return [
    h(
      "table.trace",
      null,
      h(
        "tbody",
        null,
        calculation && calculationRows(board, calculation, cause),
        row(
          "applied",
          board.catalogue.appearance("resource", resourceId).name,
          change,
          `${formatNumber(before)} → ${formatNumber(after)}`,
        ),
      ),
    ),
    h("details.hint", null, h("summary", null, t("trace.source")), h("code", null, mutationId)),
  ];
}

/** @param {Board} board @param {Json} calculation @param {string | undefined} cause */
function calculationRows(board, { base, value, buckets, contributions }, cause) {
  const steps = buckets.map((/** @type {Json} */ bucket, /** @type {number} */ index) => {
    const own = contributions.filter((/** @type {Json} */ one) => one.bucket === bucket.bucket);
    const result = `→ ${formatNumber(bucket.value)}`;
    // A bucket that nothing contributes to is listed only if it has rounded or limited the amount.
    if (!own.length) {
      const isRounding = Math.abs(bucket.value - (buckets[index - 1]?.value ?? base)) < 1;
      return row("contribution", isRounding ? t("trace.rounded") : t("trace.limited"), "", result);
    }
    return own.map((/** @type {Json} */ one) =>
      row(
        "contribution",
        sourceName(board, one),
        contributionText(bucket, one),
        one === own.at(-1) ? result : "",
      ),
    );
  });
  const hasHiddenPart = (buckets.at(-1)?.value ?? base) !== value;
  return [
    row("bucket", t("trace.base"), cause, formatNumber(base)),
    steps,
    hasHiddenPart && row("contribution", t("trace.hidden"), "", `→ ${formatNumber(value)}`),
    row("total", t("trace.result"), "", formatNumber(value)),
  ];
}

/** @param {Board} board @param {Json} contribution */
function sourceName({ catalogue }, { sourceKind, sourceId }) {
  const id = sourceKind === "resource" ? catalogue.bindings.get(sourceId)?.resourceId : sourceId;
  return catalogue.appearance(sourceKind, id ?? sourceId).name;
}

/** A sum may use only a part of what is offered, as Block does. @param {Json} bucket @param {Json} contribution */
function contributionText({ operation }, { value, effectiveValue }) {
  const write = CONTRIBUTION_FORMS[operation] ?? formatNumber;
  const isPartlyUsed = ["Add", "Subtract"].includes(operation) && value !== effectiveValue;
  return isPartlyUsed ? t("trace.part", { used: write(effectiveValue), value }) : write(value);
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {string | undefined} note
 * @param {string} value
 */
function row(kind, name, note, value) {
  return h(`tr.${kind}`, null, h("th", null, name), h("td", null, note), h("td", null, value));
}

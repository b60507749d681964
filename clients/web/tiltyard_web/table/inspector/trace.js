// A table that shows how the server calculated an amount.

import { h } from "../dom.js";
import { formatNumber, humanise } from "../format.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */

/** @param {Board} board @param {Frame} frame */
export function trace(board, frame) {
  const mutationRows = (/** @type {Json} */ { operation, value, resourceId, before, after, mutationId }) => [
    row(
      "applied",
      `${operation} ${formatNumber(value)}`,
      board.catalogue.appearance("resource", resourceId).name,
      `${formatNumber(before)} → ${formatNumber(after)}`,
    ),
    h("tr", null, h("td", { colspan: 3 }, h("code", null, mutationId))),
  ];
  const calculations = (frame.calculations ?? []).map((/** @type {Json} */ one) =>
    calculationRows(board, one),
  );
  return h("table.trace", null, h("tbody", null, calculations, frame.applications.map(mutationRows)));
}

/** @param {Board} board @param {Json} calculation */
function calculationRows(board, { pipelineId, base, value, buckets, contributions }) {
  const contributionRow = (/** @type {Json} */ line) =>
    row(
      "contribution",
      board.formatValue(line.sourceId),
      humanise(line.sourceKind),
      line.value === line.effectiveValue
        ? formatNumber(line.value)
        : `${formatNumber(line.effectiveValue)} of ${formatNumber(line.value)}`,
    );
  /** @type {Set<string>} */
  const names = new Set([...buckets, ...contributions].map((line) => line.bucket));
  const bucket = (/** @type {string} */ name) => {
    const total = buckets.find((/** @type {Json} */ one) => one.bucket === name);
    const lines = contributions.filter((/** @type {Json} */ line) => line.bucket === name);
    return [
      lines.map(contributionRow),
      row("bucket", humanise(name), total?.operation, total && `→ ${formatNumber(total.value)}`),
    ];
  };
  return [
    row("bucket", "Base", pipelineId, formatNumber(base)),
    [...names].map(bucket),
    row("total", "Result", "", formatNumber(value)),
  ];
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {string | undefined} note
 * @param {string | undefined} value
 */
function row(kind, name, note, value) {
  return h(`tr.${kind}`, null, h("th", null, name), h("td", null, note), h("td", null, value));
}

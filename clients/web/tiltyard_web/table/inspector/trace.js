// How the server worked a number out.

import { h } from "../dom.js";
import { amount, spoken } from "../words.js";

/** @import {Frame, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */

/** @param {Board} board @param {Frame} frame */
export function trace(board, frame) {
  const applied = (/** @type {Json} */ { operation, value, resourceId, before, after, mutationId }) => [
    row(
      "applied",
      `${operation} ${amount(value)}`,
      board.catalogue.look("resource", resourceId).name,
      `${amount(before)} → ${amount(after)}`,
    ),
    h("tr", null, h("td", { colspan: 3 }, h("code", null, mutationId))),
  ];
  const worked = (frame.calculations ?? []).map((/** @type {Json} */ one) => calculation(board, one));
  return h("table.trace", null, h("tbody", null, worked, frame.applications.map(applied)));
}

/** @param {Board} board @param {Json} worked */
function calculation(board, { pipelineId, base, value, buckets, contributions }) {
  const source = (/** @type {Json} */ line) =>
    row(
      "contribution",
      board.say(line.sourceId),
      spoken(line.sourceKind),
      line.value === line.effectiveValue
        ? amount(line.value)
        : `${amount(line.effectiveValue)} of ${amount(line.value)}`,
    );
  /** @type {Set<string>} */
  const names = new Set([...buckets, ...contributions].map((line) => line.bucket));
  const bucket = (/** @type {string} */ name) => {
    const total = buckets.find((/** @type {Json} */ one) => one.bucket === name);
    const lines = contributions.filter((/** @type {Json} */ line) => line.bucket === name);
    return [
      lines.map(source),
      row("bucket", spoken(name), total?.operation, total && `→ ${amount(total.value)}`),
    ];
  };
  return [
    row("bucket", "Base", pipelineId, amount(base)),
    [...names].map(bucket),
    row("total", "Result", "", amount(value)),
  ];
}

/** @param {string} kind @param {string} name @param {string | undefined} note @param {string | undefined} value */
function row(kind, name, note, value) {
  return h(`tr.${kind}`, null, h("th", null, name), h("td", null, note), h("td", null, value));
}

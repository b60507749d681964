// Formats numbers, ids and lists for players.

import { language } from "./language.js";

/** A format is slow to make, and a render needs hundreds of numbers. @type {Map<string, Intl.NumberFormat>} */
const numberFormats = new Map();

/** @param {number} value */
export function formatNumber(value) {
  const notation = Math.abs(value) < 1e12 ? "standard" : "scientific";
  const key = language.locale + notation;
  const format =
    numberFormats.get(key) ?? new Intl.NumberFormat(language.locale, { notation, maximumFractionDigits: 2 });
  numberFormats.set(key, format);
  return format.format(value).replace("-", "−");
}

/** @param {number} value */
export function formatSigned(value) {
  return value < 0 ? formatNumber(value) : `+${formatNumber(value)}`;
}

/** @param {string} text A number. @param {boolean | undefined} isEstimate */
export function markEstimate(text, isEstimate) {
  return isEstimate ? `≈${text}` : text;
}

/**
 * A number of a description: "7", "6–9" if targets differ, "≈7" for an estimate, or "X" if it is unknown.
 * @param {{min?: number, max?: number, isEstimate?: boolean}} number
 */
export function formatNamedNumber({ min, max, isEstimate }) {
  if (min === undefined || max === undefined) return "X";
  return markEstimate(
    min === max ? formatNumber(min) : `${formatNumber(min)}–${formatNumber(max)}`,
    isEstimate,
  );
}

/** @param {string} text */
export function capitalise(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * A name for an id that has none: "END_TURN", "end-turn" and "endTurn" become "End turn".
 * @param {string} id
 */
export function humanise(id) {
  return capitalise(
    id
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[_.-]+/g, " ")
      .toLowerCase(),
  );
}

/** @param {string[]} names @param {Intl.ListFormatType} [type] */
export function formatList(names, type) {
  return new Intl.ListFormat(language.locale, { type }).format(names);
}

/** Minutes and seconds, or whole hours from two on. @param {number} milliseconds */
export function formatDuration(milliseconds) {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 7200) return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  const hours = Math.round(seconds / 3600);
  return hours.toLocaleString(language.locale, { style: "unit", unit: "hour", unitDisplay: "long" });
}

/** It follows the reader's region, if that has the table's language. @param {number} time */
export function formatDate(time) {
  const regional = navigator.languages.find((tag) => tag.split("-")[0] === language.locale.split("-")[0]);
  return new Date(time).toLocaleString(regional ?? language.locale, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}

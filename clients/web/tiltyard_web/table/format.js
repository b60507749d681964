// Formats numbers, ids and lists for players.

const DECIMAL = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SCIENTIFIC = new Intl.NumberFormat("en", { notation: "scientific", maximumFractionDigits: 2 });

/** @param {number} value */
export function formatNumber(value) {
  return (Math.abs(value) < 1e12 ? DECIMAL : SCIENTIFIC).format(value).replace("-", "−");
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

/** @param {number} count @param {string} noun */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string[]} names @param {Intl.ListFormatType} [type] */
export function formatList(names, type) {
  return new Intl.ListFormat("en-GB", { type }).format(names);
}

/** @param {number} min @param {number} max */
export function formatRange(min, max) {
  if (min === max) return formatNumber(max);
  return `${min ? formatNumber(min) : "up"} to ${formatNumber(max)}`;
}

/** Minutes and seconds, or whole hours from two on. @param {number} milliseconds */
export function formatDuration(milliseconds) {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds >= 7200) return formatCount(Math.round(seconds / 3600), "hour");
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

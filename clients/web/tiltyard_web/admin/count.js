// A number with its noun. The console is in English only.

import { formatNumber } from "../table/format.js";

/** @param {number} count @param {string} noun */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

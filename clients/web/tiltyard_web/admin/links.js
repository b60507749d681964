// The console's screens are named by the URL's fragment, which the browser does not send to the server.

export const PACKS_LINK = "#packs";

/** Empty filters are left out. @param {Record<string, string>} filters */
export function searchLink(filters) {
  return `#${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
}

/** @param {string} runId @param {string} [seatId] */
export function gameLink(runId, seatId) {
  return `#${new URLSearchParams({ run: runId, ...(seatId && { as: seatId }) })}`;
}

// Numbers and ids as players read them.

const PLAIN = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const HUGE = new Intl.NumberFormat("en", { notation: "scientific", maximumFractionDigits: 2 });

/** @param {number} value */
export function amount(value) {
  return (Math.abs(value) < 1e12 ? PLAIN : HUGE).format(value).replace("-", "−");
}

/** @param {number} value */
export function signed(value) {
  return value < 0 ? amount(value) : `+${amount(value)}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** For what has no display name: "END_TURN", "end-turn" and "endTurn" read "End turn". @param {string} id */
export function spoken(id) {
  return capitalised(
    id
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[_.-]+/g, " ")
      .toLowerCase(),
  );
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string[]} names */
export function listed(names) {
  return new Intl.ListFormat("en-GB").format(names);
}

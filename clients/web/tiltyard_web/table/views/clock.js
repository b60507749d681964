// A seat's time: what is left of its turn, of its bank, or of its grace while it is away.

import { h } from "../dom.js";
import { formatDuration } from "../format.js";
import { t, tFor } from "../words.js";

/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const URGENT_MS = 10_000;

/** The clock of a seat that the game waits for. @param {RenderContext} context @param {string} id */
export function clock({ board, screen }, id) {
  const time = !screen.timeline.board && screen.presence.clock(id);
  if (!time) return undefined;
  const { left, bank } = time;
  const consequence = tFor("onExpiry", board.mode.clock?.onExpiry) ?? t("onExpiry.Pass");
  if (bank && !left)
    return timer("bank", t("clock.bank", { time: formatDuration(bank) }), bank, [
      t("clock.bankNote"),
      consequence,
    ]);
  return timer(
    "turn",
    [formatDuration(left), bank > 0 && h("small", null, ` +${formatDuration(bank)}`)],
    left + bank,
    [bank ? t("clock.moveAndBankNote") : t("clock.moveNote"), consequence],
  );
}

/** How long a player who is away has to come back. @param {RenderContext} context @param {string} id */
export function grace({ board, screen }, id) {
  const left = screen.presence.grace(id);
  if (left === undefined || screen.timeline.board || board.entity(id)?.controller !== "Player")
    return undefined;
  return timer("grace", t("clock.away", { time: formatDuration(left) }), left, [
    t("clock.awayNote"),
    tFor("onExpiry", board.mode.clock?.onDisconnect) ?? t("onExpiry.HandOver"),
  ]);
}

/** @param {string} kind @param {Child} text @param {number} left @param {string[]} explanation */
function timer(kind, text, left, explanation) {
  const tooltip = () => explanation.map((sentence) => h("p", null, sentence));
  return h(`span.clock.${kind}`, { role: "timer", class: { urgent: left <= URGENT_MS }, tooltip }, text);
}

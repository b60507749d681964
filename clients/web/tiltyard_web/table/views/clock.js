// A seat's time: what is left of its turn, of its bank, or of its grace while it is away.

import { h } from "../dom.js";
import { formatDuration } from "../format.js";

/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const URGENT_MS = 10_000;
/** By the mode's `onExpiry` or `onDisconnect`. @type {Record<string, string>} */
const CONSEQUENCES = {
  Pass: "When it runs out, the player passes.",
  HandOver: "When it runs out, the AI takes over.",
  Forfeit: "When it runs out, the player loses.",
};

/** The clock of a seat that the game waits for. @param {RenderContext} context @param {string} id */
export function clock({ board, screen }, id) {
  const time = !screen.timeline.board && screen.presence.clock(id);
  if (!time) return undefined;
  const { left, bank } = time;
  const consequence = CONSEQUENCES[board.mode.clock?.onExpiry ?? "Pass"];
  if (bank && !left)
    return timer("bank", `Bank ${formatDuration(bank)}`, bank, ["The time bank.", consequence]);
  return timer(
    "turn",
    [formatDuration(left), bank > 0 && h("small", null, ` +${formatDuration(bank)}`)],
    left + bank,
    [bank ? "The time for this move, and the time bank that follows it." : "The time to move.", consequence],
  );
}

/** How long a player who is away has to come back. @param {RenderContext} context @param {string} id */
export function grace({ board, screen }, id) {
  const left = screen.presence.grace(id);
  if (left === undefined || screen.timeline.board || board.entity(id)?.controller !== "Player")
    return undefined;
  return timer("grace", `Away ${formatDuration(left)}`, left, [
    "The time that this player has to come back.",
    CONSEQUENCES[board.mode.clock?.onDisconnect ?? "HandOver"],
  ]);
}

/** @param {string} kind @param {Child} text @param {number} left @param {string[]} explanation */
function timer(kind, text, left, explanation) {
  const tooltip = () => explanation.map((sentence) => h("p", null, sentence));
  return h(`span.clock.${kind}`, { role: "timer", class: { urgent: left <= URGENT_MS }, tooltip }, text);
}

// The parts of a run's summary that both the search and a game's screen show.

import { h } from "../table/dom.js";
import { humanise } from "../table/format.js";
import { searchLink } from "./links.js";

/** @import {Child} from "../table/dom.js" */
/** @import {Json} from "../tiltyard.mjs" */

const DATE_AND_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });
/** @type {Record<string, string>} */
const REASONS = {
  admin: "Ended by support",
  no_show: "A player never came",
  abandoned: "Everyone left",
  concession: "Ended by concession",
  defeat: "Ended by defeat",
  rule: "Ended by a rule",
  turn_cap: "The turns ran out",
  stall: "The game could not go on",
};

/** Stored text, set apart so that its writing direction cannot reorder the words around it. @param {unknown} text */
export function storedText(text) {
  return h("bdi", null, String(text));
}

/** @param {unknown} value */
export function jsonText(value) {
  return value !== undefined && h("code.json", null, JSON.stringify(value, null, 1).replace(/\n */g, " "));
}

/** In the browser's time zone, which it names. @param {number | undefined} milliseconds */
export function time(milliseconds) {
  if (!milliseconds) return undefined;
  return h("time", { datetime: new Date(milliseconds).toISOString() }, DATE_AND_TIME.format(milliseconds));
}

/** A list of labelled values. Those that are empty are left out. @param {Record<string, Child>} values */
export function facts(values) {
  const rows = Object.entries(values).filter(([, value]) => value);
  return h(
    "dl.facts",
    null,
    rows.map(([label, value]) => [h("dt", null, label), h("dd", null, value)]),
  );
}

/** @param {Json} summary */
export function gameName({ encounterId, modeId }) {
  return encounterId ?? modeId ?? "Game";
}

/** Whether the game is live or why it ended, and what makes it no fair contest. @param {Json} summary */
export function stateLabels({ finished, reason, damaged, origin, sandbox }) {
  return [
    finished
      ? h("span.state", null, REASONS[reason] ?? humanise(reason ?? "finished"))
      : h("span.state.live", null, "Live"),
    [origin, sandbox && "sandbox", damaged && "damaged"].map(
      (mark) => mark && h("span.state.warning", null, humanise(mark)),
    ),
  ];
}

/** @param {Json} summary @returns {Record<string, Child>} */
export function runFacts({ runId, createdAt, updatedAt, finished, queue, metadata }) {
  return {
    Run: h("code", null, runId),
    Created: time(createdAt),
    [finished ? "Ended" : "Last command"]: time(updatedAt),
    Queue: queue && storedText(queue),
    Metadata: jsonText(metadata),
  };
}

/** @param {Json} summary @returns {[string, Json][]} */
export function seatsOf(summary) {
  return Object.entries(summary.seats ?? {});
}

/** Two players may have one name, so the seat's id is always there. @param {Json} summary @param {string} seatId */
export function seatName(summary, seatId) {
  const name = summary.seats?.[seatId]?.profile?.name;
  return name ? [storedText(name), ` (${seatId})`] : [seatId];
}

/** @param {Json} seat */
export function playerLink({ playerId }) {
  return playerId && h("a", { href: searchLink({ playerId }) }, storedText(playerId));
}

/** @param {Json} seat */
export function seatResult({ result, left }) {
  const text = left ? `${result}, ${humanise(left).toLowerCase()}` : result;
  return result && h("span.seat-result", { "data-result": result }, humanise(text));
}

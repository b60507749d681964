// The controls that step through a game: buttons, a slider, keys and the list of commands.

import { h } from "../../table/dom.js";
import { humanise } from "../../table/format.js";
import { seatName } from "../summary.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Playhead} from "./playhead.js" */
/** @typedef {(sequence: number) => void} Seek */

const TIME_OF_DAY = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const SENDERS = new Map(Object.entries({ $system: "Server", $owner: "Owner" }));
/** @type {{label: string, key: string, target: (playhead: Playhead) => number}[]} */
const STEPS = [
  { label: "First", key: "Home", target: () => 1 },
  { label: "Back", key: "ArrowLeft", target: ({ sequence }) => sequence - 1 },
  { label: "Forward", key: "ArrowRight", target: ({ sequence }) => sequence + 1 },
  { label: "Last", key: "End", target: ({ last }) => last },
];

/** @param {KeyboardEvent} event @param {Playhead} playhead @param {Seek} seek */
export function stepByKey(event, playhead, seek) {
  const step = STEPS.find(({ key }) => key === event.key);
  const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  // The slider has the same keys by itself.
  const isTaken = event.target instanceof HTMLInputElement || document.querySelector("dialog[open]");
  if (!step || hasModifier || isTaken) return;
  event.preventDefault();
  seek(step.target(playhead));
}

/** @param {Playhead} playhead @param {Seek} seek */
export function stepper(playhead, seek) {
  const { sequence, last } = playhead;
  const buttons = STEPS.map(({ label, key, target }) => {
    const isIdle = Math.min(Math.max(1, target(playhead)), last) === sequence;
    const onclick = () => seek(target(playhead));
    return h(
      "button.button",
      { onclick, "aria-keyshortcuts": key, "aria-disabled": isIdle && "true", "data-repeatable": true },
      label,
    );
  });
  const oninput = (/** @type {Event} */ event) =>
    seek(/** @type {HTMLInputElement} */ (event.target).valueAsNumber);
  return h(
    "div.stepper",
    null,
    buttons,
    h("input", { type: "range", min: 1, max: last, value: sequence, "aria-label": "Command", oninput }),
    h("output", null, `Command ${playhead.point?.command.sequence} of ${last}`),
  );
}

/** The commands of the loaded page. @param {Playhead} playhead @param {Json} summary @param {Seek} seek */
export function commandList({ history: { points }, point: shown, last }, summary, seek) {
  const [firstListed, lastListed] = [points[0].command.sequence, points[points.length - 1].command.sequence];
  /** @param {string} label @param {number} sequence */
  const pageButton = (label, sequence) =>
    h("li", { key: label }, h("button.link", { onclick: () => seek(sequence) }, label));
  const items = points.map((point) => {
    const { sequence, sender, type, milliseconds } = point.command;
    const action = point.lines.find((line) => line.tone === "action");
    const isCardOrAbility = type === "PLAY_CARD" || type === "EXECUTE_ACTION";
    return h(
      "li",
      { key: sequence },
      h(
        "button.command",
        { "aria-current": point === shown && "step", onclick: () => seek(sequence) },
        h("span.hint", null, sequence),
        h(
          "span",
          null,
          (isCardOrAbility && action?.text) || [
            SENDERS.get(sender) ?? seatName(summary, sender),
            ": ",
            humanise(type),
          ],
        ),
        h("time.hint", null, TIME_OF_DAY.format(milliseconds)),
        // Being mounted is what scrolls a command into view, once, when it becomes the current one.
        point === shown && h("span.scroll-anchor", { onmount: scrollListTo }),
      ),
    );
  });
  return h(
    "ol.commands",
    { "aria-label": "Commands" },
    firstListed > 1 && pageButton("Earlier commands", firstListed - 1),
    items,
    lastListed < last && pageButton("Later commands", lastListed + 1),
  );
}

/** `scrollIntoView` would scroll the page too, which takes the table off a phone's screen. @param {Element} anchor */
function scrollListTo(anchor) {
  const [list, item] = [anchor.closest("ol"), anchor.closest("li")];
  if (!list || !item) return;
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}

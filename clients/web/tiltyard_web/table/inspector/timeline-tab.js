// The drawer's tab with the slider that shows the table after any command.

import { h } from "../dom.js";
import { tryOrNotify } from "../notices.js";
import { logEntry } from "./log-tab.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function timelineTab({ screen, board }) {
  const { timeline, connection } = screen;
  const [last, shown] = [connection.head.sequence, timeline.requestedSequence ?? connection.head.sequence];
  const canBranch =
    !board.hidesDecks && (board.mode.solo || board.mode.sandbox || connection.head.runOutcome);
  const stepButton = (/** @type {number} */ to, /** @type {string} */ label, /** @type {string} */ symbol) =>
    h(
      "button.button",
      {
        disabled: to < 1 || to > last,
        "aria-label": label,
        "data-repeatable": true,
        onclick: () => timeline.seek(to),
      },
      symbol,
    );
  const oninput = (/** @type {Event} */ event) =>
    timeline.seek(/** @type {HTMLInputElement} */ (event.target).valueAsNumber);
  const toPresent = () => {
    timeline.leave();
    screen.draw();
  };
  return h(
    "div.pane.timeline",
    null,
    h("h3", null, `Command ${shown} of ${last}`),
    h(
      "div.scrubber",
      null,
      stepButton(shown - 1, "Earlier", "‹"),
      h("input", { type: "range", min: 1, max: last, value: shown, "aria-label": "Command", oninput }),
      stepButton(shown + 1, "Later", "›"),
    ),
    h(
      "div.row",
      null,
      h(
        "button.button.primary",
        { disabled: !canBranch, onclick: () => tryOrNotify(() => timeline.branch(shown)) },
        "Branch from here",
      ),
      h("button.button", { disabled: !timeline.requestedSequence, onclick: toPresent }, "Back to now"),
    ),
    !canBranch &&
      h(
        "p.hint",
        null,
        board.hidesDecks
          ? "A branch would show the players' decks."
          : "A game between players can be branched once it is over.",
      ),
    timeline.point
      ? h(
          "ol.log",
          null,
          timeline.point.lines.map((line) => logEntry(screen, line)),
        )
      : h(
          "p.hint",
          null,
          "Drag the slider to see the table after any command. An underlined change opens its calculation.",
        ),
  );
}

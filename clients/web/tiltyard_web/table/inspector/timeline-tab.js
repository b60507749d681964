// The drawer's tab with the slider that shows the table after any command.

import { h } from "../dom.js";
import { logEntry } from "./log-tab.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function timelineTab(context) {
  const { screen } = context;
  const { timeline, connection } = screen;
  const [last, shown] = [connection.head.sequence, timeline.requestedSequence ?? connection.head.sequence];
  const obstacle = obstacleToBranching(context);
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
        { disabled: Boolean(obstacle), onclick: () => timeline.branch(shown) },
        "Branch from here",
      ),
      h("button.button", { disabled: !timeline.requestedSequence, onclick: toPresent }, "Back to now"),
    ),
    obstacle && h("p.hint", null, obstacle),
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

/** A sentence, if the point that is shown cannot be branched. @param {RenderContext} context */
function obstacleToBranching({ screen, board }) {
  if (!screen.canCreateGames) return "On this server, only its own app can start a game.";
  if (board.hidesDecks) return "A branch would show the players' decks.";
  if (board.run.outcome) return "The game is over here. Go to an earlier command to branch.";
  const isOwnGame = (board.mode.solo || board.mode.sandbox) && board.seatId;
  return isOwnGame || screen.connection.head.runOutcome ? "" : "This game can be branched once it is over.";
}

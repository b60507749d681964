// The drawer's tab with the slider that shows the table after any command.

import { h } from "../dom.js";
import { t } from "../words.js";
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
    h("h3", null, t("timeline.position", { shown, last })),
    h(
      "div.scrubber",
      null,
      stepButton(shown - 1, t("timeline.earlier"), "‹"),
      h("input", {
        type: "range",
        min: 1,
        max: last,
        value: shown,
        "aria-label": t("timeline.slider"),
        oninput,
      }),
      stepButton(shown + 1, t("timeline.later"), "›"),
    ),
    h(
      "div.row",
      null,
      h(
        "button.button.primary",
        { disabled: Boolean(obstacle), onclick: () => timeline.branch(shown) },
        t("timeline.branch"),
      ),
      h(
        "button.button",
        { disabled: !timeline.requestedSequence, onclick: toPresent },
        t("timeline.toPresent"),
      ),
    ),
    obstacle && h("p.hint", null, obstacle),
    timeline.point
      ? h(
          "ol.log",
          null,
          timeline.point.lines.map((line) => logEntry(screen, line)),
        )
      : h("p.hint", null, t("timeline.hint")),
  );
}

/** A sentence, if the point that is shown cannot be branched. @param {RenderContext} context */
function obstacleToBranching({ screen, board }) {
  if (!screen.canCreateGames) return t("timeline.needsKey");
  if (board.hidesDecks) return t("timeline.hidesDecks");
  if (board.run.outcome) return t("timeline.isOver");
  return board.isOwnGame || screen.connection.head.runOutcome ? "" : t("timeline.notOver");
}

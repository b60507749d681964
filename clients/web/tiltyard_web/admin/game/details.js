// All that a run's summary says of the game and of each seat.

import { h } from "../../table/dom.js";
import { eraseButton } from "../erasure.js";
import { gameLink } from "../links.js";
import { facts, jsonText, playerLink, runFacts, seatName, seatResult, seatsOf } from "../summary.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {App} from "../app.js" */

/** @param {App} app @param {Json} summary */
export function details(app, summary) {
  const runLink = (/** @type {string | undefined} */ runId) =>
    runId && h("a", { href: gameLink(runId) }, runId);
  return h(
    "div.game-details",
    null,
    h(
      "section.console-panel",
      { "aria-label": "Game" },
      h("h2", null, "Game"),
      facts({
        ...runFacts(summary),
        Mode: summary.modeId,
        Revision: h("code", null, summary.revision),
        "Rematch of": runLink(summary.rematchOf),
        "Branch of": runLink(summary.branchOf),
      }),
    ),
    seatsOf(summary).map(([seatId, seat]) =>
      h(
        "section.console-panel",
        { key: seatId, "aria-label": `Seat ${seatId}` },
        h(
          "header",
          null,
          h("h2", null, seatName(summary, seatId)),
          seat.playerId && eraseButton(app, seat.playerId),
        ),
        facts({
          "Player id": playerLink(seat),
          Side: seat.sideId,
          Result: seatResult(seat),
          "AI commands": seat.aiCommands,
          Report: Object.keys(seat.report ?? {}).length > 0 && jsonText(seat.report),
          Profile: jsonText(seat.profile),
          Loadout: jsonText(seat.loadout),
        }),
      ),
    ),
  );
}

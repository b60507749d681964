// The end of a run: the result, why it came, and the way to another game.

import { h } from "../dom.js";
import { formatList, formatNumber, humanise } from "../format.js";
import { describeOutcome } from "../play/frame-text.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {RenderContext} from "../play/render-context.js" */

/** @type {Record<string, string>} */
const OUTCOME_REASONS = {
  concession: "By concession.",
  map_completed: "The road is walked to its end.",
  turn_cap: "The turns ran out.",
  stall: "The game could not go on.",
  no_show: "The game was called off.",
  abandoned: "Every player had left, so the game was closed.",
  admin: "An administrator ended this game.",
};
/** By the way in which a player left. @type {Record<string, string>} */
const LEAVING_PHRASES = {
  conceded: "conceded",
  timed_out: "ran out of time",
  disconnected: "stayed away too long",
  no_show: "did not come in time",
};

/** @param {RenderContext} context */
export function outcomeOverlay(context) {
  const { board, screen, playback } = context;
  const { outcome: end, statistics = {} } = board.run;
  if (!end || playback.isPlaying || screen.timeline.board) return undefined;
  const { result, text } = describeOutcome(end, board);
  const statisticTiles = Object.entries(statistics).map(([name, value]) =>
    h("div.tile", null, h("small", null, humanise(name)), h("b", null, formatNumber(value))),
  );
  const { rematch } = screen;
  return h(
    "section.outcome",
    { "data-outcome": result, role: "alert" },
    h("img", { src: "web/crest.svg", alt: "" }),
    h("h2", null, text),
    h("p.ending", null, explainEnd(context, end.reason)),
    statisticTiles.length > 0 && h("div.row", null, statisticTiles),
    h(
      "div.row",
      null,
      rematch.isOffered &&
        h(
          "button.button.primary",
          { disabled: rematch.isWaiting, onclick: () => rematch.ask() },
          rematch.isAlone ? "Play again" : rematch.undecided.length ? "Rematch" : "Go to the rematch",
        ),
      h("a.button", { href: "#", class: { primary: !rematch.isOffered } }, "To the lobby"),
      h("button.button", { onclick: () => screen.show({ drawer: "timeline" }) }, "Look back"),
    ),
    rematch.isOffered && !rematch.isAlone && h("p.rematch-status", null, rematchStatus(context)),
  );
}

/** @param {RenderContext} context @param {string} reason */
function explainEnd({ board, screen }, reason) {
  const left = Object.entries(/** @type {Json} */ (screen.connection.head).left ?? {});
  const leavings = Object.entries(LEAVING_PHRASES).flatMap(([way, phrase]) => {
    const seats = left.filter(([, how]) => how === way).map(([seatId]) => seatId);
    const names = seats.map((id) =>
      id === board.seatId && seats.length === 1 ? "You" : board.appearance(id).name,
    );
    return names.length ? `${formatList(names)} ${phrase}.` : [];
  });
  if (reason === "concession" && leavings.length) return leavings.join(" ");
  if (reason === "no_show") return [...leavings, OUTCOME_REASONS.no_show].join(" ");
  return OUTCOME_REASONS[reason] ?? board.gameAppearance.name;
}

/** @param {RenderContext} context */
function rematchStatus({ board, screen: { connection, rematch, presence } }) {
  const names = (/** @type {string[]} */ seats) => formatList(seats.map((id) => board.appearance(id).name));
  const asking = connection.rematch.filter((id) => id !== board.seatId);
  const undecided = rematch.undecided.filter((id) => id !== board.seatId);
  const gone = undecided.filter((id) => presence.isAway(id));
  const sentences = [
    asking.length > 0 && `${names(asking)} ${asking.length > 1 ? "want" : "wants"} a rematch.`,
    rematch.isWaiting && undecided.length > 0 && `Waiting for ${names(undecided)} to agree.`,
    rematch.isWaiting &&
      gone.length > 0 &&
      `${names(gone)} ${gone.length > 1 ? "are" : "is"} not at the table.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

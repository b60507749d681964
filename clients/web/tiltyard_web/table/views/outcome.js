// The end of a run: the result, why it came, and the way to another game.

import { h } from "../dom.js";
import { formatList, formatNumber, humanise } from "../format.js";
import { explainEnding, nameWinners } from "../play/ending.js";
import { describeOutcome } from "../play/frame-text.js";
import { joinSentences, t, tFor } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function outcomeOverlay(context) {
  const { board, screen, playback } = context;
  if (!board.run.outcome || playback.isPlaying || screen.timeline.board) return undefined;
  const { result, text } = describeOutcome(board.run.outcome, board);
  const { left = {} } = /** @type {Json} */ (screen.connection.head);
  const [{ rematch }, winners, tiles] = [screen, nameWinners(board), resultTiles(context)];
  return h(
    "section.outcome",
    { "data-outcome": result, role: "alert" },
    h("img", { src: "web/crest.svg", alt: "" }),
    h("h2", null, text),
    winners && h("p.winners", null, winners),
    h("p.ending", null, explainEnding(board, result, left, screen.lastFrames)),
    tiles.length > 0 && h("div.row", null, tiles),
    h(
      "div.row",
      null,
      anotherGameButton(context),
      h("a.button", { href: "#", class: { primary: !rematch.isOffered } }, t("button.toLobby")),
      h("button.button", { onclick: () => lookBack(context) }, t("outcome.lookBack")),
    ),
    rematch.isAllowed && !rematch.isAlone && h("p.rematch-status", null, rematchStatus(context)),
  );
}

/** @param {RenderContext} context */
export function anotherGameButton({ screen: { rematch, connection } }) {
  if (!rematch.isOffered) return undefined;
  const rematchLabel = rematch.undecided.length ? t("rematch.ask") : t("rematch.go");
  const newGameLabel = connection.seatId ? t("start.playAi") : t("outcome.playThis");
  return h(
    "button.button.primary",
    { disabled: rematch.isWaiting, onclick: () => rematch.ask() },
    rematch.isAlone ? t("outcome.playAgain") : rematch.isAllowed ? rematchLabel : newGameLabel,
  );
}

/** @param {RenderContext} context */
function lookBack({ screen }) {
  screen.show({ drawer: "timeline" });
  screen.timeline.seek(screen.connection.head.sequence);
}

/** A campaign's statistics, and the resources that the pack's `presentation.results` names. @param {RenderContext} context */
function resultTiles({ board }) {
  const { resources = {} } = board.entity(board.viewpointId) ?? {};
  /** @type {string[]} */
  const resourceIds = board.catalogue.presentation.results ?? [];
  return [
    ...Object.entries((board.isCampaign && board.run.statistics) || {}).map(([name, value]) => [
      tFor("statistic", name) ?? humanise(name),
      value,
    ]),
    ...resourceIds
      .filter((id) => resources[id])
      .map((id) => [board.catalogue.appearance("resource", id).name, resources[id].current]),
  ].map(([name, value]) => h("div.tile", null, h("small", null, name), h("b", null, formatNumber(value))));
}

/** @param {RenderContext} context */
function rematchStatus({ board, screen: { connection, rematch, presence } }) {
  const names = (/** @type {string[]} */ seats) => formatList(seats.map((id) => board.appearance(id).name));
  const asking = connection.rematch.filter((id) => id !== board.seatId);
  const undecided = rematch.undecided.filter((id) => id !== board.seatId);
  const gone = undecided.filter((id) => presence.isAway(id));
  const sentences = [
    asking.length > 0 && t("rematch.wanted", { names: names(asking), count: asking.length }),
    rematch.isWaiting && undecided.length > 0 && t("rematch.waiting", { names: names(undecided) }),
    rematch.isWaiting && gone.length > 0 && t("rematch.away", { names: names(gone), count: gone.length }),
  ];
  return joinSentences(sentences);
}

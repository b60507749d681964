// The whole table: the layout for the run's current stage, the controls and the overlays.

import { h } from "../dom.js";
import { formatNumber, humanise } from "../format.js";
import { drawer } from "../inspector/drawer.js";
import { describeOutcome } from "../play/frame-text.js";
import { backdrop } from "./backdrop.js";
import { battleLayout } from "./battle.js";
import { controls } from "./controls.js";
import { customLayout } from "./custom-layout.js";
import { header } from "./header.js";
import { mapLayout } from "./map.js";
import { invitations } from "./menu.js";
import { offersLayout } from "./offers.js";

/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** @type {Record<string, string>} */
const OUTCOME_REASONS = {
  concession: "By concession.",
  map_completed: "The road is walked to its end.",
  turn_cap: "The turns ran out.",
  stall: "The game could not go on.",
};

/** @param {RenderContext} context */
export function table(context) {
  const { board, screen } = context;
  const { stage, footer } = chooseLayout(context)(context);
  const { picker, bar } = controls(context);
  const isPickerInline = !context.selection?.openChoice;
  const invites = invitations(context);
  return h(
    "div.table",
    { style: { "--pack-color": board.catalogue.packAppearance.color } },
    header(context),
    h(
      "main.play-area",
      { class: { historical: screen.timeline.board } },
      invites.length > 0 && h("div.invitations", null, invites),
      h("div.stage", null, backdrop(board.catalogue.presentation.backdrop), stage, !isPickerInline && picker),
      isPickerInline && picker,
      bar,
      footer,
      outcomeOverlay(context),
      connectionAlert(context),
    ),
    drawer(context),
    dialog(context),
  );
}

/** @param {RenderContext} context @returns {(context: RenderContext) => {stage: Child, footer?: Child}} */
function chooseLayout({ board }) {
  const { stage, outcome: end } = board.run;
  if (board.isCampaign && stage === "offers") return offersLayout;
  if (board.isCampaign && (stage === "map" || !board.view.flow || end?.reason === "map_completed"))
    return mapLayout;
  return board.catalogue.presentation.layout ? customLayout : battleLayout;
}

/** @param {RenderContext} context */
function outcomeOverlay({ board, screen, playback }) {
  const { outcome: end, statistics = {} } = board.run;
  if (!end || playback.isPlaying || screen.timeline.board) return undefined;
  const { result, text } = describeOutcome(end, board);
  const statisticTiles = Object.entries(statistics).map(([name, value]) =>
    h("div.tile", null, h("small", null, humanise(name)), h("b", null, formatNumber(value))),
  );
  return h(
    "section.outcome",
    { "data-outcome": result, role: "alert" },
    h("img", { src: "web/crest.svg", alt: "" }),
    h("h2", null, text),
    h("p", null, OUTCOME_REASONS[end.reason] ?? board.gameAppearance.name),
    statisticTiles.length > 0 && h("div.row", null, statisticTiles),
    h(
      "div.row",
      null,
      h("a.button.primary", { href: "#" }, "To the lobby"),
      h("button.button", { onclick: () => screen.show({ drawer: "timeline" }) }, "Look back"),
    ),
  );
}

/** @param {RenderContext} context */
function connectionAlert({ screen }) {
  if (screen.failure) {
    return h(
      "p.connection-alert",
      { role: "alert" },
      `${screen.failure}.`,
      h("button.button", { onclick: () => location.reload() }, "Play here"),
    );
  }
  return !screen.isOnline && h("p.connection-alert", { role: "alert" }, h("span.spinner"), "Reconnecting…");
}

/** @param {RenderContext} context */
function dialog(context) {
  const { screen } = context;
  if (!screen.dialog) return undefined;
  const { title, body } = screen.dialog;
  const close = () => screen.show({ dialog: undefined });
  const onclick = (/** @type {Event} */ event) => event.target === event.currentTarget && close();
  return h(
    "dialog",
    {
      key: title,
      "aria-label": title,
      oncancel: close,
      onclick,
      onmount: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
    },
    h(
      "div.dialog-body",
      null,
      h(
        "header",
        null,
        h("h2", null, title),
        h("button.button.quiet", { "aria-label": "Close", onclick: close }, "✕"),
      ),
      body(context),
    ),
  );
}

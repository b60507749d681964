// The whole table: the layout for the run's current stage, the controls and the overlays.

import { h } from "../dom.js";
import { drawer } from "../inspector/drawer.js";
import { sandboxBar } from "../playtest/sandbox-bar.js";
import { t } from "../words.js";
import { absenceBars } from "./absence.js";
import { backdrop } from "./backdrop.js";
import { battleLayout } from "./battle.js";
import { connectionAlert } from "./connection-alert.js";
import { controls } from "./controls.js";
import { customLayout } from "./custom-layout.js";
import { header } from "./header.js";
import { mapLayout } from "./map.js";
import { namePrompt } from "./name-prompt.js";
import { offersLayout } from "./offers.js";
import { outcomeOverlay } from "./outcome.js";
import { otherSignals } from "./signals.js";
import { waitingBar, waitingRoom } from "./waiting-room.js";

/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function table(context) {
  const { board, screen } = context;
  return h(
    "div.table",
    { style: { "--pack-color": board.catalogue.packAppearance.color } },
    header(context),
    h(
      "main.play-area",
      { class: { historical: screen.timeline.board } },
      namePrompt(context),
      screen.isInWaitingRoom ? stageWith(context, waitingRoom(context)) : gameInPlay(context),
      outcomeOverlay(context),
      otherSignals(context),
      connectionAlert(context),
    ),
    drawer(context),
    dialog(context),
  );
}

/** @param {RenderContext} context */
function gameInPlay(context) {
  const { stage, footer } = chooseLayout(context)(context);
  const { picker, bar } = controls(context);
  const isPickerInline = !context.selection?.openChoice;
  return [
    sandboxBar(context),
    waitingBar(context),
    absenceBars(context),
    stageWith(context, [stage, !isPickerInline && picker]),
    isPickerInline && picker,
    bar,
    footer,
  ];
}

/** @param {RenderContext} context @param {Child} content */
function stageWith({ board }, content) {
  const { catalogue, run } = board;
  const nodeId = run.stage !== "map" && run.path?.at(-1);
  const imageUrl = [
    board.inBattle ? catalogue.appearance("encounter", board.flow.encounterId ?? "") : undefined,
    nodeId ? board.nodeAppearance(nodeId) : undefined,
    board.gameAppearance,
    catalogue.appearance("mode", run.modeId),
    catalogue.packAppearance,
  ].find((place) => place?.imageUrl)?.imageUrl;
  return h("div.stage", null, backdrop(catalogue.presentation.backdrop, imageUrl), content);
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
        h("button.button.quiet", { "aria-label": t("button.close"), onclick: close }, "✕"),
      ),
      body(context),
    ),
  );
}

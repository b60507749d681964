// The whole table: the stage that fits the moment, and what lies over it.

import { h } from "../dom.js";
import { drawer } from "../inspector/drawer.js";
import { verdict } from "../play/narration.js";
import { amount, spoken } from "../words.js";
import { backdrop } from "./backdrop.js";
import { battle } from "./battle.js";
import { controls } from "./controls.js";
import { header } from "./header.js";
import { map } from "./map.js";
import { invitations } from "./menu.js";
import { offers } from "./offers.js";
import { tableau } from "./tableau.js";

/** @import {Child} from "../dom.js" */
/** @import {Scene} from "../play/scene.js" */

/** @type {Record<string, string>} */
const REASONS = {
  concession: "By concession.",
  map_completed: "The road is walked to its end.",
  turn_cap: "The turns ran out.",
  stall: "The game could not go on.",
};

/** @param {Scene} scene */
export function table(scene) {
  const { board, sitting } = scene;
  const { stage, tray } = layoutOf(scene)(scene);
  const { picker, bar } = controls(scene);
  const isStrip = !scene.selection?.list;
  const invites = invitations(scene);
  return h(
    "div.table",
    { style: { "--scene": board.catalogue.cover.color } },
    header(scene),
    h(
      "main.play",
      { class: { past: sitting.timeline.board } },
      invites.length > 0 && h("div.invitations", null, invites),
      h("div.stage", null, backdrop(board.catalogue.presentation.backdrop), stage, !isStrip && picker),
      isStrip && picker,
      bar,
      tray,
      outcome(scene),
      link(scene),
    ),
    drawer(scene),
    dialog(scene),
  );
}

/** @param {Scene} scene @returns {(scene: Scene) => {stage: Child, tray?: Child}} */
function layoutOf({ board }) {
  const { stage, outcome: end } = board.run;
  if (board.isCampaign && stage === "offers") return offers;
  if (board.isCampaign && (stage === "map" || !board.view.flow || end?.reason === "map_completed"))
    return map;
  return board.catalogue.presentation.layout ? tableau : battle;
}

/** @param {Scene} scene */
function outcome({ board, sitting, playback }) {
  const { outcome: end, statistics = {} } = board.run;
  if (!end || playback.isPlaying || sitting.timeline.board) return undefined;
  const { result, text } = verdict(end, board);
  const tally = Object.entries(statistics).map(([name, value]) =>
    h("div.tile", null, h("small", null, spoken(name)), h("b", null, amount(value))),
  );
  return h(
    "section.outcome",
    { "data-outcome": result, role: "alert" },
    h("img", { src: "web/crest.svg", alt: "" }),
    h("h2", null, text),
    h("p", null, REASONS[end.reason] ?? board.title.name),
    tally.length > 0 && h("div.row", null, tally),
    h(
      "div.row",
      null,
      h("a.button.primary", { href: "#" }, "To the lobby"),
      h("button.button", { onclick: () => sitting.show({ drawer: "timeline" }) }, "Look back"),
    ),
  );
}

/** @param {Scene} scene */
function link({ sitting }) {
  if (sitting.failure) {
    return h(
      "p.lost-link",
      { role: "alert" },
      `${sitting.failure}.`,
      h("button.button", { onclick: () => location.reload() }, "Play here"),
    );
  }
  return !sitting.isOnline && h("p.lost-link", { role: "alert" }, h("span.spinner"), "Reconnecting…");
}

/** @param {Scene} scene */
function dialog(scene) {
  const { sitting } = scene;
  if (!sitting.dialog) return undefined;
  const { title, body } = sitting.dialog;
  const close = () => sitting.show({ dialog: undefined });
  const onclick = (/** @type {Event} */ event) => event.target === event.currentTarget && close();
  return h(
    "dialog",
    {
      key: title,
      "aria-label": title,
      oncancel: close,
      onclick,
      onappear: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
    },
    h(
      "div.sheet",
      null,
      h(
        "header",
        null,
        h("h2", null, title),
        h("button.button.quiet", { "aria-label": "Close", onclick: close }, "✕"),
      ),
      body(scene),
    ),
  );
}

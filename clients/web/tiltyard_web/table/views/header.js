// The bar at the top: the game's name, the turn order and the tool buttons.

import { h } from "../dom.js";
import { t, tFor } from "../words.js";
import { mapSheet } from "./map.js";
import { menu } from "./menu.js";
import { decks } from "./party.js";
import { initials } from "./portrait.js";
import { rules } from "./rules.js";
import { signalsMenu } from "./signals.js";

/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const MAX_TURNS_SHOWN = 8;

/** @param {RenderContext} context */
export function header(context) {
  const { board, screen, playback } = context;
  /** @param {string} label @param {string} shortcut @param {() => void} onclick @param {boolean} [isOn] */
  const toolButton = (label, shortcut, onclick, isOn) =>
    h(
      "button.tool",
      {
        onclick,
        "aria-keyshortcuts": shortcut,
        "aria-expanded": isOn === undefined ? undefined : String(isOn),
      },
      label,
    );
  /** @param {string} label @param {string} shortcut @param {string} tab */
  const drawerButton = (label, shortcut, tab) =>
    toolButton(
      label,
      shortcut,
      () => screen.show({ drawer: screen.drawer === tab ? "" : tab }),
      screen.drawer === tab,
    );
  /** @param {string} icon @param {string} title @param {(context: RenderContext) => Child} body */
  const dialogButton = (icon, title, body) =>
    h(
      "button.tool.opens-dialog",
      { key: title, "aria-label": title, onclick: () => screen.show({ dialog: { title, body } }) },
      h("span.icon", null, icon),
      h("span.label", null, title),
    );
  const nodeName = board.isCampaign && board.inBattle && board.nodeAppearance(board.run.path.at(-1)).name;
  return h(
    "header.table-header",
    null,
    h("a", { href: "#", "aria-label": t("header.lobby") }, h("img", { src: "web/crest.svg", alt: "" })),
    h(
      "h1",
      null,
      nodeName || board.gameAppearance.name,
      !board.seatId && h("small", null, t("header.watching")),
      screen.presence.origin && h("small", null, tFor("origin", screen.presence.origin)),
    ),
    board.inBattle && board.flow.round > 0 && board.actors.length > 1 && turnOrder(context),
    h(
      "nav",
      null,
      board.mode.signals?.length > 0 && dialogButton("💬", t("header.signals"), signalsMenu),
      dialogButton("📜", t("header.rules"), rules),
      board.isCampaign && [
        dialogButton("🗺️", t("header.map"), mapSheet),
        dialogButton("🃏", t("header.deck"), decks),
      ],
      h(
        "button.tool",
        {
          "aria-keyshortcuts": "F",
          "data-repeatable": true,
          "aria-label": t("header.speed", { speed: playback.speed }),
          onclick: () => screen.changeSpeed(),
        },
        `${playback.speed}×`,
      ),
      drawerButton(t("header.log"), "L", "log"),
      drawerButton(t("header.inspect"), "I", "timeline"),
      toolButton(t("header.menu"), "M", () =>
        screen.show({ dialog: { title: board.gameAppearance.name, body: menu } }),
      ),
    ),
  );
}

/** @param {RenderContext} context */
function turnOrder({ board }) {
  const { round, activeId, committed, extraTurns = [] } = board.flow;
  // The order of simultaneous turns depends on what is committed. Until then the view has the last round's.
  const isBeforeCommits =
    board.mode.turnOrder?.kind === "Simultaneous" && board.view.choosers && !committed?.length;
  const upcoming = (board.isCommitting || isBeforeCommits ? [] : [activeId, ...extraTurns, ...board.queue])
    .filter((id) => board.entity(id)?.alive)
    .slice(0, MAX_TURNS_SHOWN);
  const portraits = upcoming.map((id, index) => {
    const { icon, name } = board.appearance(id);
    return h(
      "li",
      {
        class: { current: index === 0 && id === activeId },
        style: { "--side": board.sideColor(id) },
        "aria-label": name,
        tooltip: () => h("p", null, name),
      },
      h("span.icon", null, icon),
      initials(board, id),
    );
  });
  return h(
    "div.turn-order",
    null,
    h("b", null, t("turn.round", { round })),
    h("ol", { "aria-label": t("header.turnOrder") }, portraits),
  );
}

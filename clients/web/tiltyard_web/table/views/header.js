// The top of the table: the game, whose turn comes when, and the tools.

import { h } from "../dom.js";
import { menu } from "./menu.js";

/** @import {Scene} from "../play/scene.js" */

const MOST_IN_ORDER = 8;

/** @param {Scene} scene */
export function header(scene) {
  const { board, sitting, playback } = scene;
  /** @param {string} label @param {string} shortcut @param {() => void} onclick @param {boolean} [isOn] */
  const tool = (label, shortcut, onclick, isOn) =>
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
  const opener = (label, shortcut, tab) =>
    tool(
      label,
      shortcut,
      () => sitting.show({ drawer: sitting.drawer === tab ? "" : tab }),
      sitting.drawer === tab,
    );
  const place = board.isCampaign && board.inBattle && board.node(board.run.path.at(-1)).name;
  return h(
    "header.top",
    null,
    h("a.home", { href: "#", "aria-label": "Lobby" }, h("img", { src: "web/crest.svg", alt: "" })),
    h("h1", null, place || board.title.name, !board.seatId && h("small", null, "Watching")),
    board.inBattle && board.actors.length > 1 && order(scene),
    h(
      "nav",
      null,
      h(
        "button.tool",
        {
          "aria-keyshortcuts": "F",
          "aria-label": `Speed ${playback.speed}`,
          onclick: () => sitting.changeSpeed(),
        },
        `${playback.speed}×`,
      ),
      opener("Log", "L", "log"),
      opener("Inspect", "I", "timeline"),
      tool("Menu", "M", () => sitting.show({ dialog: { title: board.title.name, body: menu } })),
    ),
  );
}

/** @param {Scene} scene */
function order({ board }) {
  const { round, activeId, queue, extraTurns = [] } = board.flow;
  const coming = [activeId, ...extraTurns, ...queue]
    .filter((id) => board.entity(id)?.alive)
    .slice(0, MOST_IN_ORDER);
  const heads = coming.map((id, index) => {
    const { icon, name } = board.look(id);
    return h(
      "li",
      {
        class: { now: index === 0 && id === activeId },
        style: { "--side": board.sideColor(id) },
        "aria-label": name,
        tip: () => h("p", null, name),
      },
      h("span.icon", null, icon),
    );
  });
  return h("div.order", null, h("b", null, `Round ${round}`), h("ol", { "aria-label": "Turn order" }, heads));
}

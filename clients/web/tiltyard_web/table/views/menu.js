// The menu: the game's rules, links to share, saving, conceding and the keys.

import { h } from "../dom.js";
import { watchLink } from "../links.js";
import { tryOrNotify } from "../notices.js";
import { KEYS } from "../play/keyboard.js";
import { download, saveInBrowser } from "../play/save-game.js";
import { shareLink } from "./share-link.js";
import { invitations } from "./waiting-room.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function menu(context) {
  const { screen, board } = context;
  const { game, connection } = screen;
  const isOver = Boolean(connection.head.runOutcome);
  const canExport =
    !board.hidesDecks && (isOver || ((board.mode.solo || board.mode.sandbox) && board.seatId));
  /** @param {string} label @param {() => unknown} work */
  const menuButton = (label, work) => {
    const onclick = () => {
      screen.show({ dialog: undefined });
      tryOrNotify(work);
    };
    return h("button.button", { key: label, onclick }, label);
  };
  const concede = () =>
    screen.show({
      dialog: {
        title: "Give up this game?",
        body: () =>
          h(
            "div.row",
            null,
            menuButton("Play on", () => {}),
            menuButton("Concede", () => screen.send("CONCEDE")),
          ),
      },
    });
  return [
    h("p", null, board.mode.description),
    h(
      "div.row",
      null,
      canExport &&
        !isOver && [
          menuButton("Save in this browser", () => saveInBrowser(screen)),
          menuButton("Save to a file", () => download(screen, "save")),
        ],
      canExport && menuButton("Download the replay", () => download(screen, "replay")),
      board.seatId && !isOver && !board.run.awaitingLoadouts && menuButton("Concede", concede),
      h("a.button", { href: "#" }, "Lobby"),
    ),
    invitations(context),
    game.spectatorToken && shareLink("Let anyone watch", watchLink(game.runId, game.spectatorToken)),
    h(
      "dl.keys",
      null,
      KEYS.map(([keys, what]) => [h("dt", null, h("kbd", null, keys)), h("dd", null, what)]),
    ),
  ];
}

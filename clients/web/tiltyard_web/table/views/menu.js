// The menu: the game's rules, links to share, saving, conceding and the keys.

import { h } from "../dom.js";
import { seatLink, watchLink } from "../links.js";
import { tryOrNotify } from "../notices.js";
import { shortcuts } from "../play/keyboard.js";
import { download, saveInBrowser } from "../play/save-game.js";
import { t } from "../words.js";
import { shareLink } from "./share-link.js";
import { invitations } from "./waiting-room.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function menu(context) {
  const { screen, board } = context;
  const { game, connection } = screen;
  const isOver = Boolean(connection.head.runOutcome);
  const canSave = !board.hidesDecks && board.isOwnGame && !board.run.outcome;
  const hasReplay = !board.hidesDecks && (isOver || board.isOwnGame) && !screen.isFromSave;
  const present = screen.playback.board;
  const isPlaying = board.seatId && !isOver && present.entity(board.seatId)?.alive;
  const point = screen.timeline.point;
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
        title: t("menu.concedeQuestion"),
        body: () =>
          h(
            "div.row",
            null,
            menuButton(t("menu.playOn"), () => {}),
            menuButton(t("button.concede"), () => screen.send("CONCEDE")),
          ),
      },
    });
  return [
    h("p", null, board.mode.description),
    point && (canSave || hasReplay) && h("p.hint", null, t("menu.lookingBack", { sequence: point.sequence })),
    h(
      "div.row",
      null,
      canSave && [
        menuButton(t("menu.saveInBrowser"), () => saveInBrowser(screen)),
        menuButton(t("menu.saveToFile"), () => download(screen, "save")),
      ],
      hasReplay && menuButton(t("menu.downloadReplay"), () => download(screen, "replay")),
      isPlaying && !present.run.awaitingLoadouts && menuButton(t("button.concede"), concede),
      h("a.button", { href: "#" }, t("header.lobby")),
    ),
    invitations(context),
    game.spectatorToken && shareLink(t("menu.watchLink"), watchLink(game.runId, game.spectatorToken)),
    // The server's bot plays only while the browser that seated it is at the table.
    isPlaying &&
      !Object.keys(game.bots ?? {}).length &&
      h(
        "details.hand-over",
        null,
        h("summary", null, t("menu.moveSeat")),
        shareLink(t("menu.seatLink"), seatLink(game)),
      ),
    h(
      "dl.keys",
      null,
      shortcuts().map(([keys, what]) => [h("dt", null, h("kbd", null, keys)), h("dd", null, what)]),
    ),
  ];
}

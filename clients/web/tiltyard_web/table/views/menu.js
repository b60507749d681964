// The menu: the game's rules, links to share, saving, conceding and the keys.

import { h } from "../dom.js";
import { inviteLink, watchLink } from "../links.js";
import { notify, tryOrNotify } from "../notices.js";
import { KEYS } from "../play/keyboard.js";
import { download, saveInBrowser } from "../play/save-game.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function menu(context) {
  const { screen, board } = context;
  const { game, connection } = screen;
  const isOver = Boolean(connection.head.runOutcome);
  const canExport = isOver || ((board.mode.solo || board.mode.sandbox) && board.seatId);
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
      board.seatId && !isOver && menuButton("Concede", concede),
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

/** A link for each friend who has not connected yet. @param {RenderContext} context */
export function invitations({ screen: { game, presence }, board }) {
  const awaited = Object.entries(game.invites ?? {}).filter(
    ([seatId]) => !board.run.outcome && !presence.hasSeen(seatId),
  );
  return awaited.map(([seatId, invite]) =>
    shareLink(`Invite a friend to play ${board.appearance(seatId).name}`, inviteLink(game.runId, invite)),
  );
}

/** @param {string} label @param {string} link */
function shareLink(label, link) {
  const copy = (/** @type {Event} */ event) => {
    /** @type {HTMLElement} */ (event.target).parentElement?.querySelector("input")?.select();
    // `navigator.clipboard` is missing from a page served over plain http.
    if (document.execCommand("copy")) notify("The link is copied.");
  };
  const localOnlyNote = /^(localhost|127\..*|\[::1\])$/.test(location.hostname) && " (on this computer only)";
  return h(
    "div.share-link",
    { key: link },
    h("label", null, h("span", null, label, localOnlyNote), h("input", { readonly: true, value: link })),
    h("button.button", { onclick: copy }, "Copy"),
  );
}

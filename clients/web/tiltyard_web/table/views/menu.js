// The menu: the game's rules, links to share, saving, conceding and the keys.

import { h } from "../dom.js";
import { inviteLink, watchLink } from "../links.js";
import { attempt, notify } from "../notices.js";
import { KEYS } from "../play/keyboard.js";
import { download, saveInBrowser } from "../play/saving.js";

/** @import {Scene} from "../play/scene.js" */

/** @param {Scene} scene */
export function menu(scene) {
  const { sitting, board } = scene;
  const { game, connection } = sitting;
  const isOver = Boolean(connection.head.runOutcome);
  const isDisclosed = isOver || ((board.mode.solo || board.mode.sandbox) && board.seatId);
  /** @param {string} label @param {() => unknown} work */
  const item = (label, work) => {
    const onclick = () => {
      sitting.show({ dialog: undefined });
      attempt(work);
    };
    return h("button.button", { key: label, onclick }, label);
  };
  const concede = () =>
    sitting.show({
      dialog: {
        title: "Give up this game?",
        body: () =>
          h(
            "div.row",
            null,
            item("Play on", () => {}),
            item("Concede", () => sitting.send("CONCEDE")),
          ),
      },
    });
  return [
    h("p", null, board.mode.description),
    h(
      "div.row",
      null,
      isDisclosed &&
        !isOver && [
          item("Save in this browser", () => saveInBrowser(sitting)),
          item("Save to a file", () => download(sitting, "save")),
        ],
      isDisclosed && item("Download the replay", () => download(sitting, "replay")),
      board.seatId && !isOver && item("Concede", concede),
      h("a.button", { href: "#" }, "Lobby"),
    ),
    invitations(scene),
    game.spectatorToken && share("Let anyone watch", watchLink(game.runId, game.spectatorToken)),
    h(
      "dl.keys",
      null,
      KEYS.map(([keys, what]) => [h("dt", null, h("kbd", null, keys)), h("dd", null, what)]),
    ),
  ];
}

/** A link for each friend who has not been seen yet. @param {Scene} scene */
export function invitations({ sitting: { game, presence }, board }) {
  const awaited = Object.entries(game.invites ?? {}).filter(
    ([seatId]) => !board.run.outcome && !presence.hasSeen(seatId),
  );
  return awaited.map(([seatId, invite]) =>
    share(`Invite a friend to play ${board.look(seatId).name}`, inviteLink(game.runId, invite)),
  );
}

/** @param {string} label @param {string} link */
function share(label, link) {
  const copy = (/** @type {Event} */ event) => {
    /** @type {HTMLElement} */ (event.target).parentElement?.querySelector("input")?.select();
    // The clipboard's newer interface is missing from a page served over plain http.
    if (document.execCommand("copy")) notify("The link is copied.");
  };
  const reach = /^(localhost|127\..*|\[::1\])$/.test(location.hostname) && " (on this computer only)";
  return h(
    "div.share",
    { key: link },
    h("label", null, h("span", null, label, reach), h("input", { readonly: true, value: link })),
    h("button.button", { onclick: copy }, "Copy"),
  );
}

// The lobby's page.

import { h } from "../dom.js";
import { gameLink, inviteLink, watchLink } from "../links.js";
import { games, saves } from "../shelf.js";
import { backdrop } from "../views/backdrop.js";
import { counted } from "../words.js";
import { pavilion } from "./pavilion.js";
import { load } from "./starting.js";

/** @import {Child} from "../dom.js" */
/** @import {Lobby} from "./lobby.js" */

const MOST_GAMES = 4;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Lobby} lobby */
export function hall(lobby) {
  const { matching } = lobby;
  return h(
    "main.lobby",
    null,
    h(
      "header.masthead",
      null,
      backdrop("lists"),
      h("img", { src: "web/crest.svg", alt: "" }),
      h("h1", null, "Tiltyard"),
      h("p", null, "Pick a game. Play the AI, a friend or a stranger."),
    ),
    h("div.boards", null, unfinished(lobby), live(lobby), saved(lobby)),
    h(
      "div.pavilions",
      null,
      lobby.catalogues.map((catalogue) => pavilion(lobby, catalogue)),
    ),
    matching &&
      h(
        "div.matching",
        { role: "status" },
        h("span.spinner"),
        `Looking for ${counted(matching.offer.seats.length - 1, "player")} for ${matching.offer.look.name}…`,
        h("button.button", { onclick: () => matching.stop.abort() }, "Stop"),
      ),
  );
}

/** @param {Lobby} lobby */
function unfinished(lobby) {
  const items = games
    .list()
    .filter(({ item }) => item.title && !item.isOver)
    .slice(0, MOST_GAMES);
  const rows = items.map(({ id, time, item }) =>
    row(id, item.icon, item.title, WHEN.format(time), [
      h("a.button", { href: gameLink(item) }, "Continue"),
      h(
        "button.button.quiet",
        { "aria-label": `Forget ${item.title}`, onclick: () => lobby.do(() => games.remove(id)) },
        "✕",
      ),
    ]),
  );
  return board("Your games", rows, "Games that you begin wait for you here.");
}

/** @param {Lobby} lobby */
function live({ combats, catalogues }) {
  const seated = new Set(games.list().map(({ item }) => item.runId));
  const rows = combats.map(({ runId, encounterId, seats, invites, spectatorToken }) => {
    const catalogue = catalogues.find((one) => one.spec("encounter", encounterId)) ?? catalogues[0];
    const { icon, name } = catalogue.look("encounter", encounterId);
    const free = Object.values(invites);
    return row(runId, icon, name, `${seats.length - free.length} of ${counted(seats.length, "seat")} taken`, [
      free.length > 0 && !seated.has(runId) && h("a.button", { href: inviteLink(runId, free[0]) }, "Join"),
      h("a.button", { href: watchLink(runId, spectatorToken) }, "Watch"),
    ]);
  });
  return board("Live now", rows, "Open tables are listed here, to join or watch.");
}

/** @param {Lobby} lobby */
function saved(lobby) {
  const rows = saves.list().map(({ id, time, item }) =>
    row(id, item.icon, item.title, WHEN.format(time), [
      h("button.button", { onclick: () => lobby.do(() => load(lobby.api, item.text)) }, "Load"),
      h(
        "button.button.quiet",
        {
          "aria-label": `Delete the save of ${item.title}`,
          onclick: () => confirm(`Delete this save of ${item.title}?`) && lobby.do(() => saves.remove(id)),
        },
        "✕",
      ),
    ]),
  );
  const onchange = (/** @type {Event} */ event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const [file] = input.files ?? [];
    input.value = "";
    if (file) lobby.do(async () => load(lobby.api, await file.text()));
  };
  const opener = h(
    "label.link",
    null,
    "Load a file",
    h("input.unseen", { type: "file", accept: ".json", onchange }),
  );
  return board("Saves", rows, "Save a solo game from its menu.", opener);
}

/** @param {string} title @param {Child[]} rows @param {string} whenEmpty @param {Child} [extra] */
function board(title, rows, whenEmpty, extra) {
  return h(
    "section.board",
    null,
    h("header", null, h("h2", null, title), extra),
    rows.length ? h("ul", null, rows) : h("p.hint", null, whenEmpty),
  );
}

/** @param {string} key @param {Child} icon @param {Child} title @param {string} note @param {Child} buttons */
function row(key, icon, title, note, buttons) {
  return h(
    "li",
    { key },
    h("span.icon", null, icon),
    h("div", null, h("b", null, title), h("small", null, note)),
    buttons,
  );
}

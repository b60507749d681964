// The lobby's page: the visitor's games and saves, the public games, and a card for each pack.

import { h } from "../dom.js";
import { formatCount, formatList } from "../format.js";
import { gameLink, inviteLink, watchLink } from "../links.js";
import { nameField, playerName } from "../profile.js";
import { storedGames, storedSaves } from "../storage.js";
import { backdrop } from "../views/backdrop.js";
import { packCard } from "./pack-card.js";
import { loadSave } from "./start-game.js";

/** @import {Child} from "../dom.js" */
/** @import {Lobby} from "./lobby.js" */

const MAX_GAMES = 4;
const DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Lobby} lobby */
export function lobbyPage(lobby) {
  const { matchSearch } = lobby;
  return h(
    "main.lobby",
    null,
    h(
      "header.lobby-header",
      null,
      backdrop("lists"),
      h("img", { src: "web/crest.svg", alt: "" }),
      h("h1", null, "Tiltyard"),
      h("p", null, "Pick a game. Play the AI, a friend or a stranger."),
      nameField(),
    ),
    h("div.lobby-lists", null, unfinishedGamesList(lobby), publicGamesList(lobby), savesList(lobby)),
    h(
      "div.pack-cards",
      null,
      lobby.catalogues.map((catalogue) => packCard(lobby, catalogue)),
    ),
    matchSearch &&
      h(
        "div.match-search",
        { role: "status" },
        h("span.spinner"),
        `Looking for ${formatCount(matchSearch.game.seats.length - 1, "player")} for ${matchSearch.game.appearance.name}…`,
        h("button.button", { onclick: () => matchSearch.controller.abort() }, "Stop"),
      ),
  );
}

/** @param {Lobby} lobby */
function unfinishedGamesList(lobby) {
  const items = storedGames
    .list()
    .filter(({ item }) => item.title && !item.isOver)
    .slice(0, MAX_GAMES);
  const rows = items.map(({ id, time, item }) =>
    row(id, item.icon, item.title, DATE_FORMAT.format(time), [
      h("a.button", { href: gameLink(item) }, "Continue"),
      h(
        "button.button.quiet",
        { "aria-label": `Forget ${item.title}`, onclick: () => lobby.runOnce(() => storedGames.remove(id)) },
        "✕",
      ),
    ]),
  );
  return listSection("Your games", rows, "Games that you begin wait for you here.");
}

/** @param {Lobby} lobby */
function publicGamesList({ combats, catalogues }) {
  const ownRunIds = new Set(storedGames.list().map(({ item }) => item.runId));
  const rows = combats.map(({ runId, encounterId, seats, invites, spectatorToken, profiles }) => {
    const catalogue = catalogues.find((one) => one.spec("encounter", encounterId)) ?? catalogues[0];
    const { icon, name } = catalogue.appearance("encounter", encounterId);
    const freeInvites = Object.values(invites);
    const players = formatList(
      seats.flatMap((/** @type {string} */ seatId) => playerName(profiles, seatId) || []),
    );
    return row(
      runId,
      icon,
      name,
      `${players && `${players} · `}${seats.length - freeInvites.length} of ${formatCount(seats.length, "seat")} taken`,
      [
        freeInvites.length > 0 &&
          !ownRunIds.has(runId) &&
          h("a.button", { href: inviteLink(runId, freeInvites[0]) }, "Join"),
        h("a.button", { href: watchLink(runId, spectatorToken) }, "Watch"),
      ],
    );
  });
  return listSection("Live now", rows, "Open tables are listed here, to join or watch.");
}

/** @param {Lobby} lobby */
function savesList(lobby) {
  const rows = storedSaves.list().map(({ id, time, item }) =>
    row(id, item.icon, item.title, DATE_FORMAT.format(time), [
      h("button.button", { onclick: () => lobby.runOnce(() => loadSave(lobby.api, item.text)) }, "Load"),
      h(
        "button.button.quiet",
        {
          "aria-label": `Delete the save of ${item.title}`,
          onclick: () =>
            confirm(`Delete this save of ${item.title}?`) && lobby.runOnce(() => storedSaves.remove(id)),
        },
        "✕",
      ),
    ]),
  );
  const onchange = (/** @type {Event} */ event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const [file] = input.files ?? [];
    input.value = "";
    if (file) lobby.runOnce(async () => loadSave(lobby.api, await file.text()));
  };
  const fileButton = h(
    "label.link",
    null,
    "Load a file",
    h("input.visually-hidden", { type: "file", accept: ".json", onchange }),
  );
  return listSection("Saves", rows, "Save a solo game from its menu.", fileButton);
}

/** @param {string} title @param {Child[]} rows @param {string} whenEmpty @param {Child} [extra] */
function listSection(title, rows, whenEmpty, extra) {
  return h(
    "section.lobby-list",
    null,
    h("header", null, h("h2", null, title), extra),
    rows.length ? h("ul", null, rows) : h("p.hint", null, whenEmpty),
  );
}

/**
 * @param {string} key @param {Child} icon @param {Child} title @param {string} note @param {Child} buttons
 */
function row(key, icon, title, note, buttons) {
  return h(
    "li",
    { key },
    h("span.icon", null, icon),
    h("div", null, h("b", null, title), h("small", null, note)),
    buttons,
  );
}

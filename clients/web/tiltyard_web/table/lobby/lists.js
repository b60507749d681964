// The lobby's lists: the visitor's games, the public games and the saves. An empty one is left out.

import { ask } from "../ask.js";
import { h } from "../dom.js";
import { formatDate, formatList } from "../format.js";
import { gameLink, inviteLink, openGame, watchLink } from "../links.js";
import { playerName } from "../profile.js";
import { storedGames, storedSaves } from "../storage.js";
import { t, tFor } from "../words.js";
import { loadSave } from "./load-save.js";

/** @import {Child} from "../dom.js" */
/** @import {Lobby} from "./lobby.js" */

/** @param {Lobby} lobby */
export function ownGamesList(lobby) {
  const { ownGames } = lobby;
  const { rows, hiddenCount } = ownGames.listing;
  const items = rows.map(({ id, time, item: game }) => {
    const { icon, title = t("games.untitled"), isOver, origin, summary } = game;
    return row(
      id,
      icon,
      [title, origin && h("span.tag", null, tFor("origin", origin))],
      [...(summary?.facts ?? []), h("time", null, formatDate(time))],
      h("span.state", { class: { own: summary?.isOwnTurn } }, summary?.state),
      h(
        "a.button",
        { href: gameLink(game), class: { primary: summary?.isOwnTurn } },
        isOver ? t("games.open") : t("games.resume"),
      ),
      removeButton(t("games.remove", { title }), () => lobby.runOnce(() => ownGames.remove(game))),
    );
  });
  const showMore = () => {
    ownGames.showMore();
    lobby.draw();
  };
  const more = h("button.link", { onclick: showMore }, t("games.showMore", { count: hiddenCount }));
  return listSection("own-games", t("games.title"), items, hiddenCount > 0 && more);
}

/** @param {Lobby} lobby */
export function publicGamesList({ combats, catalogues }) {
  const ownRunIds = new Set(storedGames.list().map(({ item }) => item.runId));
  const items = combats.map(({ runId, encounterId, seats, invites, spectatorToken, profiles }) => {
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
      [players, t("games.seatsTaken", { taken: seats.length - freeInvites.length, count: seats.length })],
      freeInvites.length > 0 &&
        !ownRunIds.has(runId) &&
        h("a.button", { href: inviteLink(runId, freeInvites[0]) }, t("games.join")),
      h("a.button", { href: watchLink(runId, spectatorToken) }, t("start.watch")),
    );
  });
  return listSection("public-games", t("games.live"), items);
}

/** @param {Lobby} lobby */
export function savesList(lobby) {
  const items = storedSaves.list().map(({ id, time, item: { icon, title, text, progress = "" } }) => {
    const question = {
      title: t("saves.deleteQuestion", { title }),
      text: t("button.deleteWarning"),
      answer: t("button.delete"),
    };
    return row(
      id,
      icon,
      title,
      [progress, h("time", null, formatDate(time))],
      lobby.canCreateGames &&
        h(
          "button.button",
          { onclick: () => lobby.runOnce(() => openGame(loadSave(lobby.api, text))) },
          t("saves.load"),
        ),
      removeButton(t("saves.delete", { title }), () =>
        lobby.runOnce(async () => (await ask(question)) && storedSaves.remove(id)),
      ),
    );
  });
  return listSection("saves", t("saves.title"), items);
}

/** @param {string} name @param {string} title @param {Child[]} items @param {Child} [footer] */
function listSection(name, title, items, footer) {
  return (
    items.length > 0 &&
    h(`section.lobby-list.${name}`, null, h("h2", null, title), h("ul", null, items), footer)
  );
}

/** @param {string} key @param {Child} icon @param {Child} title @param {Child[]} facts @param {Child[]} controls */
function row(key, icon, title, facts, ...controls) {
  return h(
    "li",
    { key },
    h("span.icon", { "aria-hidden": "true" }, icon),
    h(
      "div.about",
      null,
      h("b", null, title),
      h(
        "small",
        null,
        facts.filter(Boolean).map((fact, index) => [index > 0 && " · ", fact]),
      ),
    ),
    controls,
  );
}

/** @param {string} label @param {() => unknown} onclick */
function removeButton(label, onclick) {
  return h("button.button.quiet", { "aria-label": label, onclick }, "✕");
}

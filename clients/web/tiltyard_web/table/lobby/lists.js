// The lobby's lists: the visitor's games, the public games and the saves. An empty one is left out.

import { ask } from "../ask.js";
import { h } from "../dom.js";
import { formatCount, formatList, formatNumber } from "../format.js";
import { gameLink, inviteLink, watchLink } from "../links.js";
import { playerName } from "../profile.js";
import { storedGames, storedSaves } from "../storage.js";
import { ORIGIN_LABELS } from "./game-summary.js";
import { loadSave } from "./load-save.js";

/** @import {Child} from "../dom.js" */
/** @import {Lobby} from "./lobby.js" */

const DATE_FORMAT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** @param {Lobby} lobby */
export function ownGamesList(lobby) {
  const { ownGames } = lobby;
  const { rows, hiddenCount } = ownGames.listing;
  const items = rows.map(({ id, time, item: game }) => {
    const { icon, title = "A game", isOver, origin, summary } = game;
    return row(
      id,
      icon,
      [title, origin && h("span.tag", null, ORIGIN_LABELS[origin])],
      [...(summary?.facts ?? []), h("time", null, DATE_FORMAT.format(time))],
      h("span.state", { class: { own: summary?.isOwnTurn } }, summary?.state),
      h(
        "a.button",
        { href: gameLink(game), class: { primary: summary?.isOwnTurn } },
        isOver ? "Open" : "Continue",
      ),
      removeButton(`Remove ${title}`, () => lobby.runOnce(() => ownGames.remove(game))),
    );
  });
  const showMore = () => {
    ownGames.showMore();
    lobby.draw();
  };
  const more = h("button.link", { onclick: showMore }, `Show more (${formatNumber(hiddenCount)})`);
  return listSection("own-games", "Your games", items, hiddenCount > 0 && more);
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
      [players, `${seats.length - freeInvites.length} of ${formatCount(seats.length, "seat")} taken`],
      freeInvites.length > 0 &&
        !ownRunIds.has(runId) &&
        h("a.button", { href: inviteLink(runId, freeInvites[0]) }, "Join"),
      h("a.button", { href: watchLink(runId, spectatorToken) }, "Watch"),
    );
  });
  return listSection("public-games", "Live now", items);
}

/** @param {Lobby} lobby */
export function savesList(lobby) {
  const items = storedSaves.list().map(({ id, time, item: { icon, title, text, progress = "" } }) => {
    const question = {
      title: `Delete this save of ${title}?`,
      text: "It cannot be brought back.",
      answer: "Delete",
    };
    return row(
      id,
      icon,
      title,
      [progress, h("time", null, DATE_FORMAT.format(time))],
      lobby.canCreateGames &&
        h("button.button", { onclick: () => lobby.runOnce(() => loadSave(lobby.api, text)) }, "Load"),
      removeButton(`Delete the save of ${title}`, () =>
        lobby.runOnce(async () => (await ask(question)) && storedSaves.remove(id)),
      ),
    );
  });
  return listSection("saves", "Saves", items);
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

// Who has not come yet: as a room that replaces the table, or as a bar above a table that can be played.

import { h } from "../dom.js";
import { formatDuration, formatList } from "../format.js";
import { inviteLink } from "../links.js";
import { t, tWithElements } from "../words.js";
import { shareLink } from "./share-link.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function waitingRoom(context) {
  const { board, screen } = context;
  const { awaitedSeats } = screen;
  const isDealt = !board.run.awaitingLoadouts;
  const seats = board.seats.map((id) => {
    const { icon, name } = board.appearance(id);
    const isAwaited = awaitedSeats.includes(id);
    const status =
      id === board.seatId
        ? t("actor.you")
        : screen.game.bots?.[id]
          ? t("actor.ai")
          : isAwaited
            ? t("waiting.awaited")
            : t("waiting.ready");
    return h(
      "li",
      { key: id, class: { awaited: isAwaited }, style: { "--side": board.sideColor(id) } },
      h("span.icon", null, icon),
      h("b", null, name),
      isAwaited && h("span.spinner"),
      h("small", null, status),
    );
  });
  const room = h(
    "section.panel.waiting-room",
    null,
    h("h2", null, t("waiting.title")),
    h("ul", null, seats),
    !isDealt && h("p.hint", null, t("waiting.notDealt")),
    screen.botSeats.problem && h("p.fault", { role: "alert" }, screen.botSeats.problem),
    timeToJoin(context),
    invitations(context),
    h(
      "div.row",
      null,
      isDealt && h("button.button", { onclick: () => screen.leaveWaitingRoom() }, t("waiting.goNow")),
      h("a.button", { href: "#" }, t("button.toLobby")),
    ),
  );
  return h("div.panel-screen", null, room);
}

/** @param {RenderContext} context */
export function waitingBar(context) {
  const { board, screen } = context;
  const names = screen.awaitedSeats.map((id) => board.appearance(id).name);
  if (screen.botSeats.problem && screen.isOnline && !board.run.outcome)
    return h("div.table-bar.absence", { role: "alert" }, h("p", null, screen.botSeats.problem));
  return (
    names.length > 0 &&
    h(
      "div.table-bar.invitations",
      null,
      h("p", null, t("waiting.notCome", { names: formatList(names), count: names.length })),
      timeToJoin(context),
      invitations(context),
    )
  );
}

/** A link for each friend who has not come yet. @param {RenderContext} context */
export function invitations({ screen: { game, awaitedSeats }, board }) {
  return Object.entries(game.invites ?? {})
    .filter(([seatId]) => awaitedSeats.includes(seatId))
    .map(([seatId, invite]) =>
      shareLink(t("waiting.invite", { name: board.appearance(seatId).name }), inviteLink(game.runId, invite)),
    );
}

/** @param {RenderContext} context */
function timeToJoin({ screen }) {
  const left = screen.connection.joinMilliseconds;
  return (
    left !== undefined &&
    h(
      "p.time-to-join",
      null,
      tWithElements("waiting.calledOff", { time: h("b", { role: "timer" }, formatDuration(left)) }),
    )
  );
}

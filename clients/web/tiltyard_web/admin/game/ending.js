// The confirmation that ends a live game, with the choice of its winners.

import { h } from "../../table/dom.js";
import { Explained } from "../../table/errors.js";
import { seatName, seatsOf } from "../summary.js";

/** @import {Child} from "../../table/dom.js" */
/** @import {Json} from "../../tiltyard.mjs" */
/** @import {App} from "../app.js" */

/**
 * @param {App} app @param {Json} summary
 * @param {Json} view Any viewer's newest. It has the sides that no seat plays, such as the monsters'.
 * @param {(ended: Json) => void} onEnded
 */
export function confirmEnd(app, summary, view, onEnded) {
  const actors = Object.values(view.entities).filter((entity) => entity.kind === "actor");
  /** @type {string[]} */
  const sides = [...new Set([...Object.values(summary.seats), ...actors].map(({ sideId }) => sideId))];
  /** Empty for a void game, and absent until something is chosen. @type {string[] | undefined} */
  let winners;

  /** @param {Child} label @param {boolean} checked @param {() => string[] | undefined} toggled */
  const checkbox = (label, checked, toggled) => {
    const onchange = () => {
      winners = toggled();
      app.draw();
    };
    return h("label", null, h("input", { type: "checkbox", checked, onchange }), h("span", null, label));
  };
  const sideBoxes = () =>
    sides.map((side) => {
      const isWinner = winners?.includes(side) ?? false;
      const toggled = sides.filter((other) => (other === side ? !isWinner : winners?.includes(other)));
      return checkbox(sideName(summary, side), isWinner, () => (toggled.length ? toggled : undefined));
    });
  const body = () => [
    h(
      "fieldset",
      null,
      h("legend", null, "Who wins?"),
      sideBoxes(),
      checkbox("Nobody: the game is void", winners?.length === 0, () =>
        winners?.length === 0 ? undefined : [],
      ),
    ),
    h("p", { role: "status" }, winners && consequence(summary, sides, winners)),
    h(
      "p.hint",
      null,
      "The game ends at once for its players, and your backend gets the result with the reason “admin”. It cannot be undone.",
    ),
  ];
  const perform = async () => {
    if (!winners) throw new Explained("Choose who wins, or that the game is void.");
    onEnded(await endRun(app, summary.runId, winners));
    return "The game is ended.";
  };
  app.confirm({ title: "End this game?", body, action: "End the game", perform });
}

/** @param {App} app @param {string} runId @param {string[]} winners */
async function endRun({ api }, runId, winners) {
  try {
    return await api.endRun(runId, winners);
  } catch (error) {
    if (!(await api.summary(runId)).finished) throw error;
    throw new Explained("The game has already ended. Press Cancel to see its result.");
  }
}

/** @param {Json} summary @param {string[]} sides @param {string[]} winners */
function consequence(summary, sides, winners) {
  if (!winners.length) return "The game will be void: nobody wins, and nobody loses.";
  return sides.map((side) => [
    sideName(summary, side),
    winners.includes(side) ? " will win. " : " will lose. ",
  ]);
}

/** @param {Json} summary @param {string} side @returns {Child} */
function sideName(summary, side) {
  const seats = seatsOf(summary).filter(([, seat]) => seat.sideId === side);
  if (!seats.length) return `The side “${side}”`;
  return seats.map(([seatId], index) => [index > 0 && " and ", seatName(summary, seatId)]);
}

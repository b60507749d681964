// Who stands where in a battle: the two sides, and on each the actors that belong together.

/** @import {Board} from "./board.js" */

/** With more actors than this, only the players' stay on the field once they have fallen. */
const MAX_ACTORS_WITH_FALLEN = 4;

/**
 * Each side is a list of groups, from its front row. A group is an actor, followed by its summons.
 * @param {Board} board @returns {{allies: string[][], enemies: string[][]}}
 */
export function formation(board) {
  const { actors, seats, viewpointId } = board;
  const entity = (/** @type {string} */ id) => board.entity(id) ?? {};
  const sides = actors.map((id) => entity(id).sideId);
  const sideIndex = (/** @type {string} */ id) => sides.indexOf(entity(id).sideId);
  const shown = actors
    .filter((id) => entity(id).alive || seats.includes(id) || actors.length <= MAX_ACTORS_WITH_FALLEN)
    .toSorted((a, b) => sideIndex(a) - sideIndex(b) || entity(a).row - entity(b).row);
  const leaderOf = (/** @type {string} */ id) => {
    const summoner = summonerOf(board, id);
    return summoner && shown.includes(summoner) && !summonerOf(board, summoner) ? summoner : id;
  };
  const place = (/** @type {string} */ id) => entity(leaderOf(id)).unitIds?.indexOf(id) ?? 0;
  const groups = shown
    .filter((id) => leaderOf(id) === id)
    .map((leader) => [
      leader,
      ...shown.filter((id) => id !== leader && leaderOf(id) === leader).sort((a, b) => place(a) - place(b)),
    ]);
  const isAllied = (/** @type {string[]} */ [leader]) => sideIndex(leader) === sideIndex(viewpointId);
  return { allies: groups.filter(isAllied), enemies: groups.filter((group) => !isAllied(group)) };
}

/**
 * The actor that it belongs to: its commander, or the ally in the attribute that `presentation.summoner` names.
 * @param {Board} board @param {string} id @returns {string | undefined}
 */
export function summonerOf(board, id) {
  const { commanderId, attributes, sideId } = board.entity(id) ?? {};
  const summoner = commanderId ?? attributes?.[board.catalogue.presentation.summoner];
  return summoner !== id && board.entity(summoner)?.sideId === sideId ? summoner : undefined;
}

/** Whether an ally stands in front of it. @param {Board} board @param {string} id */
export function isInBackRow(board, id) {
  const own = board.entity(id) ?? {};
  return board.actors
    .map((other) => board.entity(other) ?? {})
    .some(({ sideId, alive, row }) => alive && sideId === own.sideId && row < own.row);
}

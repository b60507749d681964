// The campaigns and encounters of a pack that the lobby can start.

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue, Appearance} from "../catalogue.js" */
/**
 * @typedef {object} PlayableGame
 * @property {"mode" | "encounter"} kind
 * @property {string} id
 * @property {Appearance} appearance
 * @property {Json} mode
 * @property {string[]} seats
 * @property {Json[]} options
 * @property {boolean} isSandbox Its seats see each other's hands, so the server refuses public games of it.
 */

/** The campaigns come first. @param {Catalogue} catalogue @returns {PlayableGame[]} */
export function playableGames(catalogue) {
  const { modes = [], encounters = [] } = catalogue.pack;
  /**
   * @param {PlayableGame["kind"]} kind @param {string} id @param {Json} mode @param {Json[]} [participants]
   */
  const game = (kind, id, mode, participants = []) => ({
    kind,
    id,
    appearance: catalogue.appearance(kind, id),
    mode,
    options: mode.options ?? [],
    isSandbox: Boolean(mode.sandbox),
    seats: [...(mode.party ?? []), ...participants]
      .filter((participant) => participant.controllerBinding?.kind === "Player")
      .map((participant) => participant.instanceId),
  });
  return [
    ...modes
      .filter((/** @type {Json} */ mode) => mode.mapId)
      .map((/** @type {Json} */ mode) => game("mode", mode.modeId, mode)),
    ...encounters.map((/** @type {Json} */ one) =>
      game("encounter", one.encounterId, catalogue.spec("mode", one.modeId) ?? {}, one.participants),
    ),
  ];
}

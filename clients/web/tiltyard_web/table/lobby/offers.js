// The games that a pack offers.

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue, Look} from "../catalogue.js" */
/**
 * @typedef {object} Offer
 * @property {"mode" | "encounter"} kind
 * @property {string} id
 * @property {Look} look
 * @property {string[]} seats
 * @property {Json[]} options
 * @property {boolean} isSandbox Its seats can read each other's hands, so the server lets no strangers in.
 */

/** Campaigns first. @param {Catalogue} catalogue @returns {Offer[]} */
export function offersOf(catalogue) {
  const { modes = [], encounters = [] } = catalogue.pack;
  /** @param {Offer["kind"]} kind @param {string} id @param {Json} mode @param {Json[]} [cast] */
  const offer = (kind, id, mode, cast = []) => ({
    kind,
    id,
    look: catalogue.look(kind, id),
    options: mode.options ?? [],
    isSandbox: Boolean(mode.sandbox),
    seats: [...(mode.party ?? []), ...cast]
      .filter((participant) => participant.controllerBinding?.kind === "Player")
      .map((participant) => participant.instanceId),
  });
  return [
    ...modes
      .filter((/** @type {Json} */ mode) => mode.mapId)
      .map((/** @type {Json} */ mode) => offer("mode", mode.modeId, mode)),
    ...encounters.map((/** @type {Json} */ one) =>
      offer("encounter", one.encounterId, catalogue.spec("mode", one.modeId) ?? {}, one.participants),
    ),
  ];
}

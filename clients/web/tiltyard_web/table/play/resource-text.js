// The sentence for a change of a resource, and the short form that floats over the table.

import { formatNumber, formatSigned } from "../format.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @import {LogLine, Scene} from "./frame-text.js" */

/** @param {Json} frame @param {Scene} scene @returns {LogLine | false} */
export function describeResourceChange(frame, scene) {
  const { icon, name, spec } = scene.board.catalogue.appearance("resource", frame.resourceId);
  if (spec.presentation?.style === "hidden") return false;
  const resource = frame.field ? (frame.field === "Maximum" ? `maximum ${name}` : `minimum ${name}`) : name;
  const isRoutine =
    ["cost", "refund", "regeneration"].includes(frame.reason) ||
    (isSet(frame, scene.board) && (!frame.causeId || frame.targetId === "table"));
  const write = frame.targetId === "table" && scene.cause ? tableSentence : holderSentence;
  return { icon, tone: isRoutine ? "minor" : undefined, text: write(frame, scene, resource) };
}

/** As in "+3", "×2" or "→ 35". @param {Json} frame @param {Board} board */
export function formatChange(frame, board) {
  if (isMultiplied(frame, board)) return `×${formatNumber(frame.after / frame.before)}`;
  return isSet(frame, board) ? `→ ${formatNumber(frame.after)}` : formatSigned(frame.after - frame.before);
}

/** Whether the value was replaced, so that its difference means nothing. @param {Json} frame @param {Board} board */
export function isSet(frame, board) {
  return frame.applications?.[0]?.operation === "Set" && !isMultiplied(frame, board);
}

/** A pack multiplies by setting, and tells so with a tag. @param {Json} frame @param {Board} board */
export function isMultiplied({ tags = [], before }, { catalogue }) {
  return before !== 0 && tags.includes(catalogue.presentation.multiplierTag);
}

/** The table's resources belong to nobody, so the cause leads. @param {Json} frame @param {Scene} scene @param {string} resource */
function tableSentence(frame, { board, cause }, resource) {
  const now = formatNumber(frame.after);
  return isSet(frame, board)
    ? `${cause} sets ${resource} to ${now}`
    : `${cause}: ${formatChange(frame, board)} ${resource}, now ${now}`;
}

/** @param {Json} frame @param {Scene} scene @param {string} resource */
function holderSentence(frame, { board, name, cause }, resource) {
  const { reason, before, after, targetId, causeId, resourceId } = frame;
  const [holder, amount, now] = [name(targetId), formatNumber(Math.abs(after - before)), formatNumber(after)];
  if (reason === "cost")
    return cause
      ? `${holder} pays ${amount} ${resource} for ${cause}, now ${now}`
      : `${holder} pays ${amount} ${resource}, now ${now}`;
  if (reason === "refund") return `${holder} gets ${amount} ${resource} back, now ${now}`;
  if (reason === "regeneration")
    return after > before
      ? `${holder} regains ${amount} ${resource}, now ${now}`
      : `${holder}: ${amount} ${resource} wears off, now ${now}`;
  if (reason === "settlement" && board.catalogue.shields.has(resourceId))
    return `${holder}: ${resource} absorbs ${amount}, now ${now}`;
  if (before === after && reason === "damage")
    return cause ? `${holder} loses no ${resource} to ${cause}` : `${holder} loses no ${resource}`;
  if (before === after)
    return cause ? `${holder} gains no ${resource} from ${cause}` : `${holder} gains no ${resource}`;
  if (causeId === targetId) return `${holder} now has ${now} ${resource}`;
  if (isSet(frame, board))
    return cause ? `${holder}: ${cause} sets ${resource} to ${now}` : `${holder}: ${resource} set to ${now}`;
  const change = formatChange(frame, board);
  return cause
    ? `${holder}: ${change} ${resource} from ${cause}, now ${now}`
    : `${holder}: ${change} ${resource}, now ${now}`;
}

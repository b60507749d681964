// The sentence for a change of a resource, and the short form that floats over the table.

import { formatNumber, formatSigned } from "../format.js";
import { t, tFor } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {WordKey} from "../words.js" */
/** @import {Board} from "./board.js" */
/** @import {LogLine, Scene} from "./frame-text.js" */

/** @param {Json} frame @param {Scene} scene @returns {LogLine | false} */
export function describeResourceChange(frame, scene) {
  const { icon, name, spec } = scene.board.catalogue.appearance("resource", frame.resourceId);
  if (spec.presentation?.style === "hidden") return false;
  const resource = tFor("resourceField", frame.field, { name }) ?? name;
  const isUpkeep = isModeUpkeep(frame, scene);
  const isRoutine =
    isUpkeep ||
    ["cost", "refund", "regeneration"].includes(frame.reason) ||
    (isSet(frame, scene.board) && (!frame.causeId || frame.targetId === "table"));
  const { targetId, before, after } = frame;
  const sentenceFor = targetId === "table" && scene.cause ? tableSentence : holderSentence;
  const key = isUpkeep ? "resource.nowHas" : sentenceFor(frame, scene);
  const text = t(key, {
    holder: scene.name(targetId),
    resource,
    cause: scene.cause,
    amount: Math.abs(after - before),
    change: formatChange(frame, scene.board),
    now: after,
  });
  return { icon, tone: isRoutine ? "minor" : undefined, text };
}

/** A mode's rule with no name sets a value or a bound, as when mana grows and refills. @param {Json} frame @param {Scene} scene */
function isModeUpkeep(frame, { board, cause, name }) {
  const isByMode = board.entity(frame.causeId)?.kind === "mode" && cause === name(frame.causeId);
  return (
    isByMode &&
    frame.targetId !== "table" &&
    Boolean(frame.field || isSet(frame, board) || isRefill(frame, board))
  );
}

/** A frame from the history has no trace to tell that it sets. @param {Json} frame @param {Board} board */
function isRefill({ targetId, resourceId, after }, board) {
  return (
    !board.catalogue.isVital(resourceId) && after === board.entity(targetId)?.resources[resourceId]?.maximum
  );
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

/** The table's resources belong to nobody, so the cause leads. @param {Json} frame @param {Scene} scene @returns {WordKey} */
function tableSentence(frame, { board }) {
  return isSet(frame, board) ? "resource.tableSet" : "resource.tableChanged";
}

/** @param {Json} frame @param {Scene} scene @returns {WordKey} */
function holderSentence(frame, { board, cause }) {
  const { reason, before, after, targetId, causeId, resourceId } = frame;
  if (reason === "cost") return cause ? "resource.paysFor" : "resource.pays";
  if (reason === "refund") return "resource.getsBack";
  if (reason === "regeneration") return after > before ? "resource.regains" : "resource.wearsOff";
  if (reason === "settlement" && board.catalogue.shields.has(resourceId)) return "resource.absorbs";
  if (before === after && reason === "damage") return cause ? "resource.losesNoneTo" : "resource.losesNone";
  if (before === after) return cause ? "resource.gainsNoneFrom" : "resource.gainsNone";
  if (causeId === targetId) return "resource.nowHas";
  if (isSet(frame, board)) return cause ? "resource.setBy" : "resource.set";
  return cause ? "resource.changedBy" : "resource.changed";
}

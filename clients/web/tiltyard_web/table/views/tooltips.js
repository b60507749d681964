// The content of tooltips.

import { h } from "../dom.js";
import { readFrames } from "../play/frame-reader.js";
import { statsOf } from "../play/stats.js";
import { useLimits } from "../play/use-limits.js";
import { translateReason } from "../server-sentences.js";
import { leadIn, t, tFor } from "../words.js";
import { descriptionText } from "./description.js";
import { describeStat } from "./stats.js";
import { upgradeOf } from "./upgrade.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Appearance} from "../catalogue.js" */
/** @import {Child} from "../dom.js" */
/** @import {Keyword} from "../keywords.js" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const MAX_PREVIEW_LINES = 6;

/** @param {Appearance} appearance @param {Child[]} more */
export function tooltipFor(appearance, ...more) {
  const { icon, name, description } = appearance;
  return [
    h("h4", null, h("span.icon", null, icon), name),
    description && h("p", null, descriptionText(appearance)),
    numberNotes(appearance),
    more,
  ];
}

/** @param {RenderContext} context @param {string} id */
export function entityTooltip(context, id) {
  const { board } = context;
  const appearance = board.appearance(id, context.aimOf(id));
  const reason =
    board.isInHand(id) &&
    !context.legal.has(`entity:${id}`) &&
    isPlayedFromHand(context) &&
    context.hints?.evaluation(id)?.reason;
  // A keyboard cannot point at a badge, so the bearer's tooltip explains its statuses too.
  const statuses =
    board.actors.includes(id) && !board.isUnit(id)
      ? []
      : board.statuses(id).map((status) => board.appearance(status));
  // In a choice, the preview is of the picks and not of this entity.
  const isPreviewed =
    context.screen.hovered === `entity:${id}` &&
    context.legal.has(`entity:${id}`) &&
    !context.selection?.picks.length &&
    !context.selection?.openChoice;
  // In a battle, an upgrade matters only while a choice may give one.
  const upgrade = (!board.inBattle || board.view.choice) && upgradeOf(board, id);
  return tooltipFor(
    appearance,
    board.isUnit(id) && unitNotes(board, id),
    termNotes([...board.marks(id), ...statuses]),
    stateNotes(board, id).map((note) => h("p.hint", null, note)),
    upgrade &&
      h(
        "p.upgrade",
        null,
        h("b", null, leadIn(t("tooltip.upgrade", { name: upgrade.name }))),
        descriptionText(upgrade),
      ),
    reason &&
      h("p.reason", null, t("tooltip.unplayable", { reason: translateReason(reason, board.catalogue) })),
    keywordNotes(board, appearance, statuses),
    isPreviewed && previewSummary(context),
  );
}

/** A tile has no room for all of a unit's numbers, abilities and relics. @param {Board} board @param {string} id */
function unitNotes(board, id) {
  const pools = Object.entries(board.entity(id)?.resources ?? {})
    .filter(([resourceId]) => board.catalogue.isVital(resourceId))
    .map(([resourceId, { current, maximum }]) =>
      t("actor.pool", { name: board.catalogue.appearance("resource", resourceId).name, current, maximum }),
    );
  const held = [...board.ids(`${id}/abilities`), ...board.ids(`${id}/relics`)];
  return [
    h("p.forecast", null, [...pools, ...statsOf(board, id).map(describeStat)].join(" · ")),
    held.length > 1 && h("p", null, held.map((one) => board.appearance(one).name).join(" · ")),
  ];
}

/**
 * What the terms in a description mean.
 * @param {Pick<Board, "catalogue">} board @param {Appearance} appearance @param {Keyword[]} [explained]
 */
export function keywordNotes({ catalogue }, appearance, explained = []) {
  const keywords = catalogue.keywords
    .of(appearance)
    .filter(({ name }) => !explained.some((one) => one.name === name));
  return keywords.length > 0 && h("div.keywords", null, termNotes(keywords));
}

/** @param {Keyword[]} terms */
function termNotes(terms) {
  return terms.map(({ icon, name, description }) =>
    h("p", null, h("b", null, icon && [icon, " "], leadIn(name)), description),
  );
}

/** Says in words what the colour or the sign of a number means. @param {Appearance} appearance */
function numberNotes({ parts = [] }) {
  const notes = parts.flatMap(({ name, text, base = 0, min, max, isChanged, isEstimate }) => [
    isChanged && min === max && t("number.changed", { now: text, base }),
    min !== max && t("number.range", { min: min ?? 0, max: max ?? 0 }),
    name && min === undefined && t("number.unknown"),
    isEstimate && t("number.estimate"),
  ]);
  return [...new Set(notes)].map((note) => note && h("p.hint", null, note));
}

/** A status's stacks and duration, and the uses that an entity has left. @param {Board} board @param {string} id */
function stateNotes(board, id) {
  const { kind, zone, resources = {} } = board.entity(id) ?? {};
  const { faceDown, destination } = board.appearance(id).spec;
  const isFaceDown = faceDown && zone === `${board.seatId}/${destination}`;
  const { stacks, duration } = kind === "status" ? resources : /** @type {Json} */ ({});
  const uses = useLimits(board, id).map(({ per, times, left }) => {
    if (left <= 0) return tFor("spent", per);
    return times > 1 && t("tooltip.usesLeft", { left, times });
  });
  return [
    stacks?.maximum > 1 && t("tooltip.stacks", { count: stacks.current }),
    duration && t("tooltip.turnsLeft", { count: duration.current }),
    ...uses,
    isFaceDown && t("tooltip.faceDown"),
  ].filter(Boolean);
}

/**
 * Whether this mode's cards are played one by one, so that the server can evaluate each of them.
 * @param {RenderContext} context
 */
export function isPlayedFromHand({ board }) {
  return (
    board.mode.phases?.some((/** @type {{actions?: string[]}} */ phase) =>
      phase.actions?.includes("PLAY_CARD"),
    ) ?? true
  );
}

/** The effects that the hovered action would have if nobody responds. @param {RenderContext} context */
function previewSummary({ board, previews }) {
  const effects = previews.flatMap(({ frames, targetIds }) =>
    [...readFrames(frames, board)].filter(({ frame: { type, targetId, actorId, reason } }) => {
      const isEffect =
        ["resource.changed", "status.applied", "actor.defeated"].includes(type) && reason !== "cost";
      return isEffect && (!targetIds || targetIds.includes(targetId ?? actorId));
    }),
  );
  const lines = effects.flatMap((step) => step.lines).slice(0, MAX_PREVIEW_LINES);
  const stopNote = tFor("previewStop", previews[0]?.stoppedAt);
  if (!lines.length && !stopNote) return undefined;
  return h(
    "ul.preview-summary",
    null,
    lines.map(({ icon, text }) => h("li", null, h("span.icon", null, icon), text)),
    stopNote && h("li.hint", null, stopNote),
  );
}

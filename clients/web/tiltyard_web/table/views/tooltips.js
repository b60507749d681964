// The content of tooltips.

import { h } from "../dom.js";
import { capitalise, formatNumber } from "../format.js";
import { describeFrame } from "../play/frame-text.js";

/** @import {Appearance} from "../catalogue.js" */
/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const MAX_PREVIEW_LINES = 6;
/** @type {Record<string, string>} */
const PREVIEW_STOP_NOTES = {
  random: "The rest is left to chance.",
  hidden: "The rest depends on hidden cards.",
  choice: "A choice follows.",
};

/** @param {Appearance} appearance @param {Child[]} more */
export function tooltipFor({ icon, name, description }, ...more) {
  return [h("h4", null, h("span.icon", null, icon), name), description && h("p", null, description), more];
}

/** @param {RenderContext} context @param {string} id */
export function entityTooltip(context, id) {
  const { board } = context;
  const counters = Object.entries(board.entity(id)?.resources ?? {}).filter(
    ([name]) => !board.catalogue.spec("resource", name),
  );
  const reason =
    context.hints &&
    board.entity(id)?.zone === board.zoneKey(board.viewpointId, board.cardZones.hand) &&
    !context.legal.has(`entity:${id}`) &&
    isPlayedFromHand(context) &&
    context.hints.evaluation(id)?.reason;
  // A keyboard cannot point at a badge, so the bearer's tooltip explains its statuses too.
  const statuses = board.actors.includes(id)
    ? []
    : board.statuses(id).map((status) => board.appearance(status));
  return tooltipFor(
    board.appearance(id),
    [...board.marks(id), ...statuses].map(({ icon, name, description }) =>
      h("p", null, h("b", null, `${icon} ${name}. `), description),
    ),
    counters.map(([name, pool]) => h("p.hint", null, `${capitalise(name)}: ${formatNumber(pool.current)}`)),
    reason && h("p.reason", null, `Cannot be played: ${reason}.`),
    context.screen.hovered === `entity:${id}` && context.legal.has(`entity:${id}`) && previewSummary(context),
  );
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
    frames.filter(({ type, targetId, actorId, reason }) => {
      const isEffect =
        ["resource.changed", "status.applied", "actor.defeated"].includes(type) && reason !== "cost";
      return isEffect && (!targetIds || targetIds.includes(targetId ?? actorId));
    }),
  );
  const lines = effects.flatMap((frame) => describeFrame(frame, board) || []).slice(0, MAX_PREVIEW_LINES);
  const stopNote = PREVIEW_STOP_NOTES[previews[0]?.stoppedAt ?? ""];
  if (!lines.length && !stopNote) return undefined;
  return h(
    "ul.preview-summary",
    null,
    lines.map(({ icon, text }) => h("li", null, h("span.icon", null, icon), text)),
    stopNote && h("li.hint", null, stopNote),
  );
}

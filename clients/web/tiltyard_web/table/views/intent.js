// The badge that shows what an actor will do next: when, to whom, and for how much.

import { h, pictureOf } from "../dom.js";
import { formatList, formatNumber, markEstimate } from "../format.js";
import { joinSentences, t } from "../words.js";
import { statusBadges } from "./statuses.js";
import { keywordNotes, tooltipFor } from "./tooltips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const MAX_TARGETS_SHOWN = 3;

/** @param {RenderContext} context @param {string} id */
export function intent(context, id) {
  const { board } = context;
  const published = board.entity(id)?.intent;
  if (!published) return undefined;
  const [{ actionId }, { catalogue }] = [published, board];
  /** @type {Json} */
  const forecast = board.numbers.intents?.[id] ?? {};
  const { order, isSkipped, isEstimate, numbers, hits = [], targetIds = published.targetIds } = forecast;
  const kind = catalogue.kindOf(actionId, ["ability", "card", "action"]);
  const appearance = catalogue.appearance(kind, actionId, 0, { numbers });
  const abilityId = board.ability(id, actionId);
  const count = Object.keys(board.numbers.intents ?? {}).length;
  const sentences = isSkipped
    ? [t("intent.skipped")]
    : [
        ...(hits.length ? hitSentences(board, hits) : aimSentence(board, targetIds)),
        ...(order && count > 1 ? [t("intent.order", { order, count })] : []),
        ...(isEstimate && hits.length && !appearance.parts?.some((part) => part.isEstimate)
          ? [t("number.estimate")]
          : []),
      ];
  const damage = [...groupByDamage(hits)].map(([text, ids]) => [
    h("b.damage", { "data-targets": ids.join(" ") }, markEstimate(text, isEstimate)),
    targetIcons(board, id, ids),
  ]);
  return h(
    "button.intent",
    {
      key: actionId,
      "data-intent": id,
      class: { skipped: isSkipped },
      style: { "--tint": appearance.color },
      "aria-description": joinSentences([appearance.description, ...sentences]),
      tooltip: () =>
        tooltipFor(
          appearance,
          sentences.map((sentence) => h("p.forecast", null, sentence)),
          keywordNotes(board, appearance),
        ),
    },
    order && count > 1 && h("small.order", null, order),
    h("span.icon", pictureOf(t("intent.label", { action: appearance.name })), appearance.icon),
    // There is no room for the name beside both the damage and its targets.
    !damage.some(([, icons]) => icons) && h("span.intent-name", { "aria-hidden": "true" }, appearance.name),
    !isSkipped && (hits.length ? damage : targetIcons(board, id, targetIds)),
    abilityId && statusBadges(context, abilityId),
  );
}

/** @param {Json[]} hits @returns {Map<string, Json[]>} */
function groupByTarget(hits) {
  const groups = new Map(hits.map(({ targetId }) => [targetId, /** @type {Json[]} */ ([])]));
  for (const hit of hits) groups.get(hit.targetId)?.push(hit);
  return groups;
}

/** The targets by the damage that each takes. @param {Json[]} hits */
function groupByDamage(hits) {
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  for (const [targetId, own] of groupByTarget(hits))
    groups.set(formatHits(own), [...(groups.get(formatHits(own)) ?? []), targetId]);
  return groups;
}

/** As in "5", "3×2" for two hits of 3, or "1+4". @param {Json[]} hits */
function formatHits(hits) {
  const amounts = hits.map(({ amount }) => formatNumber(amount));
  return amounts.length > 1 && new Set(amounts).size === 1
    ? `${amounts[0]}×${amounts.length}`
    : amounts.join("+");
}

/** @param {Board} board @param {Json[]} hits */
function hitSentences(board, hits) {
  return [...groupByTarget(hits)].map(([targetId, own]) => {
    const [target, damage] = [board.appearance(targetId).name, formatHits(own)];
    const absorbed = own.reduce((sum, hit) => sum + (hit.absorbed ?? 0), 0);
    return absorbed
      ? t("intent.hitsAbsorbed", { target, damage, absorbed })
      : t("intent.hits", { target, damage });
  });
}

/** @param {Board} board @param {string[]} targetIds */
function aimSentence(board, targetIds) {
  return targetIds.length
    ? [t("intent.aimed", { targets: formatList(targetIds.map((id) => board.formatValue(id))) })]
    : [];
}

/** They are left out while the actor has only one opponent. @param {Board} board @param {string} actorId @param {string[]} targetIds */
function targetIcons(board, actorId, targetIds) {
  const opponents = board.actors.filter((id) => board.entity(id)?.alive && board.areOpposed(actorId, id));
  const isObvious = targetIds.every(
    (id) => id === actorId || (opponents.length === 1 && id === opponents[0]),
  );
  if (isObvious) return undefined;
  const icons = targetIds.slice(0, MAX_TARGETS_SHOWN).map((id) => board.appearance(id).icon);
  return h(
    "span.intent-targets",
    null,
    icons.map((icon) => h("span.icon", null, icon)),
    targetIds.length > icons.length && `+${targetIds.length - icons.length}`,
  );
}

// A unit as a tile, for a line of minions or a bench.

import { h, pictureOf } from "../dom.js";
import { baseStat, statsOf } from "../play/stats.js";
import { activeAbilities } from "../play/units.js";
import { t } from "../words.js";
import { pools, poolValue, readPool } from "./pools.js";
import { statBadges } from "./stats.js";
import { statusBadges } from "./statuses.js";
import { entityTooltip } from "./tooltips.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context @param {string} id */
export function unitTile(context, id) {
  const { board, selection } = context;
  const unit = board.entity(id);
  if (!unit) return unseenTile(id);
  const { name, icon, color } = board.appearance(id);
  const isInLine = unit.onField !== false && unit.alive;
  const isReady = selection?.canActWith(id);
  const isResting = selection && !selection.pressed.length && !selection.openChoice && isInLine && !isReady;
  const isOwn = unit.commanderId === board.seatId;
  const [ability] = activeAbilities(board, id);
  const note = isReady ? t("unit.ready") : isOwn && isResting && t("unit.resting");
  const vitals = Object.keys(unit.resources ?? {}).filter((one) => board.catalogue.isVital(one));
  return h(
    "div.unit-slot",
    { key: id },
    h(
      "button.actor-button.unit",
      {
        ...context.inputProps(`entity:${id}`),
        "data-entity": id,
        class: {
          ready: isReady,
          "aimed-at": selection?.subject,
          resting: isOwn && isResting,
          defeated: !unit.alive,
        },
        style: { "--tint": color },
        tooltip: () => [entityTooltip(context, id), note && h("p.hint", null, note)],
      },
      h("span.unit-art", pictureOf(name), h("span.icon", null, icon)),
      h("span.unit-name", { "aria-hidden": "true" }, h("span", null, board.printedName(id))),
      h("span.unit-statuses", null, statusBadges(context, id), pools(context, id).others),
      h(
        "span.unit-numbers",
        null,
        isInLine && statBadges(statsOf(board, id)),
        vitals.map((resourceId) => vitalBadge(context, id, resourceId)),
      ),
      isReady &&
        h("span.ready-mark.icon", pictureOf(t("unit.ready")), ability ? board.appearance(ability).icon : "✦"),
    ),
  );
}

/** @param {string} id */
function unseenTile(id) {
  return h(
    "div.unit-slot",
    { key: id },
    h(
      "span.unit.unseen",
      { ...pictureOf(t("unit.unseen")), tooltip: () => h("p", null, t("unit.unseen")) },
      "?",
    ),
  );
}

/** It is lowered while the unit is hurt, and else raised if its maximum is. @param {RenderContext} context @param {string} id @param {string} resourceId */
function vitalBadge(context, id, resourceId) {
  const pool = readPool(context, id, resourceId);
  const { current, minimum, maximum, previewValue, appearance, props } = pool;
  const base = baseStat(context.board.appearance(id).spec, appearance.spec.maximumStat) ?? maximum;
  return h(
    "span.stat.vital",
    {
      ...props,
      ...pictureOf(t("actor.pool", { name: appearance.name, current, maximum })),
      tooltip: undefined,
      class: {
        lowered: current < maximum,
        raised: current >= maximum && current > base,
        doomed: previewValue <= minimum && current > minimum,
      },
    },
    h("span.icon", null, appearance.icon),
    h("b", null, poolValue(pool)),
  );
}

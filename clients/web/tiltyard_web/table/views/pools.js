// An entity's resources, each drawn as a bar, as pips or as a number.

import { h } from "../dom.js";
import { formatNumber } from "../format.js";
import { t } from "../words.js";
import { tooltipFor } from "./tooltips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {VNode} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const MAX_PIPS = 12;
const UNBOUNDED = Number.MAX_SAFE_INTEGER;
const STYLES = ["bar", "pips", "number"];

/**
 * What a view needs to draw one resource of an entity.
 * @param {RenderContext} context @param {string} id @param {string} resourceId
 */
export function readPool(context, id, resourceId) {
  const { current = 0, minimum = 0, maximum = 0 } = context.board.entity(id)?.resources?.[resourceId] ?? {};
  const appearance = context.board.catalogue.appearance("resource", resourceId);
  const previewValue = context.previewValue(id, resourceId) ?? current;
  const props = {
    key: resourceId,
    "data-pool": `${id}/${resourceId}`,
    style: { "--tint": appearance.color },
    tooltip: () =>
      tooltipFor({ ...appearance, name: t("format.labelled", { label: appearance.name, text: current }) }),
  };
  return { resourceId, current, minimum, maximum, previewValue, appearance, props };
}

/**
 * An actor's resources in two groups: the bars and whatever else can defeat it, and the others.
 * @param {RenderContext} context @param {string} id
 */
export function pools(context, id) {
  const entityPools = Object.keys(context.board.entity(id)?.resources ?? {}).map((name) =>
    readPool(context, id, name),
  );
  const isVital = (/** @type {Pool} */ pool) =>
    styleOf(pool) === "bar" || context.board.catalogue.isVital(pool.resourceId);
  const group = (/** @type {Pool[]} */ members) =>
    h(
      "span.pools",
      null,
      STYLES.map((style) => members.filter((one) => styleOf(one) === style).map(VIEW_BY_STYLE[style])),
    );
  return {
    vital: group(entityPools.filter(isVital)),
    others: group(entityPools.filter((one) => !isVital(one))),
  };
}

/** @typedef {ReturnType<typeof readPool>} Pool */

/** @param {Pool} pool @returns {string} */
function styleOf({ appearance, minimum, maximum }) {
  const style = appearance.spec.presentation?.style ?? (appearance.spec.thresholdPolicies ? "bar" : "number");
  if (style === "hidden") return style;
  if (maximum >= UNBOUNDED || !STYLES.includes(style)) return "number";
  return style === "pips" && (maximum > MAX_PIPS || minimum < 0) ? "bar" : style;
}

/** @param {Pool} pool */
export function poolValue({ current, previewValue }) {
  return [
    h("span.amount", null, formatNumber(current)),
    previewValue !== current && h("span.preview-value", null, `→${formatNumber(previewValue)}`),
  ];
}

/** @param {number} value @param {number} minimum @param {number} maximum */
export function percentOf(value, minimum, maximum) {
  return `${Math.min(1, Math.max(0, (value - minimum) / (maximum - minimum || 1))) * 100}%`;
}

/** @type {Record<string, (pool: Pool) => VNode>} */
const VIEW_BY_STYLE = {
  bar(pool) {
    const { current, previewValue, minimum, maximum, appearance, props } = pool;
    const width = (/** @type {number} */ value) => ({ style: { width: percentOf(value, minimum, maximum) } });
    return h(
      "span.pool.bar",
      { ...props, role: "img", "aria-label": t("actor.pool", { name: appearance.name, current, maximum }) },
      h("span.change", width(Math.max(current, previewValue))),
      h("span.fill", width(Math.min(current, previewValue))),
      h("span.pool-value", null, poolValue(pool), h("small", null, `/${formatNumber(maximum)}`)),
    );
  },
  pips({ current, previewValue, maximum, appearance, props }) {
    const pips = Array.from({ length: Math.min(MAX_PIPS, Math.max(maximum, current)) }, (_, index) =>
      h("i", { class: { full: index < current, change: index < current !== index < previewValue } }),
    );
    return h(
      "span.pool.pips",
      { ...props, role: "img", "aria-label": t("actor.pool", { name: appearance.name, current, maximum }) },
      h("span.icon", null, appearance.icon),
      pips,
      h("span.pip-count", null, formatNumber(previewValue)),
    );
  },
  number(pool) {
    const { current, previewValue, appearance, props } = pool;
    return h(
      "span.pool.number",
      {
        ...props,
        class: { empty: !current && !previewValue },
        role: "img",
        "aria-label": `${appearance.name} ${current}`,
      },
      h("span.icon", null, appearance.icon),
      poolValue(pool),
    );
  },
};

/**
 * A badge for each resource of a cost or a price.
 * @param {{board: Pick<RenderContext["board"], "catalogue">}} context @param {Json} amounts
 */
export function amountBadges({ board }, amounts) {
  return Object.entries(amounts).map(([resourceId, value]) => {
    const { name, color, icon } = board.catalogue.appearance("resource", resourceId);
    // The amount may be a formula, which only the server can evaluate.
    const text = typeof value === "number" ? formatNumber(value) : "X";
    return h(
      "span.amount-badge",
      {
        style: { "--tint": color },
        role: "img",
        "aria-label": t("format.amount", { amount: text, resource: name }),
      },
      h("span.icon", null, icon),
      h("b", null, text),
    );
  });
}

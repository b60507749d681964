// Resources, drawn as their definitions ask.

import { h } from "../dom.js";
import { amount } from "../words.js";
import { about } from "./tips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Tree} from "../dom.js" */
/** @import {Scene} from "../play/scene.js" */

const MOST_PIPS = 12;
const UNBOUNDED = Number.MAX_SAFE_INTEGER;
const STYLES = ["bar", "pips", "number"];

/** Everything about one resource of one entity that a drawing needs. @param {Scene} scene @param {string} id @param {string} resourceId */
export function readPool(scene, id, resourceId) {
  const { current = 0, minimum = 0, maximum = 0 } = scene.board.entity(id)?.resources?.[resourceId] ?? {};
  const look = scene.board.catalogue.look("resource", resourceId);
  const forecast = scene.forecast(id, resourceId) ?? current;
  const props = {
    key: resourceId,
    "data-pool": `${id}/${resourceId}`,
    style: { "--tint": look.color },
    tip: () => about({ ...look, name: `${look.name}: ${amount(current)}` }),
  };
  return { current, minimum, maximum, forecast, look, props };
}

/** All that an actor has, bars first. @param {Scene} scene @param {string} id */
export function pools(scene, id) {
  const read = Object.keys(scene.board.entity(id)?.resources ?? {}).map((name) => readPool(scene, id, name));
  return h(
    "span.pools",
    null,
    STYLES.map((style) => read.filter((one) => styleOf(one) === style).map((one) => DRAW[style](one))),
  );
}

/** @typedef {ReturnType<typeof readPool>} Pool */

/** @param {Pool} pool @returns {string} */
function styleOf({ look, minimum, maximum }) {
  const style = look.spec.presentation?.style ?? (look.spec.thresholdPolicies ? "bar" : "number");
  if (style === "hidden") return style;
  if (maximum >= UNBOUNDED || !STYLES.includes(style)) return "number";
  return style === "pips" && (maximum > MOST_PIPS || minimum < 0) ? "bar" : style;
}

/** @param {Pool} pool */
export function figures({ current, forecast }) {
  return [
    h("span.amount", null, amount(current)),
    forecast !== current && h("span.forecast", null, `→${amount(forecast)}`),
  ];
}

/** @param {number} value @param {number} minimum @param {number} maximum */
export function share(value, minimum, maximum) {
  return `${Math.min(1, Math.max(0, (value - minimum) / (maximum - minimum || 1))) * 100}%`;
}

/** @type {Record<string, (pool: Pool) => Tree>} */
const DRAW = {
  bar(pool) {
    const { current, forecast, minimum, maximum, look, props } = pool;
    const width = (/** @type {number} */ value) => ({ style: { width: share(value, minimum, maximum) } });
    return h(
      "span.pool.bar",
      { ...props, role: "img", "aria-label": `${look.name} ${current} of ${maximum}` },
      h("span.swing", width(Math.max(current, forecast))),
      h("span.fill", width(Math.min(current, forecast))),
      h("span.figures", null, figures(pool), h("small", null, `/${amount(maximum)}`)),
    );
  },
  pips({ current, forecast, maximum, look, props }) {
    const pips = Array.from({ length: Math.min(MOST_PIPS, Math.max(maximum, current)) }, (_, index) =>
      h("i", { class: { full: index < current, swing: index < current !== index < forecast } }),
    );
    return h(
      "span.pool.pips",
      { ...props, role: "img", "aria-label": `${look.name} ${current} of ${maximum}` },
      h("span.icon", null, look.icon),
      pips,
    );
  },
  number(pool) {
    const { current, forecast, look, props } = pool;
    return h(
      "span.pool.number",
      {
        ...props,
        class: { empty: !current && !forecast },
        role: "img",
        "aria-label": `${look.name} ${current}`,
      },
      h("span.icon", null, look.icon),
      figures(pool),
    );
  },
};

/** Amounts by resource, as gems. @param {Scene} scene @param {Json} amounts */
export function gems({ board }, amounts) {
  return Object.entries(amounts).map(([resourceId, value]) => {
    const { name, color, icon } = board.catalogue.look("resource", resourceId);
    // A formula is the server's to work out.
    const text = typeof value === "number" ? amount(value) : "?";
    return h(
      "span.gem",
      { style: { "--tint": color }, role: "img", "aria-label": `${text} ${name}` },
      h("span.icon", null, icon),
      h("b", null, text),
    );
  });
}

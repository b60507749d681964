// A table laid out by the pack's `presentation.layout`: a panel and rows of widgets.

import { h } from "../dom.js";
import { announcement } from "../play/narration.js";
import { amount } from "../words.js";
import { field } from "./battle.js";
import { card } from "./card.js";
import { button } from "./controls.js";
import { figures, readPool, share } from "./pools.js";
import { statusBadges } from "./statuses.js";
import { chip, hand, pile } from "./zones.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Child} from "../dom.js" */
/** @import {Scene} from "../play/scene.js" */

/** @param {Scene} scene */
export function tableau(scene) {
  const { panel = [], rows = [] } = scene.board.catalogue.presentation.layout;
  return {
    stage: h(
      "div.tableau",
      null,
      h("div.panel", null, widgets(scene, panel)),
      h("div.rows", null, widgets(scene, rows)),
    ),
  };
}

/** @param {Scene} scene @param {Json[]} specs @returns {Child[]} */
function widgets(scene, specs) {
  return specs.map((spec, index) => {
    const isShown =
      Object.hasOwn(WIDGETS, spec.widget) && (spec.phases?.includes(scene.board.flow.phase) ?? true);
    const content = isShown && WIDGETS[spec.widget](scene, spec);
    return (
      content &&
      h(
        `div.widget.is-${spec.widget}`,
        { key: index, style: { "--grow": Number(spec.grow) || undefined } },
        content,
      )
    );
  });
}

/** @param {Scene} scene @param {Json} spec */
const holderOf = ({ board }, spec) => (spec.of === "table" ? "table" : board.home);
/** @param {Scene} scene @param {string} zoneId */
const keyOf = ({ board }, zoneId) => board.zoneKey(board.home, zoneId);

/** @type {Record<string, (scene: Scene, spec: Json) => Child>} */
const WIDGETS = {
  row: (scene, spec) => widgets(scene, spec.widgets ?? []),

  field,

  hand,

  pile: (scene, spec) => pile(scene, keyOf(scene, spec.zone)),

  cards(scene, spec) {
    const key = keyOf(scene, spec.zone);
    const ids = scene.board.ids(key);
    if (!ids.length && !spec.showsEmpty) return undefined;
    const slots = ids.map((id) => h("div.slot", { key: id }, card(scene, id), deeds(scene, id)));
    return h(
      "div.rack",
      { class: { bare: spec.bare, small: spec.small }, "data-zone": key },
      !spec.bare && h("h3", null, scene.board.zoneName(key)),
      h("div.slots", null, slots),
    );
  },

  chips(scene, spec) {
    const chips = [spec.zones ?? []]
      .flat()
      .flatMap((zoneId) => scene.board.ids(keyOf(scene, zoneId)).map((id) => chip(scene, id, spec.named)));
    return chips.length > 0 && h("div.chips", null, chips);
  },

  list(scene, spec) {
    const key = keyOf(scene, spec.zone);
    const title = scene.board.zoneName(key);
    return h(
      "button.button",
      { onclick: () => scene.sitting.show({ dialog: { title, body: (later) => list(later, key) } }) },
      title,
    );
  },

  numbers: (scene, spec) =>
    (spec.resources ?? []).map((/** @type {string} */ resourceId) => {
      const pool = readPool(scene, holderOf(scene, spec), resourceId);
      const { maximum, look, props } = pool;
      const limit = look.spec.presentation?.style === "pips" && h("small", null, `/${amount(maximum)}`);
      return h("div.tile", props, h("small", null, look.name), h("b", null, figures(pool), limit));
    }),

  product: (scene, spec) =>
    (spec.resources ?? []).map((/** @type {string} */ resourceId, /** @type {number} */ index) => {
      const { current, forecast, look, props } = readPool(scene, holderOf(scene, spec), resourceId);
      const isForecast = scene.forecast(holderOf(scene, spec), resourceId) !== undefined;
      return [
        index > 0 && h("span.times", null, "×"),
        h(
          "div.factor",
          { ...props, class: { foreseen: isForecast } },
          h("b.amount", null, amount(isForecast ? forecast : current)),
          h("small", null, look.name),
        ),
      ];
    }),

  progress(scene, spec) {
    const [pool, goal] = [spec.resource, spec.goal].map((name) =>
      readPool(scene, holderOf(scene, spec), name),
    );
    const width = (/** @type {number} */ value) => ({ style: { width: share(value, 0, goal.current) } });
    return [
      h("div.reading", pool.props, h("small", null, pool.look.name), h("b", null, figures(pool))),
      h("div.reading", goal.props, h("small", null, goal.look.name), h("b", null, figures(goal))),
      h(
        "span.pool.bar",
        { style: pool.props.style },
        h("span.swing", width(pool.forecast)),
        h("span.fill", width(pool.current)),
      ),
    ];
  },

  caption({ board, playback, previews }) {
    const foreseen = previews[0]?.frames.map((frame) => announcement(frame, board)).find(Boolean);
    return h("p", { role: "status", class: { foreseen } }, foreseen ?? playback.caption);
  },

  text(scene, spec) {
    const { board } = scene;
    const { resources = {}, attributes } = board.entity(holderOf(scene, spec)) ?? {};
    const facts = {
      ...attributes,
      ...Object.fromEntries(Object.entries(resources).map(([name, pool]) => [name, pool.current])),
    };
    return [
      spec.title && h("h2", null, board.fill(spec.title, facts)),
      spec.text && h("p", null, board.fill(spec.text, facts)),
    ];
  },
};

/** The buttons for what can be done with a card, once it is chosen. @param {Scene} scene @param {string} id */
function deeds(scene, id) {
  const { selection } = scene;
  if (selection?.path.at(-1) !== `entity:${id}`) return undefined;
  return h(
    "div.deeds",
    null,
    [...scene.legal].filter((token) => token.startsWith("do:")).map((token) => button(scene, token)),
  );
}

/** @param {Scene} scene @param {string} key */
function list(scene, key) {
  const { board } = scene;
  const rows = board.ids(key).map((id) => {
    const { icon, name, description } = board.look(id);
    const numbers = Object.entries(board.entity(id)?.resources ?? {}).map(([resourceId, { current }]) =>
      h(
        "td",
        null,
        h("small", null, board.catalogue.look("resource", resourceId).name),
        h("b", null, amount(current)),
      ),
    );
    return h(
      "tr",
      null,
      h("td.icon", null, icon),
      h("th", null, name, statusBadges(scene, id), h("small", null, description)),
      numbers,
    );
  });
  return h("table.listing", null, h("tbody", null, rows));
}

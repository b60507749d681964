// A table laid out by the pack's `presentation.layout`: a panel and rows of widgets.

import { h } from "../dom.js";
import { formatNumber, markEstimate } from "../format.js";
import { announcement } from "../play/frame-text.js";
import { t, tFor } from "../words.js";
import { battlefield } from "./battle.js";
import { card } from "./card.js";
import { button } from "./controls.js";
import { descriptionText } from "./description.js";
import { percentOf, poolValue, readPool } from "./pools.js";
import { statusBadges } from "./statuses.js";
import { chip, hand, pile } from "./zones.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Child} from "../dom.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function customLayout(context) {
  const { panel = [], rows = [] } = context.board.catalogue.presentation.layout;
  return {
    stage: h(
      "div.custom-layout",
      null,
      h("div.side-panel", null, widgets(context, panel)),
      h("div.rows", null, widgets(context, rows)),
    ),
  };
}

/** @param {RenderContext} context @param {Json[]} specs @returns {Child[]} */
function widgets(context, specs) {
  return specs.map((spec, index) => {
    const isShown =
      Object.hasOwn(WIDGETS, spec.widget) && (spec.phases?.includes(context.board.flow.phase) ?? true);
    const content = isShown && WIDGETS[spec.widget](context, spec);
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

/** @param {RenderContext} context @param {Json} spec */
const holderOf = ({ board }, spec) => (spec.of === "table" ? "table" : board.viewpointId);
/** @param {RenderContext} context @param {string} zoneId */
const zoneKeyOf = ({ board }, zoneId) => board.zoneKey(board.viewpointId, zoneId);

/** @type {Record<string, (context: RenderContext, spec: Json) => Child>} */
const WIDGETS = {
  row: (context, spec) => widgets(context, spec.widgets ?? []),

  field: battlefield,

  hand: (context) => hand(context),

  pile: (context, spec) => pile(context, zoneKeyOf(context, spec.zone)),

  cards(context, spec) {
    const key = zoneKeyOf(context, spec.zone);
    const ids = context.board.ids(key);
    if (!ids.length && !spec.showsEmpty) return undefined;
    const slots = ids.map((id) => h("div.slot", { key: id }, card(context, id), cardActions(context, id)));
    const limit = spec.limit && context.board.namedNumbers(context.board.viewpointId)[spec.limit];
    const fill =
      typeof limit === "number" &&
      h("b.zone-fill", { class: { full: ids.length >= limit } }, `${ids.length}/${formatNumber(limit)}`);
    return h(
      "div.card-zone",
      { class: { bare: spec.bare, small: spec.small }, "data-zone": key },
      !spec.bare && h("h3", null, context.board.zoneName(key), fill),
      h("div.slots", null, slots),
    );
  },

  chips(context, spec) {
    const chips = [spec.zones ?? []]
      .flat()
      .flatMap((zoneId) =>
        context.board.ids(zoneKeyOf(context, zoneId)).map((id) => chip(context, id, spec.named)),
      );
    return chips.length > 0 && h("div.chips", null, chips);
  },

  list(context, spec) {
    const key = zoneKeyOf(context, spec.zone);
    const title = context.board.zoneName(key);
    return h(
      "button.button",
      {
        onclick: () => context.screen.show({ dialog: { title, body: (current) => zoneList(current, key) } }),
      },
      title,
    );
  },

  numbers: (context, spec) =>
    (spec.resources ?? []).map((/** @type {string} */ resourceId) => {
      const pool = readPool(context, holderOf(context, spec), resourceId);
      const { maximum, appearance, props } = pool;
      if (spec.named) {
        const value = context.board.formatValue(
          context.board.namedNumbers(holderOf(context, spec))[resourceId],
        );
        return h("div.tile", { style: props.style }, h("small", null, appearance.name), h("b", null, value));
      }
      const limit =
        appearance.spec.presentation?.style === "pips" && h("small", null, `/${formatNumber(maximum)}`);
      return h("div.tile", props, h("small", null, appearance.name), h("b", null, poolValue(pool), limit));
    }),

  product(context, spec) {
    const holderId = holderOf(context, spec);
    const [preview] = context.previews;
    const types = preview?.frames.map(({ type }) => type) ?? [];
    const [hasBegun, isFinal] = [types.includes(spec.from), types.includes(spec.until)];
    const isChanged = (/** @type {string} */ id) => context.previewValue(holderId, id) !== undefined;
    const isPreviewed = preview && (hasBegun || spec.resources?.some(isChanged));
    // A preview stops at a roll or a hidden card, which may come before the factors are final.
    const isPartial = isPreviewed && !preview.complete && !isFinal;
    // Between two products, the resources still hold the last one's factors.
    const isBetween = spec.from && context.selection && !isPreviewed;
    const factors = (spec.resources ?? []).map((/** @type {string} */ id, /** @type {number} */ index) => {
      const { previewValue, appearance, props } = readPool(context, holderId, id);
      return [
        index > 0 && h("span.times", null, "×"),
        h(
          "div.factor",
          { ...props, class: { previewed: isPreviewed, partial: isPartial } },
          h("b.amount", null, markEstimate(formatNumber(isBetween ? 0 : previewValue), isPartial)),
          h("small", null, appearance.name),
        ),
      ];
    });
    const note = tFor("partial", preview?.stoppedAt) ?? t("partial.other");
    return [factors, isPartial && h("p.hint", null, note)];
  },

  progress(context, spec) {
    const [pool, goal] = [spec.resource, spec.goal].map((name) =>
      readPool(context, holderOf(context, spec), name),
    );
    const width = (/** @type {number} */ value) => ({ style: { width: percentOf(value, 0, goal.current) } });
    return [
      h(
        "div.progress-value",
        pool.props,
        h("small", null, pool.appearance.name),
        h("b", null, poolValue(pool)),
      ),
      h(
        "div.progress-value",
        goal.props,
        h("small", null, goal.appearance.name),
        h("b", null, poolValue(goal)),
      ),
      h(
        "span.pool.bar",
        { style: pool.props.style },
        h("span.change", width(pool.previewValue)),
        h("span.fill", width(pool.current)),
      ),
    ];
  },

  caption({ board, playback, previews }) {
    const previewText = previews[0]?.frames.map((frame) => announcement(frame, board)).find(Boolean);
    return h("p", { role: "status", class: { previewed: previewText } }, previewText ?? playback.caption);
  },

  text(context, spec) {
    const { board } = context;
    const facts = board.facts(holderOf(context, spec));
    return [
      spec.title && h("h2", null, board.fillTemplate(spec.title, facts)),
      spec.text && h("p", null, board.fillTemplate(spec.text, facts)),
    ];
  },
};

/**
 * The buttons for what can be done with a card, once it is chosen.
 * @param {RenderContext} context @param {string} id
 */
function cardActions(context, id) {
  const { selection } = context;
  if (selection?.pressed.at(-1) !== `entity:${id}`) return undefined;
  return h(
    "div.card-actions",
    { onmount: (/** @type {Element} */ element) => element.scrollIntoView({ block: "nearest" }) },
    [...context.legal]
      .filter((inputId) => inputId.startsWith("command:"))
      .map((inputId) => button(context, inputId)),
  );
}

/** @param {RenderContext} context @param {string} key */
function zoneList(context, key) {
  const { board } = context;
  const rows = board.ids(key).map((id) => {
    const appearance = board.appearance(id);
    const numbers = Object.entries(board.entity(id)?.resources ?? {}).map(([resourceId, { current }]) =>
      h(
        "td",
        null,
        h("small", null, board.catalogue.appearance("resource", resourceId).name),
        h("b", null, formatNumber(current)),
      ),
    );
    return h(
      "tr",
      null,
      h("td.icon", null, appearance.icon),
      h(
        "th",
        null,
        appearance.name,
        statusBadges(context, id),
        h("small", null, descriptionText(appearance)),
      ),
      numbers,
    );
  });
  return h("table.zone-list", null, h("tbody", null, rows));
}

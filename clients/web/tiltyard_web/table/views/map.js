// A campaign's map.

import { h } from "../dom.js";
import { fitted } from "../fit.js";
import { battleAt } from "../play/battle-rules.js";
import { tFor } from "../words.js";
import { party } from "./party.js";
import { battleNotes } from "./rules.js";
import { tooltipFor } from "./tooltips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {RenderContext} from "../play/render-context.js" */

/** A map whose names would overlap runs from top to bottom, and scrolls. */
const MAP_STEPS = [{ form: "across" }, { form: "down" }];

/** @param {RenderContext} context */
export function mapLayout(context) {
  return { stage: h("div.campaign", null, party(context), mapSheet(context)) };
}

/** @param {RenderContext} context */
export function mapSheet(context) {
  const { board } = context;
  const { name, spec } = board.catalogue.appearance("map", board.mode.mapId);
  /** @type {Json[]} */
  const nodes = spec.nodes;
  /** @type {string[]} */
  const path = board.run.path ?? [];
  const { positions, columns } = layOutNodes(nodes, spec.start);
  const edges = nodes.flatMap(({ nodeId, next = [] }) =>
    next.map((/** @type {string} */ to) => {
      const [[x1, y1], [x2, y2]] = [positions.get(nodeId) ?? [], positions.get(to) ?? []];
      const d = `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
      return h("path", {
        d,
        class: {
          taken: path.includes(nodeId) && path[path.indexOf(nodeId) + 1] === to,
          open: nodeId === path.at(-1),
        },
      });
    }),
  );
  const nodeButtons = nodes.map(({ nodeId, kind }) => {
    const [appearance, [x, y]] = [board.nodeAppearance(nodeId), positions.get(nodeId) ?? []];
    return h(
      "button.map-node",
      {
        ...context.inputProps(`node:${nodeId}`),
        key: nodeId,
        onmount:
          nodeId === path.at(-1) &&
          ((/** @type {Element} */ element) => element.scrollIntoView({ block: "center" })),
        class: {
          visited: path.includes(nodeId),
          current: nodeId === path.at(-1),
          boss: kind === "Boss",
        },
        style: { "--x": `${x}%`, "--y": `${y}%`, "--tint": appearance.color },
        tooltip: () =>
          tooltipFor(
            appearance,
            battleNotes(board, battleAt(board, nodeId), appearance.description).map((note) =>
              h("p.note", null, note),
            ),
          ),
      },
      h("span.node-circle", null, h("span.icon", null, appearance.icon)),
      h("span.name", null, appearance.name, h("small", null, tFor("nodeKind", kind))),
    );
  });
  const graph = h(
    "div.map-graph",
    null,
    h(
      "svg.map-edges",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      h("g", null, edges),
    ),
    nodeButtons,
  );
  return h(
    "div.map-area",
    fitted(() => MAP_STEPS, columns),
    h("section.map", { style: { "--columns": columns } }, h("h2", null, name), graph),
  );
}

/**
 * Each node's position in percent: from its `x` and `y`, or else from its distance from the start.
 * @param {Json[]} nodes @param {string[]} start
 */
function layOutNodes(nodes, start) {
  const next = new Map(nodes.map((node) => [node.nodeId, node.next ?? []]));
  /** @type {Map<string, number[]>} */
  const cells = new Map();
  for (let [column, frontier] = [0, start]; frontier.length; column++) {
    for (const [row, nodeId] of frontier.entries()) cells.set(nodeId, [column, row - frontier.length / 2]);
    frontier = [...new Set(frontier.flatMap((nodeId) => next.get(nodeId)))];
  }
  if (
    nodes.every(({ presentation: position }) => Number.isFinite(position?.x) && Number.isFinite(position?.y))
  ) {
    for (const { nodeId, presentation: position } of nodes) cells.set(nodeId, [position.x, position.y]);
  }
  const [xAxis, yAxis] = [0, 1].map((axis) => {
    const values = [...cells.values()].map((cell) => cell[axis]);
    return { start: Math.min(...values), count: Math.max(...values) - Math.min(...values) + 1 };
  });
  const percent = (/** @type {number} */ value, { start = 0, count = 1 }) =>
    ((value - start + 0.5) / count) * 100;
  return {
    columns: xAxis.count,
    positions: new Map([...cells].map(([id, [x, y]]) => [id, [percent(x, xAxis), percent(y, yAxis)]])),
  };
}

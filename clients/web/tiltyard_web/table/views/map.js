// A campaign's map.

import { h } from "../dom.js";
import { party } from "./party.js";
import { about } from "./tips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Scene} from "../play/scene.js" */

/** @type {Record<string, string>} */
const KINDS = { Encounter: "Battle", Preparation: "Camp" };

/** @param {Scene} scene */
export function map(scene) {
  const { board } = scene;
  const { name, spec } = board.catalogue.look("map", board.mode.mapId);
  /** @type {Json[]} */
  const nodes = spec.nodes;
  /** @type {string[]} */
  const path = board.run.path ?? [];
  const { places, columns } = arrange(nodes, spec.start);
  const roads = nodes.flatMap(({ nodeId, next = [] }) =>
    next.map((/** @type {string} */ to) => {
      const [[x1, y1], [x2, y2]] = [places.get(nodeId) ?? [], places.get(to) ?? []];
      const d = `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
      return h("path", {
        d,
        class: {
          walked: path.includes(nodeId) && path[path.indexOf(nodeId) + 1] === to,
          open: nodeId === path.at(-1),
        },
      });
    }),
  );
  const stops = nodes.map(({ nodeId, kind }) => {
    const [look, [x, y]] = [board.node(nodeId), places.get(nodeId) ?? []];
    return h(
      "button.stop",
      {
        ...scene.handle(`node:${nodeId}`),
        key: nodeId,
        onappear:
          nodeId === path.at(-1) &&
          ((/** @type {Element} */ stop) => stop.scrollIntoView({ block: "center" })),
        class: { visited: path.includes(nodeId), here: nodeId === path.at(-1), boss: kind === "Boss" },
        style: { "--x": `${x}%`, "--y": `${y}%`, "--tint": look.color },
        tip: () => about(look),
      },
      h("span.seal", null, h("span.icon", null, look.icon)),
      h("span.name", null, look.name, h("small", null, KINDS[kind] ?? kind)),
    );
  });
  const chart = h(
    "div.chart",
    { style: { "--columns": columns } },
    h(
      "svg.roads",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      h("g", null, roads),
    ),
    stops,
  );
  return {
    stage: h("div.campaign", null, party(scene), h("section.parchment", null, h("h2", null, name), chart)),
  };
}

/**
 * Each node's place in percent: by its `x` and `y`, or else by how far along it is.
 * @param {Json[]} nodes @param {string[]} start
 */
function arrange(nodes, start) {
  const next = new Map(nodes.map((node) => [node.nodeId, node.next ?? []]));
  /** @type {Map<string, number[]>} */
  const cells = new Map();
  for (let [column, wave] = [0, start]; wave.length; column++) {
    for (const [row, nodeId] of wave.entries()) cells.set(nodeId, [column, row - wave.length / 2]);
    wave = [...new Set(wave.flatMap((nodeId) => next.get(nodeId)))];
  }
  if (nodes.every(({ presentation: at }) => Number.isFinite(at?.x) && Number.isFinite(at?.y))) {
    for (const { nodeId, presentation: at } of nodes) cells.set(nodeId, [at.x, at.y]);
  }
  const [across, down] = [0, 1].map((axis) => {
    const values = [...cells.values()].map((cell) => cell[axis]);
    return { least: Math.min(...values), count: Math.max(...values) - Math.min(...values) + 1 };
  });
  const percent = (/** @type {number} */ value, { least = 0, count = 1 }) =>
    ((value - least + 0.5) / count) * 100;
  return {
    columns: across.count,
    places: new Map([...cells].map(([id, [x, y]]) => [id, [percent(x, across), percent(y, down)]])),
  };
}

// Places a tooltip near its anchor, where it covers the least of what the player is about to need.

import { queryAll } from "./dom.js";

const GAP = 10;
const SCAN_STEP = 12;
/** For each thing: how many pixels farther from its anchor a tooltip goes rather than cover it. */
const KEPT_CLEAR = [
  {
    selector: ":is(.actor, .stack, .commander-side) [data-legal], .controls .button, .card-actions",
    detour: 900,
  },
  { selector: ".actor-button :is(.pool, .stat), .intent", detour: 300 },
  { selector: ".controls .status, .stack .card, .hand [data-legal], .cost-resource", detour: 100 },
];
const ANCHOR_DETOUR = 400;

/** @param {Element} anchor @param {{width: number, height: number}} size */
export function tooltipPosition(anchor, { width, height }) {
  const anchorBox = anchor.getBoundingClientRect();
  const obstacles = [
    { box: anchorBox, detour: ANCHOR_DETOUR },
    ...(anchor.closest("dialog") ? [] : KEPT_CLEAR).flatMap(({ selector, detour }) =>
      queryAll(selector).map((element) => ({ box: element.getBoundingClientRect(), detour })),
    ),
  ];
  const clamp = (/** @type {number} */ start, /** @type {number} */ room) =>
    Math.max(GAP, Math.min(start, room - GAP));
  const centred = anchorBox.left + (anchorBox.width - width) / 2;
  const lefts = [centred, anchorBox.right + GAP, anchorBox.left - width - GAP];
  const scanned = Array.from({ length: innerHeight / SCAN_STEP }, (_, index) => index * SCAN_STEP);
  const tops = [anchorBox.top - height - GAP, anchorBox.bottom + GAP, anchorBox.top, ...scanned];
  const candidates = lefts.flatMap((left) =>
    tops.map((top) => {
      const box = new DOMRect(
        clamp(left, innerWidth - width),
        clamp(top, innerHeight - height),
        width,
        height,
      );
      const covering = obstacles.map((obstacle) => (overlaps(box, obstacle.box) ? obstacle.detour : 0));
      return { box, cost: covering.reduce((sum, detour) => sum + detour, distance(box, anchorBox)) };
    }),
  );
  return candidates.reduce((best, other) => (other.cost < best.cost - 1 ? other : best)).box;
}

/** @param {DOMRect} a @param {DOMRect} b */
function overlaps(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Between their nearest edges. Anything within the gap counts as touching. @param {DOMRect} a @param {DOMRect} b */
function distance(a, b) {
  const across = Math.max(a.left - b.right, b.left - a.right);
  const down = Math.max(a.top - b.bottom, b.top - a.bottom);
  return Math.hypot(Math.max(0, across - GAP), Math.max(0, down - GAP));
}

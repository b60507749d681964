// The background pictures. Each has three layers of silhouettes, which the CSS tints with the pack's colour.

import { h } from "../dom.js";

/** @import {Child, VNode} from "../dom.js" */

const [WIDTH, HEIGHT] = [1600, 700];

/** A pseudo-random number from 0 to 1, so that a picture is the same at every visit. @param {number} n */
const noise = (n) => Math.abs((Math.sin(n * 127.1) * 43758.5453) % 1);
/** @template T @param {number} count @param {(index: number) => T} make */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** @param {string} depth @param {string | string[]} outlines */
const layer = (depth, outlines) => h(`path.${depth}`, { d: [outlines].flat().join("") });

/** @param {number} y @param {number} rise */
const ground = (y, rise) => `M0 ${y}Q400 ${y - rise} 800 ${y - rise / 2}T${WIDTH} ${y - rise}V${HEIGHT}H0Z`;

/** @param {number} y @param {number} height @param {number} peaks @param {number} seed */
function ridge(y, height, peaks, seed) {
  const points = times(2 * peaks + 1, (i) => {
    const lift = i % 2 ? 0.55 + 0.45 * noise(seed + i) : 0.25 * noise(seed + i);
    return `L${(i * WIDTH) / (2 * peaks) + (i % 2) * 90 * (noise(seed - i) - 0.5)} ${y - height * lift}`;
  });
  return `M0 ${HEIGHT}${points.join("")}V${HEIGHT}Z`;
}

/** @param {number} x @param {number} y @param {number} height */
function pine(x, y, height) {
  const branches = times(4, (i) => {
    const half = height * (0.11 + 0.045 * i);
    return `M${x} ${y - height * (1 - 0.19 * i)}l${half} ${height * 0.36}h${-2 * half}Z`;
  });
  return `${branches.join("")}M${x - height / 40} ${y - height / 8}h${height / 20}V${y + 60}h${-height / 20}Z`;
}

/** @param {number} count @param {number} y @param {number} height */
const pines = (count, y, height) =>
  times(count + 1, (i) =>
    pine(((i + noise(i + y) - 0.5) * WIDTH) / count, y, height * (0.6 + 0.5 * noise(i * y))),
  );

/** @param {number} x @param {number} y @param {number} size */
function pagoda(x, y, size) {
  return times(4, (i) => {
    const [half, eave] = [size * (1 - i * 0.17), y - size * (0.5 + i * 0.55)];
    const roof = `M${x - half} ${eave - size / 6}Q${x - half / 2} ${eave} ${x} ${eave - size / 2}Q${x + half / 2} ${eave} ${x + half} ${eave - size / 6}l${-half / 5} ${size / 4}H${x - half * 0.8}Z`;
    return `${roof}M${x - half / 2} ${eave}h${half}V${y + size}h${-half}Z`;
  }).join("");
}

/**
 * A wall with pointed openings.
 * @param {number} count @param {number} top @param {number} floor @param {number} pier
 */
function arcade(count, top, floor, pier) {
  const [bay, span] = [WIDTH / count, WIDTH / count - pier];
  const openings = times(count, (i) => {
    const spring = top + span * 0.62;
    return `M${i * bay + pier / 2 + span} ${floor}V${spring}q0 ${-span * 0.42} ${-span / 2} ${top - spring}q${-span / 2} ${span * 0.2} ${-span / 2} ${spring - top}V${floor}Z`;
  });
  return `M0 0H${WIDTH}V${HEIGHT}H0Z${openings.join("")}`;
}

/** @param {number} x @param {number} y @param {number} size */
function tent(x, y, size) {
  const top = y - size * 1.5;
  const cloth = `M${x - size * 0.8} ${y + 40}l${size * 0.1} ${-size * 0.7 - 40}h${-size * 0.12}Q${x - size * 0.2} ${y - size} ${x} ${top}Q${x + size * 0.2} ${y - size} ${x + size * 0.82} ${y - size * 0.7}h${-size * 0.12}l${size * 0.1} ${size * 0.7 + 40}Z`;
  return `${cloth}M${x - 1.5} ${top + 9}v${-size * 0.45 - 9}l${size * 0.55} ${size * 0.1}l${3 - size * 0.55} ${size * 0.12}V${top + 9}Z`;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height */
const spire = (x, y, width, height) =>
  `M${x - width / 2} ${HEIGHT}V${y - height}h${-width / 5}L${x} ${y - height - width * 1.7}L${x + width * 0.7} ${y - height}h${-width / 5}V${HEIGHT}Z`;

const stars = () =>
  times(70, (i) =>
    h("circle.star", { cx: noise(i + 1) * WIDTH, cy: noise(i + 99) * 420, r: 0.5 + 1.3 * noise(i + 7) }),
  );

/** @param {number} cx @param {number} cy @param {number} r */
const moon = (cx, cy, r) =>
  [2.4, 1.6, 1].map((size) => h(size > 1 ? "circle.halo" : "circle.moon", { cx, cy, r: r * size }));

/** @param {number[]} radii */
const rings = (radii) => radii.map((rx) => h("ellipse.ring", { cx: 800, cy: 610, rx, ry: rx / 8 }));

/** @type {Record<string, () => Child>} */
const PICTURES = {
  lists: () => [
    stars(),
    layer("far", ridge(600, 170, 5, 3)),
    layer("mid", [
      ground(650, 20),
      ...[60, 250, 420, 1180, 1350, 1540].map((x, i) => tent(x, 640, 58 + 20 * noise(i + 2))),
    ]),
    layer("near", [ground(690, 8), `M0 668H${WIDTH}v5H0Z`, ...times(33, (i) => `M${i * 50} 658h5v42h-5Z`)]),
  ],
  forest: () => [
    stars(),
    moon(830, 275, 46),
    layer("far", [ground(455, 30), ...pines(34, 470, 170)]),
    layer("mid", [ground(528, 24), ...pines(17, 545, 220)]),
    layer("near", [
      ground(650, 20),
      pine(40, 660, 640),
      pine(190, 660, 420),
      pine(1570, 660, 680),
      pine(1430, 660, 400),
    ]),
  ],
  peaks: () => [
    moon(800, 270, 86),
    layer("far", ridge(500, 290, 5, 11)),
    layer("mid", [ridge(570, 170, 7, 4), pagoda(1380, 470, 70)]),
    layer("near", [ground(650, 26), pine(60, 660, 380), pine(170, 660, 240)]),
  ],
  vault: () => [
    layer("far", arcade(11, 290, 520, 44)),
    layer("mid", arcade(5, 150, 570, 70)),
    layer("near", arcade(1, -560, 660, 130)),
  ],
  spires: () => [
    stars(),
    moon(800, 280, 44),
    layer("far", [
      ground(520, 20),
      ...times(15, (i) => spire(i * 115 + 40 * noise(i + 1), 520, 30, 30 + 130 * noise(i + 5))),
    ]),
    layer("mid", [
      ground(560, 6),
      spire(70, 560, 80, 250),
      spire(190, 560, 52, 130),
      spire(1520, 560, 84, 270),
      spire(1400, 560, 50, 120),
    ]),
    rings([620, 590, 380]),
  ],
  felt: () => [
    times(6, (i) => h("ellipse.ring", { cx: 800, cy: 350, rx: 330 + i * 150, ry: 150 + i * 80 })),
    h("text.suits", { x: 800, y: 392 }, "♠ ♥ ♣ ♦"),
  ],
};

/** @type {Map<string, VNode>} */
const cache = new Map();

/** @param {string} [requested] @param {string} [imageUrl] A pack's own picture, which replaces it. */
export function backdrop(requested = "", imageUrl = undefined) {
  if (imageUrl) return h("img.backdrop", { src: imageUrl, alt: "", draggable: "false" });
  const name = Object.hasOwn(PICTURES, requested) ? requested : "lists";
  const attributes = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    preserveAspectRatio: "xMidYMax slice",
    "aria-hidden": "true",
  };
  const tree = cache.get(name) ?? h(`svg.backdrop.${name}`, attributes, PICTURES[name]());
  cache.set(name, tree);
  return tree;
}

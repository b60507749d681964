// Short visual effects on the page's elements. They know nothing of frames.

import { byId } from "../dom.js";
import { formatNumber } from "../format.js";

/**
 * Counts a number up or down. It stops if a render changes the text.
 * @param {Node | null | undefined} text @param {number} from @param {number} to @param {number} speed
 */
export function animateNumber(text, from, to, speed) {
  if (text?.nodeValue !== formatNumber(to)) return;
  const start = performance.now();
  /** @param {string} written */
  const tick = (written) => {
    if (text.nodeValue !== written) return;
    const progress = ((performance.now() - start) * speed) / 280;
    const shown = formatNumber(progress < 1 ? Math.round(from + (to - from) * progress) : to);
    text.nodeValue = shown;
    if (progress < 1) requestAnimationFrame(() => tick(shown));
  };
  tick(formatNumber(to));
}

/** @param {HTMLElement | undefined} element @param {number} speed */
export function pulse(element, speed) {
  element?.animate([{ transform: "scale(1.12) rotate(-1.5deg)", offset: 0.3 }], 320 / speed);
}

/** @param {HTMLElement | undefined} actor @param {HTMLElement | undefined} target @param {number} speed */
export function lunge(actor, target, speed) {
  if (!actor || !target) return;
  const [from, to] = [actor.getBoundingClientRect(), target.getBoundingClientRect()];
  const reach = actor.matches(".unit") ? 0.6 : 0.12;
  const transform = `translate(${(to.x - from.x) * reach}px, ${(to.y - from.y) * reach}px)`;
  actor.animate([{ transform, offset: 0.6 }], { duration: 460 / speed, easing: "ease-in" });
}

/**
 * @param {HTMLElement | undefined} anchor
 * @param {string} text
 * @param {string | undefined} color
 * @param {number} speed
 */
export function floatText(anchor, text, color, speed) {
  if (!anchor) return;
  const { x, y, width, height } = anchor.getBoundingClientRect();
  const keyframes = [
    { opacity: 0, transform: "translateY(10px) scale(.6)" },
    { opacity: 1, transform: "translateY(-14px) scale(1.15)", offset: 0.15 },
    { opacity: 1, transform: "translateY(-44px)", offset: 0.7 },
    { opacity: 0, transform: "translateY(-70px)" },
  ];
  const { style } = showTemporary("floating-text", text, keyframes, 1000 / speed);
  Object.assign(style, { left: `${x + width / 2}px`, top: `${y + height / 5}px` });
  style.setProperty("--tint", color ?? "");
}

/** @param {string} text @param {number} speed */
export function showBanner(text, speed) {
  const keyframes = [
    { opacity: 0, transform: "scaleY(.2)" },
    { opacity: 1, transform: "none", offset: 0.15 },
    { opacity: 1, transform: "none", offset: 0.75 },
    { opacity: 0, transform: "none" },
  ];
  byId("effects").querySelector(".banner")?.remove();
  showTemporary("banner", text, keyframes, 1100 / speed);
}

/**
 * @param {string} className
 * @param {string} textContent
 * @param {Keyframe[]} keyframes
 * @param {number} duration
 */
function showTemporary(className, textContent, keyframes, duration) {
  const element = Object.assign(document.createElement("div"), { className, textContent });
  byId("effects").append(element);
  element.animate(keyframes, duration).onfinish = () => element.remove();
  return element;
}

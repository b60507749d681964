// Shows the `tooltip` of whatever is under the pointer or has the keyboard's focus.

import { byId, propsOf, render } from "./dom.js";
import { tooltipPosition } from "./tooltip-position.js";

/** @type {Element | null} */
let anchor = null;

export function installTooltip() {
  /** @param {EventTarget | null} target */
  const setAnchor = (target) => {
    anchor = target instanceof Element ? target : null;
    while (anchor && !propsOf(anchor).tooltip) anchor = anchor.parentElement;
    refreshTooltip();
  };
  document.addEventListener("pointerover", (event) => setAnchor(event.target));
  document.addEventListener("focusin", (event) => setAnchor(event.target));
  document.addEventListener("keydown", (event) => event.key === "Escape" && setAnchor(null));
  document.documentElement.addEventListener("mouseleave", () => setAnchor(null));
}

/** Call it after each render, because the element under the pointer may have changed or gone. */
export function refreshTooltip() {
  const tooltip = byId("tooltip");
  render(tooltip, anchor?.isConnected && propsOf(anchor).tooltip?.());
  tooltip.hidePopover();
  if (!anchor || !tooltip.firstChild) return;
  // Hiding and showing it again puts it above a dialog that has opened since.
  tooltip.showPopover();
  const { left, top } = tooltipPosition(anchor, tooltip.getBoundingClientRect());
  Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
}

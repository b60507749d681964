// Shows the `tooltip` of whatever is under the pointer or has the keyboard's focus.

import { byId, propsOf, render } from "./dom.js";

const GAP = 12;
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
  const [anchorBox, { width, height }] = [anchor.getBoundingClientRect(), tooltip.getBoundingClientRect()];
  // The tooltip of a card in hand must not hide the buttons above it.
  const upperEdge =
    anchor.closest(".hand-area")?.previousElementSibling?.getBoundingClientRect().top ?? anchorBox.top;
  const centred = anchorBox.left + (anchorBox.width - width) / 2;
  const positions = [
    [centred, Math.min(upperEdge, anchorBox.top) - height - GAP],
    [anchorBox.right + GAP, anchorBox.top],
    [anchorBox.left - width - GAP, anchorBox.top],
  ];
  const [left, top] = positions.find(([x, y], index) =>
    index ? x > 0 && x + width < innerWidth : y > 0,
  ) ?? [centred, anchorBox.bottom + GAP];
  tooltip.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
  tooltip.style.top = `${Math.min(top, innerHeight - height - GAP)}px`;
}

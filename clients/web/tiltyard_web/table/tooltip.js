// Shows the `tip` of whatever is under the pointer or has the keyboard's focus.

import { byId, propsOf, render } from "./dom.js";

const GAP = 12;
/** @type {Element | null} */
let subject = null;

export function followPointer() {
  /** @param {EventTarget | null} target */
  const point = (target) => {
    subject = target instanceof Element ? target : null;
    while (subject && !propsOf(subject).tip) subject = subject.parentElement;
    refreshTip();
  };
  document.addEventListener("pointerover", (event) => point(event.target));
  document.addEventListener("focusin", (event) => point(event.target));
  document.addEventListener("keydown", (event) => event.key === "Escape" && point(null));
  document.documentElement.addEventListener("mouseleave", () => point(null));
}

/** Call it after drawing, since the subject may have changed or gone. */
export function refreshTip() {
  const tip = byId("tip");
  render(tip, subject?.isConnected && propsOf(subject).tip?.());
  tip.hidePopover();
  if (!subject || !tip.firstChild) return;
  // Shown anew, so that it lies above a dialog that has opened since.
  tip.showPopover();
  const [around, { width, height }] = [subject.getBoundingClientRect(), tip.getBoundingClientRect()];
  // The tip of a card in hand must not hide the buttons above it.
  const ceiling = subject.closest(".tray")?.previousElementSibling?.getBoundingClientRect().top ?? around.top;
  const centred = around.left + (around.width - width) / 2;
  const places = [
    [centred, Math.min(ceiling, around.top) - height - GAP],
    [around.right + GAP, around.top],
    [around.left - width - GAP, around.top],
  ];
  const [left, top] = places.find(([x, y], index) => (index ? x > 0 && x + width < innerWidth : y > 0)) ?? [
    centred,
    around.bottom + GAP,
  ];
  tip.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
  tip.style.top = `${Math.min(top, innerHeight - height - GAP)}px`;
}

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
  const above = around.top - height - GAP;
  const left = Math.min(around.left + (around.width - width) / 2, innerWidth - width - GAP);
  tip.style.left = `${Math.max(GAP, left)}px`;
  tip.style.top = `${above > GAP ? above : Math.min(around.bottom + GAP, innerHeight - height - GAP)}px`;
}

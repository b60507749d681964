// Makes one gesture one action. The first click of a double click can change the screen, and the second would
// then press whatever has come under the pointer.

// Safari gives each tap a `detail` of 1, so a double tap is told by its time and place.
const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 20;

let pointerType = "";
/** @type {{event: MouseEvent, control: Element | null} | undefined} */
let lastClick;

/** Whether the player last used a finger. Safari's clicks do not say. */
export const isTouching = () => pointerType === "touch";

export function installGestures() {
  addEventListener("pointerdown", (event) => (pointerType = event.pointerType), { capture: true });
  addEventListener("keydown", () => (pointerType = ""), { capture: true });
  addEventListener("click", ignoreSecondClick, { capture: true });
}

/** @param {MouseEvent} event */
function ignoreSecondClick(event) {
  // A key or a script has made this click.
  if (!event.detail || !(event.target instanceof Element)) return;
  const control = event.target.closest("a, button, label");
  // A label passes its click on to its field.
  const isPassedOn = control instanceof HTMLLabelElement && control.control === event.target;
  if (isPassedOn && lastClick?.control === control && lastClick.event.target !== event.target) return;
  if (isSecondClick(event) && !(control === lastClick?.control && mayRepeat(control))) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { event, control };
  }
}

/** @param {MouseEvent} event */
function isSecondClick({ detail, timeStamp, x, y }) {
  if (detail > 1) return true;
  if (!isTouching() || !lastClick) return false;
  const first = lastClick.event;
  return (
    timeStamp - first.timeStamp < DOUBLE_TAP_MS && Math.hypot(x - first.x, y - first.y) < DOUBLE_TAP_PIXELS
  );
}

/** A stepper counts each click, and a second tap plays the card that the first chose. @param {Element | null} control */
function mayRepeat(control) {
  return control?.matches(isTouching() ? "[data-repeatable], [aria-pressed]" : "[data-repeatable]");
}

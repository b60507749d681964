// The support console's entry point.

import { installTooltip } from "../table/tooltip.js";
import { App } from "./app.js";

/**
 * The first click of a double click can open a dialog or change the screen, and the second would then press
 * whatever has come under the pointer.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  const control =
    event.target instanceof Element && event.target.closest("a, button, label:has([type=checkbox])");
  if (event.detail < 2 || !control || control.hasAttribute("data-repeatable")) return;
  event.preventDefault();
  event.stopPropagation();
}

const app = new App();
installTooltip();
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("hashchange", () => app.navigate());
app.navigate();

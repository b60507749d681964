// Puts a screen on the page.

import { byId, render } from "./dom.js";
import { refreshTooltip } from "./tooltip.js";

/** @param {import("./dom.js").Child} content */
export function drawScreen(content) {
  render(byId("app"), content);
  refreshTooltip();
}

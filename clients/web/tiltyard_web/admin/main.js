// The support console's entry point.

import { installGestures } from "../table/gestures.js";
import { installTooltip } from "../table/tooltip.js";
import { App } from "./app.js";

const app = new App();
installTooltip();
installGestures();
addEventListener("hashchange", () => app.navigate());
app.navigate();

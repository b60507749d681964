// A still summary of the plays that the viewer has not seen move.

import { h } from "../dom.js";
import { formatSigned } from "../format.js";
import { leadIn, t } from "../words.js";
import { tooltipFor } from "./tooltips.js";

/** @import {Board} from "../play/board.js" */
/** @import {MissedPlay} from "../play/missed-plays.js" */
/** @import {RenderContext} from "../play/render-context.js" */

const MAX_PLAYS_SHOWN = 4;

/** @param {RenderContext} context */
export function missedPlays({ board, playback, screen }) {
  const plays = playback.missedPlays.items;
  if (!plays.length || screen.timeline.board) return undefined;
  const earlier = plays.length - MAX_PLAYS_SHOWN;
  return h(
    "section.missed-plays",
    { "aria-label": t("missed.title") },
    h("h2", null, t("missed.title")),
    earlier > 0 &&
      h(
        "button.link",
        { onclick: () => screen.show({ drawer: "log" }) },
        t("missed.more", { count: earlier }),
      ),
    plays.slice(-MAX_PLAYS_SHOWN).map((play) => missedPlay(board, play)),
  );
}

/** @param {Board} board @param {MissedPlay & {key?: number}} play */
function missedPlay(board, { key, actorName, sideColor, appearance, lines }) {
  const hits = lines
    .map(({ frame }) => frame)
    .filter(({ reason, resourceId }) => reason === "damage" && board.catalogue.isVital(resourceId));
  const lost = hits.reduce((sum, { before, after }) => sum + after - before, 0);
  const texts = lines.map(({ text }) => text);
  return h(
    "button.missed-play",
    {
      key,
      "aria-description": texts.map(leadIn).join("").trim(),
      style: { "--side": sideColor },
      tooltip: () =>
        tooltipFor(
          appearance,
          h(
            "ul.preview-summary",
            null,
            texts.map((text) => h("li", null, text)),
          ),
        ),
    },
    h("span.icon", { "aria-hidden": "true" }, appearance.icon),
    h("span.missed-name", null, h("b", null, appearance.name), h("small", null, actorName)),
    lost < 0 && h("b.loss", null, formatSigned(lost)),
  );
}

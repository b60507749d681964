// While several decide at once: the badge that tells whether an actor has, and to its own player what.

import { h } from "../dom.js";
import { formatList } from "../format.js";
import { t } from "../words.js";
import { tooltipFor } from "./tooltips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */

/** @param {Board} board @param {string} id */
export function commitBadge(board, id) {
  const { choosers = {}, commits = {} } = board.view;
  const { committing = [], committed = [] } = board.flow;
  const chooser = Object.keys(choosers).length > 1 && choosers[id];
  if (committed.includes(id) && commits[id]) return ownCommit(board, commits[id]);
  if (chooser?.answered || (committed.includes(id) && committing.length))
    return badge("made", "✓", t("commit.made"), () => h("p", null, t("commit.madeNote")));
  return (
    (chooser || committing.includes(id)) &&
    badge("awaited", "…", t("commit.awaited"), () => h("p", null, t("commit.awaitedNote")))
  );
}

/** @param {Board} board @param {Json} commit */
function ownCommit(board, { type, entityId, definitionId, targetIds = [] }) {
  const note = h("p.hint", null, t("commit.secret"));
  if (type === "END_TURN") return badge("made", "✓", t("commit.pass"), () => note);
  const appearance = board.entity(entityId)
    ? board.appearance(entityId, targetIds[0])
    : board.catalogue.appearance("action", definitionId);
  const targets = formatList(targetIds.map((/** @type {string} */ one) => board.formatValue(one)));
  return badge("made", "✓", appearance.name, () =>
    tooltipFor(appearance, targets && h("p.forecast", null, t("intent.aimed", { targets })), note),
  );
}

/** @param {string} state @param {string} symbol @param {string} text @param {() => unknown} tooltip */
function badge(state, symbol, text, tooltip) {
  return h(
    "span.commit",
    { "data-commit": state, tooltip },
    h("b", { "aria-hidden": "true" }, symbol),
    h("span", null, text),
  );
}

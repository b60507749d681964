// What ending the turn will cost, for the button that ends it.

import { h } from "../dom.js";
import { formatList, formatSigned, markEstimate } from "../format.js";
import { joinSentences, t } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */

/** The seat's loss of health or the like. The button's description says the same in words. @param {Board} board */
export function forecastBadge({ numbers, seatId = "", catalogue }) {
  const { changes = {}, defeatedIds = [], isEstimate } = numbers.endTurn ?? {};
  const isLethal = defeatedIds.includes(seatId);
  const losses = Object.entries(changes[seatId] ?? {}).filter(
    ([id, change]) => catalogue.isVital(id) && change < 0,
  );
  // An actor can fall with no such loss, as when a resource rises to its threshold.
  if (isLethal && !losses.length)
    return h("span.turn-forecast.lethal", { "aria-hidden": "true" }, h("span.icon", null, "💀"));
  return losses.map(([resourceId, change]) =>
    h(
      "span.turn-forecast",
      { "aria-hidden": "true", "data-forecast": `${seatId}/${resourceId}`, class: { lethal: isLethal } },
      h("b", null, markEstimate(formatSigned(change), isEstimate)),
      h("span.icon", null, isLethal ? "💀" : catalogue.appearance("resource", resourceId).icon),
    ),
  );
}

/** The button's tooltip and description. @param {Board} board */
export function forecastProps(board) {
  const sentences = forecastSentences(board);
  if (!sentences.length) return {};
  return {
    "aria-description": joinSentences(sentences),
    tooltip: () => [h("h4", null, t("forecast.title")), sentences.map((sentence) => h("p", null, sentence))],
  };
}

/** @param {Board} board */
function forecastSentences(board) {
  const { changes = {}, defeatedIds = [], isEstimate } = board.numbers.endTurn ?? {};
  const { catalogue, seatId } = board;
  const isWorthTelling = (/** @type {[string, number]} */ [id, change]) =>
    catalogue.isVital(id) || (change < 0 && catalogue.shields.has(id));
  // An actor that has yet to arrive has no name.
  const changed = board.actors.flatMap((id) => {
    const amounts = Object.entries(/** @type {Json} */ (changes[id] ?? {}))
      .filter(isWorthTelling)
      .map(([resourceId, change]) =>
        t("format.amount", {
          amount: formatSigned(change),
          resource: catalogue.appearance("resource", resourceId).name,
        }),
      );
    return amounts.length
      ? t("forecast.changes", { name: board.appearance(id).name, amounts: formatList(amounts) })
      : [];
  });
  const fallen = board.actors
    .filter((id) => defeatedIds.includes(id))
    .map((id) =>
      id === seatId ? t("forecast.youFall") : t("forecast.falls", { name: board.appearance(id).name }),
    );
  const sentences = [...changed, ...fallen];
  return sentences.length && isEstimate ? [...sentences, t("number.estimate")] : sentences;
}

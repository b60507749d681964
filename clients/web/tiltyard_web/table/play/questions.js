// The questions that the table asks before an action that pays, sells or gives something up for good.

import { formatList } from "../format.js";
import { t } from "../words.js";

/** @import {Action, Json} from "../../tiltyard.mjs" */
/** @import {Board} from "./board.js" */
/** @typedef {{text: string, answer: string}} Question `answer` is the label of the button that goes ahead. */

/**
 * @param {Board} board @param {Action} action @param {Action[]} legalActions
 * @returns {Question | undefined}
 */
export function questionBefore(board, { type, payload }, legalActions) {
  if (type === "TAKE_OFFER") return beforeTaking(board, payload.offerId);
  if (type === "LEAVE_NODE") return beforeLeaving(board, legalActions);
  const { name, spec } = board.catalogue.appearance("action", type);
  const question = spec.presentation?.question;
  return question ? { text: board.fillTemplate(question, payload), answer: name } : undefined;
}

/** A choice can lead to a picker that has no way back, so even a free one asks. @param {Board} board @param {string} id */
function beforeTaking(board, id) {
  const [{ name }, kind, price] = [board.appearance(id), board.entity(id)?.kind, priceText(board, id)];
  if (kind === "ware")
    return {
      text: price ? t("question.buy", { name, price }) : t("question.take", { name }),
      answer: t("question.buyAnswer"),
    };
  if (kind !== "choice") return undefined;
  return price
    ? { text: t("question.pay", { price, name }), answer: t("button.pay") }
    : { text: t("question.choose", { name }), answer: t("button.confirm") };
}

/** @param {Board} board @param {Action[]} legalActions */
function beforeLeaving(board, legalActions) {
  const leavesFreeOffer = legalActions.some(
    ({ type, payload }) => type === "TAKE_OFFER" && !priceText(board, payload.offerId),
  );
  return leavesFreeOffer ? { text: t("question.leave"), answer: t("question.leaveAnswer") } : undefined;
}

/** It is empty for a free offer. @param {Board} board @param {string} id */
function priceText(board, id) {
  /** @type {Json} */
  const price = board.entity(id)?.attributes?.price ?? {};
  return formatList(
    Object.entries(price)
      .filter(([, amount]) => amount)
      .map(([resourceId, amount]) =>
        t("format.amount", { amount, resource: board.catalogue.appearance("resource", resourceId).name }),
      ),
  );
}

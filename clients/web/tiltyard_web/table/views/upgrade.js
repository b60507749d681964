// What a card would be after an upgrade.

import { t } from "../words.js";

/** @import {Appearance} from "../catalogue.js" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** Whether the open choice would upgrade this card. @param {RenderContext} context @param {string} id */
export function isUpgradeOffered({ board: { view, catalogue } }, id) {
  return Boolean(view.choice?.options.includes(id)) && catalogue.isUpgradeQuestion(view.choice.text);
}

/**
 * The next level, with each number that changes written as "6→9", and a sentence for each cost that does.
 * @param {Board} board @param {string} id @returns {Appearance | undefined}
 */
export function upgradeOf(board, id) {
  const { kind, definitionId, upgrade = 0 } = board.entity(id) ?? {};
  const { catalogue } = board;
  if (kind !== "card" || !catalogue.spec(kind, definitionId)?.upgrades?.[upgrade]) return undefined;
  const [now, next] = [upgrade, upgrade + 1].map((level) => catalogue.appearance(kind, definitionId, level));
  const text = (next.parts ?? [{ text: next.description }]).map((part) => {
    const old = part.name && now.parts?.find(({ name }) => name === part.name);
    return old && old.text !== part.text
      ? { ...part, text: `${old.text}→${part.text}`, isUpgraded: true }
      : part;
  });
  const costs = Object.keys({ ...now.spec.cost, ...next.spec.cost }).flatMap((resourceId) => {
    const [old, cost] = [now, next].map(({ spec }) => spec.cost?.[resourceId] ?? 0);
    if (old === cost || typeof old !== "number" || typeof cost !== "number") return [];
    const { name } = catalogue.appearance("resource", resourceId);
    const sentence = t("format.sentenceGap") + t("tooltip.upgradedCost", { old, cost, resource: name });
    return { name: "cost", text: sentence, isUpgraded: true };
  });
  const parts = [...text, ...costs];
  return { ...next, parts, description: parts.map((part) => part.text).join("") };
}

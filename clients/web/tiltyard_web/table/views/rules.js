// The rules as a player reads them: a line above a battle that has its own, and a dialog with all of them.

import { h } from "../dom.js";
import {
  currentBattle,
  hasOnlyOpeningRules,
  hasOwnRules,
  namedRules,
  victoryBlockers,
  waysToEnd,
} from "../play/battle-rules.js";
import { joinSentences, t } from "../words.js";

/** @import {Child} from "../dom.js" */
/** @import {Battle} from "../play/battle-rules.js" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function briefing({ board, screen }) {
  const battle = currentBattle(board);
  if (!battle || !hasOwnRules(battle) || (board.flow.round > 1 && hasOnlyOpeningRules(battle)))
    return undefined;
  const [blocker] = victoryBlockers(board, battle);
  return h(
    "button.briefing",
    { onclick: () => screen.show({ dialog: { title: t("header.rules"), body: rules } }) },
    h("span.icon", { "aria-hidden": "true" }, "📜"),
    h("span.briefing-text", null, blocker || battle.description || t("rules.ownRules")),
  );
}

/**
 * What to know of a battle before choosing it.
 * @param {Board} board @param {Battle | undefined} battle @param {string} shownText The reader has this already.
 * @returns {string[]}
 */
export function battleNotes(board, battle, shownText) {
  if (!battle || !hasOwnRules(battle)) return [];
  const notes = [battle.description, ...victoryBlockers(board, battle)];
  return notes.filter((note) => note && note !== shownText);
}

/** @param {RenderContext} context */
export function rules({ board }) {
  const battle = currentBattle(board);
  const mode = board.catalogue.appearance("mode", board.run.modeId);
  const paragraphs = (/** @type {string[]} */ texts) =>
    texts.filter(Boolean).map((text) => h("p", null, text));
  const traitTexts = (/** @type {string[]} */ ids = []) =>
    ids.map((id) => board.catalogue.appearance("trait", id).description);
  const section = (/** @type {string} */ title, /** @type {Child[]} */ content) =>
    content.length > 0 && h("section", null, h("h3", null, title), content);
  return h(
    "div.rules",
    null,
    battle && [
      section(t("rules.thisBattle"), [
        ...paragraphs([battle.description, ...traitTexts(battle.encounter.traits)]),
        // A name alone adds nothing to a description.
        ...namedRules(board, battle)
          .filter(({ rule }) => rule.when || rule.blocksVictory || !battle.description)
          .map(namedRule),
      ]),
      section(t("rules.howToWin"), paragraphs(waysToEnd(board, battle))),
    ],
    section(mode.name, paragraphs([mode.description, ...traitTexts(board.mode.traits)])),
  );
}

/** @param {ReturnType<typeof namedRules>[number]} rule */
function namedRule({ name, hasFired, conditions, effects }) {
  const row = (/** @type {string} */ label, /** @type {string[]} */ sentences) =>
    sentences.length > 0 && [h("dt", null, label), h("dd", null, joinSentences(sentences))];
  return h(
    "div.named-rule",
    null,
    h("h4", null, name, hasFired && h("small", null, t("rules.hasHappened"))),
    conditions.length + effects.length > 0 &&
      h("dl", null, row(t("rules.when"), conditions), row(t("rules.then"), effects)),
  );
}

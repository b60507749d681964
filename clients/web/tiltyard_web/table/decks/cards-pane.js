// The deck builder's list of the cards that the mode allows, with a search.

import { h } from "../dom.js";
import { summonedStats } from "../play/stats.js";
import { descriptionText } from "../views/description.js";
import { amountBadges } from "../views/pools.js";
import { statBadges } from "../views/stats.js";
import { keywordNotes } from "../views/tooltips.js";
import { t } from "../words.js";
import { countCards } from "./loadout.js";
import { simplify } from "./name-index.js";
import { stepper } from "./stepper.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {DeckBuilder} from "./builder.js" */
/** @import {Deck} from "./decks.js" */

const MAX_CARDS_SHOWN = 150;

/** @param {DeckBuilder} builder @param {Deck} deck */
export function cardsPane(builder, deck) {
  const { catalogue } = builder.decks;
  const words = builder.search.split(/\s+/).filter(Boolean).map(simplify);
  /** @type {Json[]} */
  const found = builder.allowed.deck.cards.filter((/** @type {Json} */ { cardId }) => {
    const { name, description, spec } = catalogue.appearance("card", cardId);
    const text = words.length
      ? simplify([name, cardId, description, catalogue.typeLine(spec), spec.tags].join("|"))
      : "";
    return words.every((word) => text.includes(word));
  });
  found.sort(
    (a, b) => totalCost(catalogue.spec("card", a.cardId)) - totalCost(catalogue.spec("card", b.cardId)),
  );
  const oninput = (/** @type {Event} */ event) =>
    builder.show({ search: /** @type {HTMLInputElement} */ (event.target).value });
  return h(
    "section.builder-pane.cards-pane",
    null,
    h("input", {
      type: "search",
      "aria-label": t("builder.search"),
      placeholder: t("builder.searchHint"),
      value: builder.search,
      oninput,
    }),
    h(
      "ul.card-choices",
      null,
      found.slice(0, MAX_CARDS_SHOWN).map((card) => cardChoice(builder, deck, card)),
    ),
    !found.length && h("p.hint", null, t("builder.noMatch")),
    found.length > MAX_CARDS_SHOWN &&
      h("p.hint", null, t("builder.notShown", { count: found.length - MAX_CARDS_SHOWN })),
  );
}

/** An amount that is a formula counts as nothing. @param {Json} [spec] @returns {number} */
function totalCost(spec) {
  return Object.values(spec?.cost ?? {}).reduce((sum, amount) => sum + (Number(amount) || 0), 0);
}

/** @param {DeckBuilder} builder @param {Deck} deck @param {Json} card */
function cardChoice(builder, { loadout }, { cardId, copies }) {
  const { catalogue } = builder.decks;
  const appearance = catalogue.appearance("card", cardId);
  const { name, icon, color, spec } = appearance;
  const count = countCards(loadout.deck, cardId);
  const levels = (loadout.deck ?? [])
    .filter((item) => item.cardId === cardId)
    .map((item) => item.upgrade ?? 0);
  const isLimited = copies < builder.allowed.deck.max;
  return h(
    "li.card-choice",
    {
      key: cardId,
      class: { included: count, excess: count > copies },
      style: { "--tint": color },
      tooltip: () => keywordNotes({ catalogue }, appearance),
    },
    h("span.icon", null, icon),
    h(
      "div",
      null,
      h("h3", null, name, amountBadges({ board: { catalogue } }, spec.cost ?? {})),
      h("p", null, descriptionText(appearance, catalogue)),
      h(
        "div.card-kind",
        null,
        statBadges(summonedStats(catalogue, spec)),
        h("small", null, catalogue.typeLine(spec)),
      ),
    ),
    stepper(name, count, isLimited && h("small", null, `/${copies}`), (change) =>
      builder.addCopies({ cardId, count: change, upgrade: change < 0 ? Math.min(...levels) : 0 }),
    ),
  );
}

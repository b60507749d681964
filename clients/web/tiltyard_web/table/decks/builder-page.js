// The deck builder's page. A wide screen shows the deck beside the tabs, and a narrow one as a tab.

import { h } from "../dom.js";
import { formatRange, t } from "../words.js";
import { cardsPane } from "./cards-pane.js";
import { verdict } from "./deck-check.js";
import { deckPane } from "./deck-pane.js";
import { countCards } from "./loadout.js";
import { textPane } from "./text-pane.js";

/** @import {DeckBuilder} from "./builder.js" */

/** @param {DeckBuilder} builder */
export function builderPage(builder) {
  const { decks, allowed, tab } = builder;
  const deck = decks.chosen;
  const tabButton = (/** @type {DeckBuilder["tab"]} */ id, /** @type {string} */ label) =>
    h(
      `button.tab.${id}-tab`,
      { role: "tab", "aria-selected": String(id === tab), onclick: () => builder.show({ tab: id }) },
      label,
    );
  const size =
    allowed.deck &&
    deck.loadout.deck &&
    t("builder.size", {
      count: countCards(deck.loadout.deck),
      range: formatRange(allowed.deck.min, allowed.deck.max),
    });
  return h(
    "main.builder",
    { "data-tab": tab },
    h(
      "header.table-header",
      null,
      h("a", { href: "#", "aria-label": t("header.lobby") }, h("img", { src: "web/crest.svg", alt: "" })),
      h("h1", null, decks.catalogue.appearance("mode", decks.modeId).name),
      h("a.button.primary", { href: builder.backLink }, t("builder.done")),
    ),
    h(
      "div.tabs",
      { role: "tablist" },
      tabButton("deck", t("builder.deckTab")),
      allowed.deck && tabButton("cards", t("builder.cardsTab")),
      tabButton("text", t("builder.textTab")),
    ),
    tab === "text" || !allowed.deck ? textPane(builder, deck) : cardsPane(builder, deck),
    deckPane(builder, deck),
    h(
      "footer.deck-status",
      null,
      h("h2", null, h("span", null, deck.name), size && h("small.deck-size", null, size)),
      verdict(builder.check),
    ),
  );
}

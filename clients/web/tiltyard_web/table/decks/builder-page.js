// The deck builder's page. A wide screen shows the deck beside the tabs, and a narrow one as a tab.

import { h } from "../dom.js";
import { formatRange, t } from "../words.js";
import { cardsPane } from "./cards-pane.js";
import { verdict } from "./deck-check.js";
import { deckPane } from "./deck-pane.js";
import { countCards } from "./loadout.js";
import { teamPane, unitsPane } from "./team-pane.js";
import { textPane } from "./text-pane.js";

/** @import {Child} from "../dom.js" */
/** @import {WordKey} from "../words.js" */
/** @import {DeckBuilder} from "./builder.js" */
/** @import {Deck} from "./decks.js" */

/** @type {Record<string, {label: WordKey, view: (builder: DeckBuilder, deck: Deck) => Child}>} */
const PANES = {
  cards: { label: "builder.cardsTab", view: cardsPane },
  team: { label: "team.membersTab", view: teamPane },
  units: { label: "team.unitsTab", view: unitsPane },
  text: { label: "builder.textTab", view: textPane },
};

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
  const tabs = [
    allowed.deck && "cards",
    ...(allowed.team ? ["team", "units"] : []),
    (!decks.areTeams || allowed.heroIds || allowed.relics) && "text",
  ].filter(Boolean);
  const teamSize =
    decks.areTeams &&
    t("team.size", {
      size: deck.loadout.team?.length ?? 0,
      range: formatRange(allowed.team.min, allowed.team.max),
    });
  const size =
    teamSize ||
    (allowed.deck &&
      deck.loadout.deck &&
      t("builder.size", {
        count: countCards(deck.loadout.deck),
        range: formatRange(allowed.deck.min, allowed.deck.max),
      }));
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
      tabButton("deck", decks.areTeams ? t("team.deckTab") : t("builder.deckTab")),
      tabs.map((id) => tabButton(id, t(PANES[id].label))),
    ),
    PANES[tab === "deck" ? tabs[0] : tab].view(builder, deck),
    deckPane(builder, deck),
    h(
      "footer.deck-status",
      null,
      h("h2", null, h("span", null, deck.name), size && h("small.deck-size", null, size)),
      verdict(builder.check),
    ),
  );
}

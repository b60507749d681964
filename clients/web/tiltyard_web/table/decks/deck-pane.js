// The deck builder's view of the chosen deck: its name, hero, relics, team and cards.

import { ask } from "../ask.js";
import { h } from "../dom.js";
import { formatList } from "../format.js";
import { tryOrNotify } from "../notices.js";
import { keywordNotes, tooltipFor } from "../views/tooltips.js";
import { formatRange, joinSentences, t, tFor } from "../words.js";
import { deckSelect } from "./deck-picker.js";
import { countCards } from "./loadout.js";
import { stepper } from "./stepper.js";
import { teamList } from "./team-pane.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {DeckBuilder} from "./builder.js" */
/** @import {Deck} from "./decks.js" */
/** @import {DeckItem} from "./loadout.js" */

const MAX_NAME_LENGTH = 60;

/** @param {DeckBuilder} builder @param {Deck} deck */
export function deckPane(builder, deck) {
  const { name, loadout, isOwn, description } = deck;
  const { areTeams } = builder.decks;
  const newName = areTeams ? t("team.new") : t("builder.newDeck");
  const deletion = {
    title: t(areTeams ? "team.deleteQuestion" : "builder.deleteQuestion", { name }),
    text: t("button.deleteWarning"),
    answer: t("button.delete"),
  };
  const button = (/** @type {string} */ label, /** @type {() => unknown} */ onclick) =>
    h("button.button", { key: label, onclick }, label);
  return h(
    "section.builder-pane.deck-pane",
    null,
    deckSelect(builder.decks, () => builder.refresh()),
    h(
      "div.row",
      null,
      button(newName, () => builder.create(newName, { deck: [], team: builder.allowed.team && [] })),
      button(t("builder.duplicate"), () =>
        builder.create(isOwn ? name : t("builder.copyName", { name }), loadout),
      ),
      isOwn && button(t("button.delete"), async () => (await ask(deletion)) && builder.remove(name)),
    ),
    h(
      "div.deck-about",
      null,
      isOwn
        ? nameEditor(builder, deck)
        : h("p.hint", null, joinSentences([description, t("builder.presetNote")])),
    ),
    heroPicker(builder, deck),
    relicPicker(builder, deck),
    teamList(builder, deck),
    h(
      "ul.deck-items",
      { "aria-label": t("builder.cards") },
      loadout.deck?.map((item) => deckItem(builder, item)),
    ),
    forbiddenCardsButton(builder, deck),
    builder.allowed.deck && !loadout.deck && h("p.hint", null, t("builder.usualCards")),
    loadout.deck?.length === 0 && h("p.hint", null, t("builder.empty")),
  );
}

/** @param {DeckBuilder} builder @param {Deck} deck */
function nameEditor(builder, { name }) {
  const onchange = async (/** @type {Event} */ event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    await tryOrNotify(() => builder.rename(input.value.trim()));
    input.value = builder.decks.chosen.name;
  };
  return h(
    "label.field",
    null,
    t("builder.name"),
    h("input", { value: name, maxlength: MAX_NAME_LENGTH, onchange }),
  );
}

/** @param {DeckBuilder} builder @param {Deck} deck */
function heroPicker(builder, { loadout: { heroId = "" } }) {
  const { heroIds } = builder.allowed;
  if (!heroIds && !heroId) return undefined;
  const appearance = (/** @type {string} */ id) => builder.decks.catalogue.appearance("actor", id);
  const onchange = (/** @type {Event} */ event) =>
    builder.edit({ heroId: /** @type {HTMLSelectElement} */ (event.target).value || undefined });
  // A hero that is no longer allowed stays in the list until another is chosen.
  const options = [...new Set(["", ...(heroIds ?? []), heroId])].map((id) =>
    h(
      "option",
      { key: id, value: id, selected: id === heroId },
      id ? appearance(id).name : t("builder.usualHero"),
    ),
  );
  return h(
    "div.hero-picker",
    null,
    h("label.field", null, t("builder.hero"), h("select", { onchange }, options)),
    heroId &&
      h(
        "p.hint",
        { tooltip: () => keywordNotes(builder.decks, appearance(heroId)) },
        appearance(heroId).description,
      ),
  );
}

/** @param {DeckBuilder} builder @param {Deck} deck */
function relicPicker(builder, { loadout: { relics: chosen = [] } }) {
  const { relicIds = [], min = 0, max = 0 } = builder.allowed.relics ?? {};
  const boxes = [...new Set([...relicIds, ...chosen])].map((id) => {
    const appearance = builder.decks.catalogue.appearance("relic", id);
    const { icon, name, description } = appearance;
    const checked = chosen.includes(id);
    const onchange = () =>
      builder.edit({ relics: checked ? chosen.filter((one) => one !== id) : [...chosen, id] });
    return h(
      "label",
      { key: id, tooltip: () => keywordNotes(builder.decks, appearance) },
      h("input", { type: "checkbox", checked, onchange }),
      h("span.icon", { "aria-hidden": "true" }, icon),
      h("span", null, h("b", null, name), " ", h("small", null, description)),
    );
  });
  return (
    boxes.length > 0 &&
    h(
      "fieldset.relic-picker",
      null,
      h("legend", null, t("builder.relics", { range: formatRange(min, max) })),
      boxes,
    )
  );
}

/** Another hero allows other cards. @param {DeckBuilder} builder @param {Deck} deck */
function forbiddenCardsButton(builder, { loadout: { deck = [] } }) {
  const kept = deck.filter(({ cardId }) =>
    builder.allowed.deck?.cards.some((/** @type {Json} */ card) => card.cardId === cardId),
  );
  const count = countCards(deck) - countCards(kept);
  const title = t("builder.removeForbidden", { count });
  const onclick = async () => {
    const removed = deck.filter((item) => !kept.includes(item));
    const names = removed.map(({ cardId }) => builder.decks.catalogue.appearance("card", cardId).name);
    const text = t("builder.removeWarning", { names: formatList([...new Set(names)]) });
    if (await ask({ title, text, answer: t("games.removeAnswer") })) builder.edit({ deck: kept });
  };
  return count > 0 && h("button.button", { onclick }, title);
}

/** @param {DeckBuilder} builder @param {DeckItem} item */
function deckItem(builder, { cardId, count, upgrade = 0 }) {
  const { catalogue } = builder.decks;
  const appearance = catalogue.appearance("card", cardId, upgrade);
  const name = `${catalogue.appearance("card", cardId).name}${upgrade ? ` +${upgrade}` : ""}`;
  const allowed = builder.allowed.deck?.cards.find((/** @type {Json} */ card) => card.cardId === cardId);
  /** @param {"upgrade" | "downgrade"} verb @param {string} symbol @param {number} level */
  const levelButton = (verb, symbol, level) =>
    h(
      "button.button.quiet",
      {
        key: verb,
        "data-repeatable": true,
        "aria-label": tFor("levelButton", verb, { name }),
        tooltip: () =>
          tooltipFor(catalogue.appearance("card", cardId, level), h("p.hint", null, tFor("levelNote", verb))),
        onclick: () => builder.addCopies({ cardId, upgrade, count: -1 }, { cardId, upgrade: level }),
      },
      symbol,
    );
  return h(
    "li",
    { key: `${cardId} ${upgrade}`, class: { excess: !allowed } },
    h("span.icon", null, appearance.icon),
    h("span.name", { tooltip: () => tooltipFor(appearance, keywordNotes({ catalogue }, appearance)) }, name),
    upgrade > 0 && levelButton("downgrade", "▼", upgrade - 1),
    upgrade < allowed?.maxUpgrade && levelButton("upgrade", "▲", upgrade + 1),
    stepper(name, count, undefined, (change) => builder.addCopies({ cardId, upgrade, count: change })),
  );
}

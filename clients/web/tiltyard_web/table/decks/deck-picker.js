// The list from which a player chooses a deck.

import { h } from "../dom.js";
import { builderLink } from "../links.js";
import { tryOrNotify } from "../notices.js";
import { t } from "../words.js";

/** @import {Deck, Decks} from "./decks.js" */

/** @param {Decks} decks @param {() => void} onChosen */
export function deckSelect(decks, onChosen) {
  const { chosen } = decks;
  const group = (/** @type {string} */ label, /** @type {Deck[]} */ members) =>
    members.length > 0 &&
    h(
      "optgroup",
      { key: label, label },
      members.map(({ key, name }) => h("option", { key, value: key, selected: key === chosen.key }, name)),
    );
  const onchange = (/** @type {Event} */ event) =>
    tryOrNotify(() => {
      decks.choose(/** @type {HTMLSelectElement} */ (event.target).value);
      onChosen();
    });
  return h(
    "label.field",
    null,
    decks.areTeams ? t("team.label") : t("decks.label"),
    h("select", { onchange }, group(t("decks.presets"), decks.presets), group(t("decks.own"), decks.own)),
  );
}

/** The list, with a link to the deck builder. @param {Decks} decks @param {() => void} onChosen */
export function deckPicker(decks, onChosen) {
  const label = decks.areTeams ? t("team.edit") : t("decks.edit");
  const { name } = decks.catalogue.appearance("mode", decks.modeId);
  return h(
    "div.deck-picker",
    { "data-decks": decks.modeId },
    deckSelect(decks, onChosen),
    h(
      "a.button",
      {
        href: builderLink(decks.modeId, decks.options),
        "aria-label": t("format.labelled", { label, text: name }),
      },
      label,
    ),
  );
}

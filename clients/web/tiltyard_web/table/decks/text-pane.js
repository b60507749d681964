// The deck builder's tab for pasting a list, and for copying the deck as one.

import { h } from "../dom.js";
import { formatCount, formatList, formatNumber } from "../format.js";
import { copyButton } from "../views/share-link.js";
import { countCards } from "./loadout.js";

/** @import {DeckBuilder} from "./builder.js" */
/** @import {UnreadLine} from "./deck-list.js" */
/** @import {Deck} from "./decks.js" */

const MAX_LINES_SHOWN = 100;

/** @param {DeckBuilder} builder @param {Deck} deck */
export function textPane(builder, deck) {
  const { loadout, unread, headings } = builder.reading;
  const cardCount = countCards(loadout.deck);
  const oninput = (/** @type {Event} */ event) =>
    builder.setPastedText(/** @type {HTMLTextAreaElement} */ (event.target).value);
  const summary = [
    `${formatCount(cardCount, "card")} read.`,
    unread.length > 0 && ` ${formatCount(unread.length, "line")} not read.`,
    headings.length > 0 && ` Taken as headings: ${formatList(headings.map((text) => `“${text}”`))}.`,
  ];
  return h(
    "section.builder-pane.text-pane",
    null,
    h(
      "div.paste-list",
      null,
      h(
        "label",
        null,
        h("h3", null, "Paste a list"),
        h("textarea", {
          value: builder.pastedText,
          placeholder: "One card on each line, with its number",
          spellcheck: "false",
          oninput,
        }),
      ),
      h(
        "button.button.primary",
        {
          disabled: !(cardCount || loadout.heroId || loadout.relics),
          onclick: () => builder.usePastedList(),
        },
        unread.length ? "Use the lines that were read" : "Use this list",
      ),
      h("p.hint.list-summary", { role: "status" }, builder.pastedText && summary),
      h(
        "ul.unread-lines",
        null,
        unread.slice(0, MAX_LINES_SHOWN).map((line) => unreadLine(builder, line)),
      ),
      unread.length > MAX_LINES_SHOWN &&
        h("p.hint", null, `${formatNumber(unread.length - MAX_LINES_SHOWN)} more follow.`),
    ),
    h(
      "div.copy-list",
      null,
      h(
        "label",
        null,
        h("h3", null, "This deck as text"),
        h("textarea", { readonly: true, value: builder.lists.write(deck.loadout) }),
      ),
      copyButton("The list is copied."),
    ),
  );
}

/** @param {DeckBuilder} builder @param {UnreadLine} line */
function unreadLine(builder, { number, text, problem, fixes }) {
  return h(
    "li",
    { key: number },
    h("p", null, h("b", null, `Line ${number}: `), h("q", null, text), " ", problem),
    fixes.map((fix) =>
      h("button.link", { onclick: () => builder.replacePastedLine(number, fix) }, `Change it to “${fix}”`),
    ),
  );
}

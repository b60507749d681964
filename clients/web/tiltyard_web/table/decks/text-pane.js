// The deck builder's tab for pasting a list, and for copying the deck as one.

import { h } from "../dom.js";
import { formatList } from "../format.js";
import { copyButton } from "../views/share-link.js";
import { joinSentences, t } from "../words.js";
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
  const quoted = formatList(headings.map((text) => t("format.quoted", { text })));
  const summary = joinSentences([
    t("list.cardsRead", { count: cardCount }),
    unread.length > 0 && t("list.linesUnread", { count: unread.length }),
    quoted && t("list.headings", { headings: quoted }),
  ]);
  return h(
    "section.builder-pane.text-pane",
    null,
    h(
      "div.paste-list",
      null,
      h(
        "label",
        null,
        h("h3", null, t("list.paste")),
        h("textarea", {
          value: builder.pastedText,
          placeholder: t("list.hint"),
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
        unread.length ? t("list.useRead") : t("list.use"),
      ),
      h("p.hint.list-summary", { role: "status" }, builder.pastedText && summary),
      h(
        "ul.unread-lines",
        null,
        unread.slice(0, MAX_LINES_SHOWN).map((line) => unreadLine(builder, line)),
      ),
      unread.length > MAX_LINES_SHOWN &&
        h("p.hint", null, t("list.more", { count: unread.length - MAX_LINES_SHOWN })),
    ),
    h(
      "div.copy-list",
      null,
      h(
        "label",
        null,
        h("h3", null, t("list.asText")),
        h("textarea", { readonly: true, value: builder.lists.write(deck.loadout) }),
      ),
      copyButton(t("list.copied")),
    ),
  );
}

/** @param {DeckBuilder} builder @param {UnreadLine} line */
function unreadLine(builder, { number, text, problem, fixes }) {
  return h(
    "li",
    { key: number },
    h("p", null, h("b", null, t("list.line", { number })), " ", h("q", null, text), " ", problem),
    fixes.map((fix) =>
      h("button.link", { onclick: () => builder.replacePastedLine(number, fix) }, t("list.fix", { fix })),
    ),
  );
}

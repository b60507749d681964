// The server's verdict on the chosen deck.

import { h } from "../dom.js";
import { errorMessage, sentence } from "../errors.js";
import { translateReason } from "../server-sentences.js";
import { t } from "../words.js";

/** @import {Decks} from "./decks.js" */

export class DeckCheck {
  /** A sentence for each broken rule. It is undefined until the first answer. @type {string[] | undefined} */
  faults;
  /** Why the last check got no verdict. */
  failure = "";
  isPending = false;

  #decks;
  #draw;
  #latest = 0;

  /** @param {Decks} decks @param {() => void} draw */
  constructor(decks, draw) {
    this.#decks = decks;
    this.#draw = draw;
  }

  get legalText() {
    return this.#decks.areTeams ? t("team.legal") : t("builder.legal");
  }

  /** Call it after each change. An answer that a newer request has overtaken is dropped. */
  async run() {
    const { api, modeId, chosen, options } = this.#decks;
    const number = ++this.#latest;
    this.isPending = true;
    this.#draw();
    const { faults, failure } = await api.checkLoadout(modeId, chosen.request, options).then(
      (verdict) => ({ faults: verdict.faults.map((fault) => this.#withNames(fault)), failure: "" }),
      (error) => ({ faults: undefined, failure: errorMessage(error) }),
    );
    if (number !== this.#latest) return;
    [this.faults, this.failure, this.isPending] = [faults, failure, false];
    this.#draw();
  }

  /** The server quotes ids, and players know names. @param {string} fault */
  #withNames(fault) {
    const { catalogue } = this.#decks;
    const named = fault.replace(/'([^\s']+)'/g, (quoted, id) => {
      const kind = catalogue.kindOf(id, ["card", "relic", "actor", "ability"]);
      return kind ? catalogue.appearance(kind, id).name : quoted;
    });
    const own = catalogue.translate(fault);
    return sentence(own === fault ? translateReason(named, catalogue) : own);
  }
}

/** @param {DeckCheck} check */
export function verdict(check) {
  const { faults, failure, isPending } = check;
  return h(
    "div.verdict",
    { role: "status", "aria-busy": String(isPending) },
    failure &&
      h(
        "p.fault",
        null,
        t("builder.uncheckable", { cause: failure }),
        " ",
        h("button.link", { onclick: () => check.run() }, t("button.tryAgain")),
      ),
    faults?.length === 0 && h("p.legal", null, check.legalText),
    faults?.map((fault) => h("p.fault", null, fault)),
  );
}

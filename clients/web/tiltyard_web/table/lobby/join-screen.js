// Opens an invite. In a mode with loadouts the player first chooses a deck, since the claim carries it.

import { newId } from "../../tiltyard.mjs";
import { loadCatalogue } from "../catalogue.js";
import { DeckCheck, verdict } from "../decks/deck-check.js";
import { deckPicker } from "../decks/deck-picker.js";
import { Decks } from "../decks/decks.js";
import { h } from "../dom.js";
import { errorMessage, explainRefusals } from "../errors.js";
import { formatList } from "../format.js";
import { gameKey, gameLink, inviteLink, openGame } from "../links.js";
import { tryOrNotify } from "../notices.js";
import { describeInvite } from "../play/invites.js";
import { nameField, ownName, ownProfile, playerName, setOwnName } from "../profile.js";
import { drawScreen } from "../screen.js";
import { storedClaimIds, storedGames } from "../storage.js";
import { backdrop } from "../views/backdrop.js";
import { shareLink } from "../views/share-link.js";
import { joinSentences, t } from "../words.js";
import { explainIllegalDeck } from "./start-game.js";

/** @import {Api, Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {Child} from "../dom.js" */
/** @import {StoredGame} from "../storage.js" */

const explainInvite = explainRefusals({
  conflict: "join.used",
  forbidden: "join.incomplete",
  not_found: "join.gone",
});

export class JoinScreen {
  #api;
  #runId;
  #invite;
  #isOpen = true;
  #isJoining = false;
  /** Why the last attempt to join was refused. */
  #refusal = "";

  /** @param {Api} api @param {string} runId @param {string} invite */
  constructor(api, runId, invite) {
    this.#api = api;
    this.#runId = runId;
    this.#invite = invite;
  }

  async open() {
    const [api, runId, invite] = [this.#api, this.#runId, this.#invite];
    const invitation = await describeInvite(api, runId, invite).catch(explainInvite);
    const catalogue = await loadCatalogue(api, invitation.revision);
    if (!this.#isOpen) return;
    const game = storedGames.get(gameKey({ runId, seatId: invitation.seatId }));
    if (game) return openGame(game, "replace");
    const otherSeat = storedGames.list().find(({ item }) => item.runId === runId && item.seatId)?.item;
    if (!otherSeat) return this.#join(invitation, catalogue);
    if (invitation.taken) return openGame(otherSeat, "replace");
    this.#drawOwnInvite(otherSeat, invitation, catalogue);
  }

  close() {
    this.#isOpen = false;
  }

  /** @param {Json} invitation @param {Catalogue} catalogue */
  async #join(invitation, catalogue) {
    const [api, invite] = [this.#api, this.#invite];
    // If another browser has the seat, the claim says so before anyone has chosen a deck in vain.
    const isLost = invitation.taken && !storedClaimIds.get(invite);
    if (isLost || !catalogue.spec("mode", invitation.modeId)?.loadout) return this.#claim();

    const decks = new Decks(api, catalogue, invitation.modeId, invitation.options);
    const check = new DeckCheck(decks, () => this.#draw(invitation, decks, check));
    // Without this answer, the list only has some presets too many.
    await decks.loadAllowed().catch(() => {});
    await check.run();
  }

  /** @param {Json} [loadout] */
  async #claim(loadout) {
    const [runId, invite] = [this.#runId, this.#invite];
    const claimId = storedClaimIds.get(invite) ?? newId();
    storedClaimIds.put(invite, claimId);
    const claiming = this.#api
      .claim(runId, invite, claimId, { profile: ownProfile(), loadout })
      .catch(explainInvite)
      .catch(explainIllegalDeck(loadout));
    await openGame(
      claiming.then((seat) => ({ runId, ...seat, ownInvite: invite })),
      "replace",
    );
  }

  /** A host who tries the link must not use it up by that. @param {StoredGame} game @param {Json} invitation @param {Catalogue} catalogue */
  #drawOwnInvite(game, invitation, catalogue) {
    drawPanel(
      catalogue,
      h("h2", null, t("join.ownLink")),
      h("p", null, t("join.ownLinkNote")),
      shareLink(t("join.invite"), inviteLink(this.#runId, this.#invite)),
      h(
        "div.row",
        null,
        h("a.button.primary", { href: gameLink(game) }, t("join.toOwnGame")),
        h(
          "button.button",
          { onclick: () => tryOrNotify(() => this.#join(invitation, catalogue)) },
          t("join.playToo"),
        ),
      ),
    );
  }

  /** @param {Json} invitation @param {Decks} decks @param {DeckCheck} check */
  #draw(invitation, decks, check) {
    if (!this.#isOpen) return;
    const { encounterId, modeId, profiles } = invitation;
    const game = decks.catalogue.appearance(encounterId ? "encounter" : "mode", encounterId ?? modeId);
    const names = Object.keys(profiles).flatMap((seatId) => playerName(profiles, seatId) || []);
    const join = async () => {
      [this.#isJoining, this.#refusal] = [true, ""];
      this.#draw(invitation, decks, check);
      try {
        setOwnName(ownName() ?? "");
        await this.#claim(decks.chosen.request);
      } catch (error) {
        [this.#isJoining, this.#refusal] = [false, errorMessage(error)];
        this.#draw(invitation, decks, check);
      }
    };
    drawPanel(
      decks.catalogue,
      h("h2", null, h("span.icon", null, game.icon), " ", game.name),
      h(
        "p",
        null,
        joinSentences([
          names.length > 0 && t("join.present", { names: formatList(names) }),
          t("join.chooseDeck"),
        ]),
      ),
      h("p.hint", null, decks.catalogue.appearance("mode", modeId).description),
      nameField(),
      deckPicker(decks, () => check.run()),
      verdict(check),
      this.#refusal && h("p.fault", { role: "alert" }, this.#refusal),
      h(
        "div.row",
        null,
        h("button.button.primary", { disabled: this.#isJoining, onclick: join }, t("join.takeSeat")),
        h("a.button", { href: "#" }, t("button.toLobby")),
      ),
    );
  }
}

/** @param {Catalogue} catalogue @param {Child[]} content */
function drawPanel(catalogue, ...content) {
  drawScreen(
    h(
      "main.panel-screen",
      { style: { "--pack-color": catalogue.packAppearance.color } },
      backdrop(catalogue.presentation.backdrop, catalogue.packAppearance.imageUrl),
      h("section.panel.join", null, content),
    ),
  );
}

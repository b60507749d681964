// Asks for the name of a player who has come by an invite, and so has not seen the lobby.

import { h } from "../dom.js";
import { tryOrNotify } from "../notices.js";
import { nameInput, ownName, ownProfile, setOwnName } from "../profile.js";
import { storedClaimIds } from "../storage.js";
import { t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function namePrompt({ screen, board }) {
  const { runId, ownInvite } = screen.game;
  if (!ownInvite || board.run.outcome || ownName() !== undefined) return undefined;
  const answer = (/** @type {string} */ name) =>
    tryOrNotify(async () => {
      setOwnName(name);
      screen.draw();
      // The seat was claimed with no profile, so the same claim can still give it one.
      const profile = ownProfile();
      if (profile) await screen.api.claim(runId, ownInvite, storedClaimIds.get(ownInvite), { profile });
    });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    answer(/** @type {HTMLFormElement} */ (event.target).querySelector("input")?.value ?? "");
  };
  return h(
    "form.table-bar.name-prompt",
    { onsubmit },
    h("label.field", null, t("name.label"), nameInput()),
    h("button.button", null, t("button.save")),
    h(
      "button.button.quiet",
      { type: "button", "aria-label": t("name.decline"), onclick: () => answer("") },
      "✕",
    ),
  );
}

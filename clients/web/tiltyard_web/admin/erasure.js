// The button and the confirmation that erase a player.

import { h } from "../table/dom.js";
import { formatCount } from "./count.js";
import { storedText } from "./summary.js";

/** @import {App} from "./app.js" */

/** @param {App} app @param {string} playerId */
export function eraseButton(app, playerId) {
  const body = () => [
    h(
      "p",
      null,
      "This erases the id ",
      h("b", null, storedText(playerId)),
      " and that player's profiles from every game and event. You can then no longer find their games by that id. It cannot be undone.",
    ),
    h(
      "p.hint",
      null,
      "The games, their results and their metadata stay, and a live game goes on. Backups keep what they had.",
    ),
  ];
  const perform = async () => {
    const runs = await app.api.erasePlayer(playerId);
    await app.navigate();
    return runs
      ? `The player is erased from ${formatCount(runs, "game")}.`
      : "No game has that player, so there was nothing to erase. Check the id.";
  };
  const onclick = () =>
    app.confirm({ title: "Erase this player?", body, action: "Erase the player", perform });
  return h("button.button", { onclick }, "Erase player…");
}

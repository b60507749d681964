// The entry point. It opens the screen that the URL's fragment names.

import { DeckBuilder } from "./decks/builder.js";
import { Explained, errorMessage } from "./errors.js";
import { installGestures } from "./gestures.js";
import { loadLanguage } from "./language-choice.js";
import { gameKey } from "./links.js";
import { JoinScreen } from "./lobby/join-screen.js";
import { Lobby } from "./lobby/lobby.js";
import { dismissNotice } from "./notices.js";
import { GameScreen } from "./play/game-screen.js";
import { PlaytestScreen } from "./playtest/playtest-screen.js";
import { watchSaveFaults } from "./playtest/save-faults.js";
import { drawScreen } from "./screen.js";
import { storedGames } from "./storage.js";
import { TableApi } from "./table-api.js";
import { installTooltip } from "./tooltip.js";
import { failureScreen, loadingScreen } from "./views/message-screen.js";
import { t } from "./words.js";

/** @typedef {{open(): Promise<void>, close(): void}} Screen */

const api = new TableApi();
/** @type {Screen | undefined} */
let currentScreen;
let navigationCount = 0;

/** @param {URLSearchParams} fragment @returns {Screen} */
function screenFor(fragment) {
  const {
    run: runId,
    seat: seatId,
    invite,
    token,
    decks: modeId,
    options,
    back = "",
  } = Object.fromEntries(fragment);
  if (modeId)
    return new DeckBuilder(api, modeId, Object.fromEntries(new URLSearchParams(options)), `#${back}`);
  if (!runId) return new Lobby(api);
  if (token) return new GameScreen(api, { runId, token });
  if (invite) return new JoinScreen(api, runId, invite);
  const game = storedGames.get(gameKey({ runId, seatId }));
  if (!game) throw new Explained(t("error.noSeat"));
  return game.seatTokens ? new PlaytestScreen(api, game) : new GameScreen(api, game);
}

async function navigate() {
  // Two quick changes of the fragment both read the last one, so it cannot tell them apart.
  const navigation = ++navigationCount;
  currentScreen?.close();
  dismissNotice();
  document.title = "Tiltyard";
  drawScreen(loadingScreen());
  try {
    currentScreen = screenFor(new URLSearchParams(location.hash.slice(1)));
    await currentScreen.open();
  } catch (error) {
    if (navigation !== navigationCount) return;
    currentScreen?.close();
    drawScreen(failureScreen(errorMessage(error), !(error instanceof Explained)));
  }
}

await loadLanguage();
installTooltip();
installGestures();
addEventListener("hashchange", navigate);
navigate();
watchSaveFaults(api.url);

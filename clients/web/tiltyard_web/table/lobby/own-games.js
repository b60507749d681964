// This browser's games: keeps their summaries fresh, and gives one up.

import { newId } from "../../tiltyard.mjs";
import { ask } from "../ask.js";
import { loadCatalogue } from "../catalogue.js";
import { isRefusal } from "../errors.js";
import { language } from "../language.js";
import { gameKey } from "../links.js";
import { Board } from "../play/board.js";
import { unusedInvites } from "../play/invites.js";
import { playerName } from "../profile.js";
import { storedGames } from "../storage.js";
import { runPath } from "../table-api.js";
import { t } from "../words.js";
import { summarise } from "./game-summary.js";

/** @import {Api} from "../../tiltyard.mjs" */
/** @import {StoredGame} from "../storage.js" */

const ROWS_AT_FIRST = 6;
const MORE_ROWS = 20;

export class OwnGames {
  #api;
  #rowLimit = ROWS_AT_FIRST;
  /** The keys of the games that the server has been asked about. @type {Set<string>} */
  #checked = new Set();

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  /** The unfinished games come first, and of those the last played. */
  get listing() {
    const all = storedGames
      .list()
      .sort((a, b) => Number(a.item.isOver ?? false) - Number(b.item.isOver ?? false));
    return { rows: all.slice(0, this.#rowLimit), hiddenCount: Math.max(0, all.length - this.#rowLimit) };
  }

  showMore() {
    this.#rowLimit += MORE_ROWS;
  }

  /** Only another person can move a game on while its table is closed, so the others are read once. */
  async refresh() {
    const due = this.listing.rows.filter(
      ({ id, item: { summary, isOver } }) =>
        (!isOver && summary?.hasPeople) ||
        (!this.#checked.has(id) && !(isOver && summary?.locale === language.locale)),
    );
    await Promise.allSettled(due.map(({ item }) => this.#refreshGame(item)));
  }

  /** It asks first. Other players must not wait for a seat that is gone, so that is conceded. @param {StoredGame} game */
  async remove(game) {
    const { title = t("games.thisGame"), isOver, summary } = game;
    const mustConcede = !isOver && Boolean(game.seatId) && (summary?.hasPeople ?? !game.bots);
    const question = mustConcede
      ? {
          title: t("games.concedeQuestion", { title }),
          text: t("games.concedeWarning"),
          answer: t("button.concede"),
        }
      : {
          title: t("games.removeQuestion", { title }),
          text: t("games.removeWarning"),
          answer: t("games.removeAnswer"),
        };
    if (!(await ask(question))) return;
    if (mustConcede) await this.#concede(game);
    storedGames.remove(gameKey(game));
  }

  /** @param {StoredGame} stored */
  async #refreshGame(stored) {
    const key = gameKey(stored);
    try {
      const [snapshot, invites] = await Promise.all([
        this.#request(stored, "GET"),
        unusedInvites(this.#api, stored),
      ]);
      const { view, revision, seatId, profiles, origin } = snapshot;
      const board = new Board(await loadCatalogue(this.#api, revision), view, seatId, (id) =>
        playerName(profiles, id),
      );
      // A pack's text for its progress can name live numbers.
      const live = board.catalogue.presentation.progress && (await this.#request(stored, "GET", "/numbers"));
      const changes = summarise(board.withNumbers(live?.numbers), { ...stored, invites }, snapshot);
      storedGames.update(key, { invites, origin, ...changes });
    } catch (error) {
      if (!isGone(error)) throw error;
      const summary = {
        facts: [],
        state: t("games.gone"),
        isOwnTurn: false,
        hasPeople: false,
        locale: language.locale,
      };
      storedGames.update(key, { isOver: true, summary });
    }
    this.#checked.add(key);
  }

  /** @param {StoredGame} game */
  async #concede(game) {
    try {
      const { view, sequence, step } = await this.#request(game, "GET");
      // Nobody can concede before the deal, and that waits for every seat.
      for (const invite of view.run.awaitingLoadouts
        ? Object.values(await unusedInvites(this.#api, game))
        : [])
        await this.#api.claim(game.runId, invite);
      const command = { commandId: newId(), expectedSequence: sequence, expectedStep: step, type: "CONCEDE" };
      await this.#request(game, "POST", "/commands", command);
    } catch (error) {
      // It is illegal for a seat that has fallen, and in a game that has ended meanwhile.
      if (!isGone(error) && !isRefusal(error, "illegal")) throw error;
    }
  }

  /** @param {StoredGame} game @param {string} method @param {string} [path] @param {unknown} [body] */
  #request({ runId, token }, method, path = "", body = undefined) {
    return this.#api.request(method, runPath(runId) + path, body, token);
  }
}

/** The run has been deleted, or its token revoked. @param {unknown} error */
function isGone(error) {
  return isRefusal(error, "not_found") || isRefusal(error, "forbidden");
}

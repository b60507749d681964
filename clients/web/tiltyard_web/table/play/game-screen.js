// The screen of one run. It owns the connection, the playback and the player's selection, and renders the
// table.

import { Connection, Disconnected, Refusal } from "../../tiltyard.mjs";
import { loadCatalogue } from "../catalogue.js";
import { errorMessage, explainRefusals } from "../errors.js";
import { isTouching } from "../gestures.js";
import { Timeline } from "../inspector/timeline.js";
import { notify, notifyIfSlow, tryOrNotify } from "../notices.js";
import { Editor } from "../playtest/editor.js";
import { playerName } from "../profile.js";
import { RecentItems } from "../recent-items.js";
import { drawScreen } from "../screen.js";
import { storedSettings } from "../storage.js";
import { runPath } from "../table-api.js";
import { table } from "../views/table.js";
import { t } from "../words.js";
import { Aiming } from "./aiming.js";
import { Board } from "./board.js";
import { BotSeats } from "./bot-seats.js";
import { Hints } from "./hints.js";
import { dropUsedInvites, unusedInvites } from "./invites.js";
import { Keyboard } from "./keyboard.js";
import { Playback } from "./playback.js";
import { Presence } from "./presence.js";
import { Rematch } from "./rematch.js";
import { RenderContext } from "./render-context.js";
import { Selection } from "./selection.js";
import { Signals } from "./signals.js";
import { keepLinkedSeat, updateStoredGame } from "./stored-game.js";

/** @import {Api, Frame, Json, PassSettings, Update} from "../../tiltyard.mjs" */
/** @import {Child} from "../dom.js" */
/** @import {PlaytestScreen} from "../playtest/playtest-screen.js" */
/** @import {StoredGame} from "../storage.js" */
/** @import {WordKey} from "../words.js" */

const SPEEDS = [1, 2, 4, 0.5];
const MAX_MESSAGES = 100;
const CLOCK_TICK_MS = 500;
/** By the code with which a socket is refused. @type {Record<string, WordKey>} */
const SOCKET_REFUSALS = {
  not_found: "connection.gone",
  forbidden: "connection.badLink",
};

export class GameScreen {
  /** @type {RecentItems<{direction: string, message: Json}>} */
  messageLog = new RecentItems(MAX_MESSAGES);
  isOnline = false;
  /** Why the connection has ended, if it will not reconnect. @type {{text: string, canResume: boolean} | undefined} */
  failure;
  /** It is false on a server with a creator key, and until the server has said. */
  canCreateGames = false;
  /** The frames of the command that ended the game. @type {Frame[]} */
  lastFrames = [];
  /** The input id under the pointer. @type {string | undefined} */
  hovered;
  /** @type {{title: string, body: (context: RenderContext) => Child} | undefined} */
  dialog;
  /** The drawer's open tab, if any. @type {string} */
  drawer = "";
  /** Whether the player has closed the picker of an open choice, to see the table under it. */
  isPickerClosed = false;
  /** When the last command was sent, by `performance.now()`. */
  lastSentAt = -Infinity;
  isSending = false;

  #hasLeftWaitingRoom = false;
  #isOpen = false;
  #aiming = new Aiming(this);
  /** The update whose prompt `selection` and `hints` are for. @type {Json | undefined} */
  #promptUpdate;
  #closing = new AbortController();
  /** The log of the seat that this tab showed before. @type {Playback["log"] | undefined} */
  #earlierLog;
  /** The log lacks the commands up to this one, until it is first opened. @type {number | undefined} */
  #unloggedSequence;

  /** @param {Api} api @param {StoredGame} game @param {PlaytestScreen} [playtest] If this tab plays every seat. */
  constructor(api, game, playtest) {
    this.api = api;
    this.game = game;
    this.playtest = playtest;
    this.editor = new Editor(this);
    this.timeline = new Timeline(this);
    this.presence = new Presence();
    this.signals = new Signals(() => this.draw());
    this.rematch = new Rematch(this, this.#closing.signal);
    this.botSeats = new BotSeats(this, this.#closing.signal);
    this.connection = new Connection(api.url, game.runId, game.token, {
      details: true,
      numbers: true,
      patience: Infinity,
      onMessage: (message, direction) => this.#onMessage(message, direction),
      onSignal: (signal) => this.signals.receive(signal),
      onSignalRefused: (refusal) => {
        this.signals.hide(this.connection.seatId ?? "");
        notify(errorMessage(refusal), "error");
      },
      onLink: (isOnline) => {
        this.isOnline = isOnline;
        this.botSeats.renew();
        this.draw();
      },
    });
    // These are set by `open`, before anything is drawn.
    this.playback = /** @type {Playback} */ ({});
    this.selection = /** @type {Selection} */ ({});
    this.hints = /** @type {Hints} */ ({});
  }

  async open() {
    const { connection, api } = this;
    const [, invites, lobby] = await Promise.all([
      notifyIfSlow(connection.open()).catch(explainRefusals(SOCKET_REFUSALS)),
      unusedInvites(api, this.game),
      api.request("GET", "/lobby?limit=1").catch(() => ({})),
    ]);
    [this.game.invites, this.canCreateGames] = [invites, !lobby.creatingNeedsKey];
    dropUsedInvites(this);
    const [{ view, head, revision = "" }, updates] = [connection, connection.updates()];
    const board = new Board(await loadCatalogue(api, revision), view, connection.seatId, (seatId) =>
      playerName(connection.profiles, seatId),
    );
    const { signal } = this.#closing;
    if (signal.aborted) return;
    this.playback = new Playback(board.withNumbers(head.numbers), () => this.draw());
    this.playback.speed = storedSettings.get("speed") ?? 1;
    this.playback.log = this.#earlierLog ?? this.playback.log;
    this.#unloggedSequence ??= head.sequence;
    document.title = `${board.gameAppearance.name} · Tiltyard`;
    const keyboard = new Keyboard(this);
    document.addEventListener("keydown", (event) => keyboard.onKey(event), { signal });
    this.#aiming.listen(signal);
    document.addEventListener("visibilitychange", () => this.botSeats.renew(), { signal });
    const timer = setInterval(() => this.#isCountingDown && this.draw(), CLOCK_TICK_MS);
    signal.onabort = () => clearInterval(timer);
    this.#isOpen = true;
    keepLinkedSeat(this);
    this.#showPrompt(head);
    this.rematch.resume();
    try {
      for await (const update of updates) {
        const catalogue = update.revision
          ? await loadCatalogue(api, update.revision)
          : this.playback.board.catalogue;
        if (!signal.aborted)
          await this.playback.show(update, catalogue, () => connection.head.sequence - update.sequence);
        if (signal.aborted) return;
        if (connection.head !== update) continue;
        this.playback.finish();
        this.#showPrompt(update);
      }
    } catch (error) {
      if (!(error instanceof Disconnected || error instanceof Refusal)) throw error;
      this.failure =
        error instanceof Refusal
          ? {
              text: SOCKET_REFUSALS[error.code] ? t(SOCKET_REFUSALS[error.code]) : errorMessage(error),
              canResume: false,
            }
          : { text: t("connection.elsewhere"), canResume: true };
      this.draw();
    }
  }

  /** Before `open`, take over from another seat's screen of the same run. @param {GameScreen} last */
  continueFrom(last) {
    this.drawer = last.drawer;
    this.editor.fields = last.editor.fields;
    this.#earlierLog = last.playback.log ?? last.#earlierLog;
    this.#unloggedSequence = last.#unloggedSequence;
  }

  close() {
    if (this.#isOpen) this.playback.skip();
    this.#isOpen = false;
    this.#closing.abort();
    this.connection.close();
  }

  /** Whether a press now is an answer to the newest prompt. */
  get canAct() {
    const isBoardCovered = this.dialog || this.timeline.board || this.isInWaitingRoom;
    const isCurrent = this.#promptUpdate === this.connection.head && !this.isSending;
    return this.isOnline && !this.failure && isCurrent && !isBoardCovered && this.#needsDecision;
  }

  /**
   * The other players who have not come. The server tracks arrivals only in some games, so invites count too.
   */
  get awaitedSeats() {
    const { connection, game } = this;
    if (connection.head.runOutcome) return [];
    const { seats, seatId, run } = this.playback.board;
    const isInvited = (/** @type {string} */ id) => Object.hasOwn(game.invites ?? {}, id);
    return seats
      .filter((id) => id !== seatId && !Object.hasOwn(game.bots ?? {}, id))
      .filter(
        (id) => connection.waitingFor.includes(id) || run.awaitingLoadouts?.includes(id) || isInvited(id),
      );
  }

  /**
   * There is no table before the deal. After it, a player waits only in a game that may still be called off.
   * In any other, such as one between friends, the first player can move before the next has come.
   */
  get isInWaitingRoom() {
    const { run, seatId } = this.playback.board;
    if (this.timeline.board) return false;
    const mayBeCalledOff = this.connection.joinMilliseconds !== undefined && this.awaitedSeats.length > 0;
    return Boolean(run.awaitingLoadouts || (seatId && mayBeCalledOff && !this.#hasLeftWaitingRoom));
  }

  get isFromSave() {
    return this.presence.origin === "import" || Boolean(this.game.isFromSave);
  }

  get #isCountingDown() {
    return this.presence.isRunning || (this.connection.joinMilliseconds && !this.connection.head.runOutcome);
  }

  /** False in a priority window that the server is about to pass for this seat. */
  get #needsDecision() {
    const { legalActions, passSettings } = this.connection;
    const canPass = legalActions.some((action) => action.type === "PASS_PRIORITY");
    const willAutoPass =
      passSettings.untilEndOfTurn || (passSettings.whenNoResponse && legalActions.length === 1);
    return legalActions.length > 0 && !(canPass && willAutoPass);
  }

  /** Call a route of this run. @param {string} method @param {string} path @param {unknown} [body] */
  request(method, path, body) {
    return this.api.request(method, runPath(this.game.runId) + path, body, this.game.token);
  }

  draw() {
    if (!this.#isOpen) return;
    drawScreen(table(new RenderContext(this)));
    this.#aiming.draw();
  }

  /** @param {Partial<Pick<GameScreen, "dialog" | "drawer" | "isPickerClosed">>} changes */
  show(changes) {
    Object.assign(this, changes);
    if (this.drawer !== "timeline") this.timeline.leave();
    if (this.drawer === "log") this.#fillLog();
    this.draw();
  }

  async #fillLog() {
    const sequence = this.#unloggedSequence ?? 0;
    if (sequence < 2) return;
    this.#unloggedSequence = 0;
    await tryOrNotify(async () => this.playback.log.addEarlier(await this.timeline.loadLinesUntil(sequence)));
    this.draw();
  }

  /** Close or cancel whatever is on top. */
  back() {
    if (this.dialog) return this.show({ dialog: undefined });
    const { selection } = this;
    if (!selection.pressed.length && !selection.picks.length) {
      const isChoosing = this.canAct && Boolean(selection.openChoice);
      return this.show(this.drawer ? { drawer: "" } : { isPickerClosed: isChoosing && !this.isPickerClosed });
    }
    selection.cancel();
    this.draw();
  }

  /** @param {string | undefined} inputId */
  hover(inputId) {
    this.hovered = inputId;
    // The render is deferred, because a render can move the focus and so call this again.
    if (this.canAct) queueMicrotask(() => this.draw());
  }

  /** @param {string} inputId */
  press(inputId) {
    if (!this.canAct) return this.playback.skip();
    const action = this.selection.press(inputId, isTouching());
    if (action) this.send(action.type, action.payload);
    else this.draw();
  }

  /** @param {string} type @param {Json} [payload] */
  async send(type, payload) {
    [this.isSending, this.lastSentAt] = [true, performance.now()];
    this.show({ dialog: undefined });
    try {
      await notifyIfSlow(this.connection.send(type, payload));
    } catch (error) {
      if (this.#isOpen && !(error instanceof Disconnected)) notify(errorMessage(error), "error");
    }
    this.selection.cancel();
    this.isSending = false;
    this.draw();
  }

  /** @param {PassSettings} changes */
  setPassing(changes) {
    return tryOrNotify(() => this.connection.setPassing({ ...this.connection.passSettings, ...changes }));
  }

  /** @param {string} name */
  signal(name) {
    this.connection.signal(name);
    this.dialog = undefined;
    this.signals.show(this.connection.seatId ?? "", name);
  }

  leaveWaitingRoom() {
    this.#hasLeftWaitingRoom = true;
    this.draw();
  }

  changeSpeed() {
    this.playback.speed = SPEEDS[(SPEEDS.indexOf(this.playback.speed) + 1) % SPEEDS.length];
    this.draw();
    tryOrNotify(() => storedSettings.put("speed", this.playback.speed));
  }

  /** @param {Update} head */
  #showPrompt(head) {
    const { board } = this.playback;
    const selection = new Selection(board, head.prompt?.legalActions ?? []);
    // Another seat's move must not undo the picks.
    const isSameText = this.#promptUpdate && head.prompt?.text === this.#promptUpdate.prompt?.text;
    if (!(isSameText && selection.continueFrom(this.selection))) this.isPickerClosed = false;
    this.selection = selection;
    this.#promptUpdate = head;
    const combat = `/combats/${encodeURIComponent(head.combatId ?? "")}`;
    this.hints = new Hints(
      (method, path, body) => this.api.request(method, combat + path, body, this.game.token),
      () => this.draw(),
    );
    if (head.runOutcome) this.#loadLastFrames(head);
    this.draw();
    updateStoredGame(this);
    this.playtest?.follow(head);
  }

  /** @param {Update} head */
  async #loadLastFrames(head) {
    // Without them, the ending is explained in more general words.
    this.lastFrames =
      head.kind === "resolution"
        ? head.frames
        : await this.timeline.loadFrames(head.sequence).catch(() => []);
    this.draw();
  }

  /** @param {Json} message @param {string} direction */
  #onMessage(message, direction) {
    if (message.kind === "heartbeat") return;
    this.messageLog.add({ direction, message });
    if (direction === "in") this.presence.onMessage(message);
    dropUsedInvites(this);
    if (message.kind !== "snapshot" && message.kind !== "resolution") this.draw();
  }
}

// One viewer at one run: its connection, what it has been shown so far, and what it is in the middle of.

import { Connection, Disconnected, Refusal } from "../../tiltyard.mjs";
import { loadCatalogue } from "../catalogue.js";
import { byId, render } from "../dom.js";
import { Timeline } from "../inspector/timeline.js";
import { gameKey } from "../links.js";
import { attempt, explain, notify } from "../notices.js";
import { games, settings } from "../shelf.js";
import { refreshTip } from "../tooltip.js";
import { table } from "../views/table.js";
import { Advice } from "./advice.js";
import { Board } from "./board.js";
import { onKey } from "./keyboard.js";
import { Playback } from "./playback.js";
import { Presence } from "./presence.js";
import { Scene } from "./scene.js";
import { Selection } from "./selection.js";

/** @import {Api, Json, PassSettings, Update} from "../../tiltyard.mjs" */
/** @import {Child} from "../dom.js" */
/** @import {Game} from "../shelf.js" */

const SPEEDS = [1, 2, 4, 0.5];
const MOST_MESSAGES = 100;
// The server's bot leaves a seat that nobody has asked it to keep for some minutes.
const BOT_REMINDER_MS = 60_000;

export class Sitting {
  /** @type {{key: number, direction: string, message: Json}[]} */
  messages = [];
  isOnline = false;
  /** Why the connection is over for good. */
  failure = "";
  /** The token under the pointer. @type {string | undefined} */
  hovered;
  /** @type {{title: string, body: (scene: Scene) => Child} | undefined} */
  dialog;
  /** The drawer's open tab, if any. @type {string} */
  drawer = "";

  #isSending = false;
  #isOpen = false;
  /** The update whose prompt `selection` and `advice` are for. @type {Json | undefined} */
  #prompted;
  #closing = new AbortController();

  /** @param {Api} api @param {Game} game */
  constructor(api, game) {
    this.api = api;
    this.game = game;
    this.timeline = new Timeline(this);
    this.presence = new Presence();
    this.connection = new Connection(api.url, game.runId, game.token, {
      details: true,
      patience: Infinity,
      onMessage: (message, direction) => this.#hear(message, direction),
      onLink: (isOnline) => {
        this.isOnline = isOnline;
        this.#seatBots();
        this.draw();
      },
    });
    // These are set by `open`, before anything is drawn.
    this.playback = /** @type {Playback} */ ({});
    this.selection = /** @type {Selection} */ ({});
    this.advice = /** @type {Advice} */ ({});
  }

  async open() {
    const { connection, api } = this;
    await connection.open();
    const [{ view, head, revision = "" }, updates] = [connection, connection.updates()];
    const board = new Board(await loadCatalogue(api, revision), view, connection.seatId);
    const { signal } = this.#closing;
    if (signal.aborted) return;
    this.playback = new Playback(board, () => this.draw());
    this.playback.speed = settings.get("speed") ?? 1;
    document.title = `${board.title.name} · Tiltyard`;
    document.addEventListener("keydown", (event) => onKey(event, this), { signal });
    document.addEventListener("visibilitychange", () => this.#seatBots(), { signal });
    const timers = [
      setInterval(() => this.#seatBots(), BOT_REMINDER_MS),
      setInterval(() => this.#tick(), 500),
    ];
    signal.onabort = () => timers.map(clearInterval);
    this.#isOpen = true;
    this.#prompt(head);
    try {
      for await (const update of updates) {
        const catalogue = update.revision
          ? await loadCatalogue(api, update.revision)
          : this.playback.board.catalogue;
        await this.playback.show(update, catalogue, () => connection.head.sequence - update.sequence);
        if (connection.head !== update) continue;
        this.playback.rest();
        this.#prompt(update);
      }
    } catch (error) {
      if (!(error instanceof Disconnected || error instanceof Refusal)) throw error;
      this.failure = explain(error);
      this.draw();
    }
  }

  close() {
    if (this.#isOpen) this.playback.skip();
    this.#isOpen = false;
    this.#closing.abort();
    this.connection.close();
  }

  /** Whether a press now is an answer to the newest prompt. */
  get canAct() {
    const isLookingAway = this.dialog || this.timeline.board;
    const isCurrent = this.#prompted === this.connection.head && !this.#isSending;
    return this.isOnline && !this.failure && isCurrent && !isLookingAway && this.#isAsked;
  }

  /** A window that the server is about to pass for this seat asks nothing of the player. */
  get #isAsked() {
    const { legalActions, passSettings } = this.connection;
    const canPass = legalActions.some((action) => action.type === "PASS_PRIORITY");
    const isPassed =
      passSettings.untilEndOfTurn || (passSettings.whenNoResponse && legalActions.length === 1);
    return legalActions.length > 0 && !(canPass && isPassed);
  }

  /** Call a route of this run. @param {string} method @param {string} path @param {unknown} [body] */
  request(method, path, body) {
    return this.api.request(
      method,
      `/runs/${encodeURIComponent(this.game.runId)}${path}`,
      body,
      this.game.token,
    );
  }

  draw() {
    if (!this.#isOpen) return;
    render(byId("app"), table(new Scene(this)));
    refreshTip();
  }

  /** @param {Partial<Pick<Sitting, "dialog" | "drawer">>} changes */
  show(changes) {
    Object.assign(this, changes);
    if (this.drawer !== "timeline") this.timeline.leave();
    this.draw();
  }

  /** Close or cancel whatever is on top. */
  back() {
    if (this.dialog) return this.show({ dialog: undefined });
    if (!this.selection.path.length && !this.selection.picks.length) return this.show({ drawer: "" });
    this.selection.cancel();
    this.draw();
  }

  /** @param {string | undefined} token */
  hover(token) {
    this.hovered = token;
    // Later, since drawing can itself move the focus.
    if (this.canAct) queueMicrotask(() => this.draw());
  }

  /** @param {string} token @param {boolean} isCareful */
  press(token, isCareful) {
    if (!this.canAct) return this.playback.skip();
    const action = this.selection.press(token, isCareful);
    if (action) this.send(action.type, action.payload);
    else this.draw();
  }

  /** @param {string} type @param {Json} [payload] */
  async send(type, payload) {
    this.#isSending = true;
    this.show({ dialog: undefined });
    try {
      await this.connection.send(type, payload);
    } catch (error) {
      const isStale = error instanceof Refusal && error.code === "stale";
      if (this.#isOpen)
        notify(isStale ? "The game moved on before your move arrived." : explain(error), "bad");
    }
    this.selection.cancel();
    this.#isSending = false;
    this.draw();
  }

  /** @param {PassSettings} changes */
  setPassing(changes) {
    return attempt(() => this.connection.setPassing({ ...this.connection.passSettings, ...changes }));
  }

  changeSpeed() {
    this.playback.speed = SPEEDS[(SPEEDS.indexOf(this.playback.speed) + 1) % SPEEDS.length];
    settings.put("speed", this.playback.speed);
    this.draw();
  }

  /** @param {Update} head */
  #prompt(head) {
    const { board } = this.playback;
    // Another seat's move must not undo picks that are still good.
    if (!this.#prompted || JSON.stringify(head.prompt) !== JSON.stringify(this.#prompted.prompt)) {
      this.selection = new Selection(board, head.prompt?.legalActions ?? []);
    }
    this.#prompted = head;
    const combat = `/combats/${encodeURIComponent(head.combatId ?? "")}`;
    this.advice = new Advice(
      (method, path, body) => this.api.request(method, combat + path, body, this.game.token),
      () => this.draw(),
    );
    this.draw();
    this.#remember(board);
  }

  /** For the lobby's list of games to go on with. @param {Board} board */
  #remember({ title: { name: title, icon }, run }) {
    const [key, isOver] = [gameKey(this.game), Boolean(run.outcome)];
    const known = games.get(key);
    if (known?.token === this.game.token && (known.title !== title || known.isOver !== isOver)) {
      attempt(() => games.put(key, { ...known, title, icon, isOver }));
    }
  }

  /** @param {Json} message @param {string} direction */
  #hear(message, direction) {
    if (message.kind === "heartbeat") return;
    const key = (this.messages.at(-1)?.key ?? 0) + 1;
    this.messages = [...this.messages.slice(1 - MOST_MESSAGES), { key, direction, message }];
    if (direction === "in") this.presence.hear(message);
    if (message.kind !== "snapshot" && message.kind !== "resolution") this.draw();
  }

  #tick() {
    if (this.presence.isRunning) this.draw();
  }

  #seatBots() {
    if (!this.isOnline || this.connection.head.runOutcome) return;
    for (const invite of Object.values(this.game.bots ?? {}))
      attempt(() => this.request("POST", "/bots", { invite }));
  }
}

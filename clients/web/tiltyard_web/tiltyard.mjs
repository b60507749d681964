// Tiltyard's client for browsers and Node. It is one file with no dependencies, so that it can be copied.

/** @import * as protocol from "./protocol.js" */

// The protocol's types that most programs need. The package's `tiltyard/protocol` has them all.
/** @typedef {protocol.Json} Json */
/** @typedef {protocol.View} View */
/** @typedef {protocol.LegalAction} Action */
/** @typedef {protocol.Choose} Choice */
/** @typedef {protocol.Frame} Frame */
/** @typedef {protocol.Outcome} Outcome */
/** @typedef {protocol.LiveNumber} LiveNumber */
/** @typedef {protocol.Numbers} Numbers */
/** @typedef {protocol.Snapshot} Snapshot */
/** @typedef {protocol.Resolution} Resolution */
/** @typedef {protocol.Rejected} Rejected */
/** @typedef {Snapshot | Resolution} Update */
/** @typedef {Omit<protocol.PassSettings, "kind">} PassSettings */
/** @typedef {Omit<protocol.NewCombat, "encounterId">} CombatFields */
/** @typedef {(view: View, actions: Action[]) => Action | Promise<Action>} Bot */
/**
 * The payload of a command of this type. It may be left out if it has no required field.
 * @template {string} Type
 * @typedef {Type extends keyof protocol.Payloads
 *   ? {} extends protocol.Payloads[Type] ? [payload?: protocol.Payloads[Type]] : [payload: protocol.Payloads[Type]]
 *   : [payload?: Json]} PayloadArgument
 */
/**
 * @typedef {object} DescriptionPart Plain words have only `text`.
 * @property {string} text A number is written as "7", as "6–9" if targets differ, or as "X" if it is unknown.
 * @property {string} [name] The number's.
 * @property {number} [base] Missing if it depends on the game.
 * @property {number} [min] The least for any target. Missing if it is unknown.
 * @property {number} [max]
 * @property {boolean} [isChanged] It is known, and differs from its base.
 * @property {boolean} [isEstimate]
 */
/**
 * @typedef {object} Options
 * @property {boolean} [details] Frames carry their calculation traces.
 * @property {boolean} [numbers] The server sends live numbers.
 * @property {number} [patience] Seconds for which to try to reach the server.
 * @property {new (url: string) => {send(text: string): void, close(): void}} [WebSocket] For a runtime that has
 *   none of its own.
 * @property {(message: protocol.ServerMessage | protocol.ClientMessage, direction: "in" | "out") => void} [onMessage]
 *   Is called with every complete message.
 * @property {(online: boolean) => void} [onLink] Is called when the socket connects or is lost.
 * @property {(connection: Connection) => void} [onPresence] Is called when there is news of `present`, `profiles`,
 *   `waitingFor`, `joinMilliseconds`, `absent`, `rematch` or `clocks`.
 * @property {(signal: {name: string, seatId: string}) => void} [onSignal] Is called with another seat's signal.
 * @property {(refusal: Refusal) => void} [onSignalRefused] Is called when a signal of this seat is refused.
 */

const RETRYABLE_CODES = ["busy", "unavailable"];
const REPLACED_CLOSE_CODE = 4001;
const MAX_COMMAND_BYTES = 64 * 1024;
// As in "Deal {damage} damage".
const PLACEHOLDER = /{([^{}\s]+)}/g;
const MIN_RETRY_DELAY_MS = 50;
const MAX_RETRY_DELAY_MS = 2000;
const REMATCH_POLL_MS = 1000;
const EVENT_WAIT_SECONDS = 20;
// The server holds a request for 40 s at most. One that takes longer than this counts as lost.
const REQUEST_TIMEOUT_MS = 60_000;
const ADDRESS_CHECK_TIMEOUT_MS = 2000;
const RUN_ID = /^[\w-]+$/;
// A socket that misses three heartbeats counts as lost.
const SILENCE_TIMEOUT_MS = 45_000;

/** The server refused a request or a command. */
export class Refusal extends Error {
  name = "Refusal";

  /** @param {protocol.ErrorCode} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The connection has ended: it was closed, or replaced by a newer one, or the server stayed away. */
export class Disconnected extends Error {
  name = "Disconnected";
}

/** An update has a gap or a wrong hash. The replica needs a new snapshot. */
export class OutOfStep extends Error {
  name = "OutOfStep";
}

/** No answer came from the server, so the request may or may not have applied. */
export class NoAnswer extends Error {
  name = "NoAnswer";
}

/** A server's HTTP routes. A method throws `Refusal` when the server refuses. */
export class Api {
  #key;
  #patience;

  /**
   * @param {string} [url]
   * @param {string} [key] The creator key or the admin key. Keep it out of players' programs.
   * @param {{patience?: number}} [options] Seconds for which to repeat a request that gives a seat.
   */
  constructor(url = "http://127.0.0.1:8000", key = undefined, { patience = 60 } = {}) {
    this.url = url.replace(/\/+$/, "");
    this.#key = key ? readKey(key) : undefined;
    this.#patience = patience;
  }

  /**
   * @overload
   * @param {string} encounterId @param {CombatFields & {seat: string, seats: Record<string, protocol.SeatRequest>}} fields
   * @returns {Promise<Required<protocol.CreatedCombat>>}
   */
  /**
   * @overload
   * @param {string} encounterId @param {CombatFields & {seat: string}} fields
   * @returns {Promise<protocol.CreatedCombat & {token: string}>}
   */
  /**
   * @overload
   * @param {string} encounterId @param {CombatFields & {seats: Record<string, protocol.SeatRequest>}} fields
   * @returns {Promise<protocol.CreatedCombat & {tokens: Record<string, string>}>}
   */
  /**
   * @overload
   * @param {string} encounterId @param {CombatFields} [fields]
   * @returns {Promise<protocol.CreatedCombat>}
   */
  /** @param {string} encounterId @param {CombatFields} [fields] */
  createCombat(encounterId, fields) {
    return this.#create("/combats", { encounterId, ...fields });
  }

  /**
   * @param {string} modeId @param {Omit<protocol.NewRun, "modeId">} [fields]
   * @returns {Promise<protocol.CreatedRun>}
   */
  createRun(modeId, fields) {
    return this.#create("/runs", { modeId, ...fields });
  }

  /**
   * An invite works again only with the same `claimId`.
   * @param {string} runId @param {string} invite @param {string} [claimId] @param {protocol.SeatRequest} [player]
   * @returns {Promise<protocol.ClaimedSeat>}
   */
  claim(runId, invite, claimId = newId(), player = {}) {
    return this.#repeat("POST", `${runPath(runId)}/seats`, { body: { ...player, invite, claimId } });
  }

  /** The newest public combats. @returns {Promise<protocol.LobbyPage>} */
  lobby() {
    return this.request("GET", "/lobby");
  }

  /**
   * Wait for others who want the same encounter, until `signal` is aborted.
   * @param {string} encounterId @param {AbortSignal} [signal]
   * @param {Partial<Omit<protocol.MatchRequest, "encounterId">>} [fields]
   * @returns {Promise<protocol.Match>}
   */
  quickMatch(encounterId, signal, fields = {}) {
    if (signal && !signal.throwIfAborted) {
      throw new TypeError("quickMatch takes an AbortSignal or undefined second, and its fields third");
    }
    const body = { ...fields, encounterId, claimId: fields.claimId ?? newId() };
    return this.#waitForSeat("/matches", { body, signal }, 0);
  }

  /**
   * Ask for a rematch, and wait until every seat has. Aborting `signal` ends the wait, but the seat has
   * still asked.
   * @param {string} runId @param {string} token @param {AbortSignal} [signal]
   * @returns {Promise<protocol.Match>}
   */
  rematch(runId, token, signal) {
    return this.#waitForSeat(`${runPath(runId)}/rematch`, { token, signal }, REMATCH_POLL_MS);
  }

  /**
   * @param {string} modeId @param {Json} loadout @param {Record<string, string>} [options] The mode's.
   * @returns {Promise<protocol.LoadoutVerdict>}
   */
  checkLoadout(modeId, loadout, options) {
    return this.request("POST", "/content/loadouts/check", { modeId, loadout, options });
  }

  /**
   * Resolves at the first snapshot.
   * @param {string} runId @param {string} token @param {Options} [options]
   */
  connect(runId, token, options) {
    return new Connection(this.url, runId, token, options).open();
  }

  /**
   * A revision's definitions of one kind, such as "cards".
   * @param {string} kind @param {string} [revision] By default, the current one of every pack.
   * @returns {Promise<Json[]>}
   */
  async definitions(kind, revision) {
    return (await this.request("GET", withQuery(`/content/${encodeURIComponent(kind)}`, { revision }))).items;
  }

  /**
   * The live numbers now.
   * @param {string} runId @param {string} token
   * @returns {Promise<protocol.NumbersAtSequence>}
   */
  readNumbers(runId, token) {
    return this.request("GET", `${runPath(runId)}/numbers`, undefined, token);
  }

  /**
   * What the token's holder saw at a sequence.
   * @param {string} runId @param {string} token @param {number} sequence @param {{numbers?: boolean}} [query]
   * @returns {Promise<Snapshot>}
   */
  readState(runId, token, sequence, query = {}) {
    const path = withQuery(`${runPath(runId)}/timeline/${sequence}/state`, query);
    return this.request("GET", path, undefined, token);
  }

  /**
   * The run's whole state as text, now or at an earlier sequence. Any client can import it.
   * @param {string} runId @param {string} token @param {number} [sequence]
   */
  async exportSave(runId, token, sequence) {
    const path = withQuery(`${runPath(runId)}/save`, { sequence });
    return JSON.stringify(await this.request("GET", path, undefined, token));
  }

  /**
   * Start a new run from a save's text.
   * @param {string} save
   * @returns {Promise<protocol.DerivedRun>}
   */
  importSave(save) {
    return this.request("POST", "/runs/import", save);
  }

  // The methods from here to `request` need a key.

  /**
   * One page of the feed. With no new event, it waits for up to `wait` seconds.
   * @param {protocol.EventQuery} [query]
   * @returns {Promise<protocol.EventPage>}
   */
  readEvents(query = {}) {
    return this.request("GET", withQuery("/events", query));
  }

  /**
   * Every page of events after a cursor, through any outage, until `signal` is aborted. Store a page's `next`
   * with its results. A cursor that is too old is refused as `stale`.
   * @param {string} [after] @param {AbortSignal} [signal]
   * @returns {AsyncGenerator<protocol.EventPage, never>}
   */
  async *followEvents(after, signal) {
    for (;;) {
      const path = withQuery("/events", { after, wait: EVENT_WAIT_SECONDS });
      const page = await this.#repeat("GET", path, { signal, patience: Infinity });
      after = page.next;
      if (page.events.length) yield page;
    }
  }

  /**
   * One page of summaries, newest first. It may be empty and still have a `next`.
   * @param {protocol.RunQuery} [query]
   * @returns {Promise<protocol.RunList>}
   */
  findRuns(query = {}) {
    return this.request("GET", withQuery("/runs", query));
  }

  /**
   * The summaries of all pages.
   * @param {protocol.RunQuery} [query]
   * @returns {AsyncGenerator<protocol.RunSummary, void>}
   */
  async *allRuns(query = {}) {
    let { after } = query;
    do {
      const page = await this.findRuns({ ...query, after });
      yield* page.runs;
      after = page.next;
    } while (after);
  }

  /** A run's players and results. @param {string} runId @returns {Promise<protocol.RunSummary>} */
  summary(runId) {
    return this.request("GET", `${runPath(runId)}/summary`);
  }

  /**
   * The current token of a seat, "$spectator" or "$owner".
   * @param {string} runId @param {string} holder
   * @returns {Promise<string>}
   */
  async token(runId, holder) {
    return (await this.request("POST", `${runPath(runId)}/tokens`, { holder })).token;
  }

  /**
   * End a run, and return its summary.
   * @param {string} runId @param {string[]} [winners] Sides. With none, the game is void.
   * @returns {Promise<protocol.RunSummary>}
   */
  endRun(runId, winners = []) {
    return this.request("POST", `${runPath(runId)}/end`, { winners });
  }

  /**
   * What a seat sees: its snapshot, or any read below the run, such as "/timeline/12/state".
   * @param {string} runId @param {string} seatId @param {string} [path]
   */
  readAs(runId, seatId, path = "") {
    return this.request("GET", withQuery(runPath(runId) + path, { as: seatId }));
  }

  /**
   * Erase a player's id and profiles, and return from how many runs.
   * @param {string} playerId
   * @returns {Promise<number>}
   */
  async erasePlayer(playerId) {
    return (await this.request("DELETE", withQuery("/players", { playerId }))).runs;
  }

  /** @returns {Promise<protocol.RevisionSummary[]>} */
  async revisions() {
    return (await this.request("GET", "/content/revisions")).revisions;
  }

  /**
   * Have new runs use a stored revision. An earlier one rolls its pack back.
   * @param {string} revision
   * @returns {Promise<protocol.PackSummary>}
   */
  async publishRevision(revision) {
    // With no revision, the server would publish every candidate.
    return (await this.request("POST", "/content/publish", { revision: revision ?? "" })).packs[0];
  }

  /**
   * Call any route below /api/v1 once, with `token` or else the key, and return its JSON.
   * @param {string} method @param {string} path @param {unknown} [body] A string is sent as it is.
   * @param {string} [token] @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, path, body, token, signal) {
    const bearer = token ?? this.#key;
    const request = new Request(`${this.url}/api/v1${path}`, {
      method,
      headers: {
        "content-type": "application/json",
        ...(bearer && { authorization: `Bearer ${bearer}` }),
        ...(token && this.#key && { "tiltyard-key": this.#key }),
      },
      body: typeof body === "string" ? body : JSON.stringify(body, requireFinite),
    });
    const { response, text } = await fetchText(request, signal);
    if (response.ok) return JSON.parse(text);
    // A proxy answers with an error of its own while the server is down.
    const Failure = response.status >= 500 ? NoAnswer : Error;
    const message = `${method} ${request.url} was answered with status ${response.status}`;
    throw readRefusal(text) ?? new Failure(message);
  }

  /**
   * Only a `requestId` makes a repeat safe, and that needs a key.
   * @param {string} path @param {protocol.NewCombat | protocol.NewRun} body
   */
  #create(path, body) {
    if (!this.#key) return this.request("POST", path, body);
    return this.#repeat("POST", path, { body: { ...body, requestId: body.requestId ?? newId() } });
  }

  /**
   * @param {string} path @param {{body?: Json, token?: string, signal?: AbortSignal}} request
   * @param {number} pause Milliseconds between two requests.
   */
  async #waitForSeat(path, request, pause) {
    for (;;) {
      const answer = await this.#repeat("POST", path, request).catch((error) => {
        if (!isRetryable(error)) throw error;
        return sleep(MAX_RETRY_DELAY_MS, request.signal);
      });
      if (answer?.token) return answer;
      await sleep(pause, request.signal);
    }
  }

  /**
   * Send an idempotent request until it is answered, or `patience` is spent.
   * @param {string} method @param {string} path
   * @param {{body?: Json, token?: string, signal?: AbortSignal, patience?: number}} request
   */
  async #repeat(method, path, { body, token, signal, patience = this.#patience }) {
    let deadline;
    for (let delay = MIN_RETRY_DELAY_MS; ; delay = await backOff(delay, signal)) {
      try {
        return await this.request(method, path, body, token, signal);
      } catch (error) {
        if (!(error instanceof NoAnswer || isRetryable(error))) throw error;
        // Nothing will be thrown, so a wrong address would otherwise go unnoticed.
        if (!deadline && patience === Infinity) console.warn(`Tiltyard: ${error}; trying until it answers`);
        deadline ??= Date.now() + patience * 1000;
        if (Date.now() >= deadline) throw error;
      }
    }
  }
}

/** A viewer's copy of a run, checked against every hash. */
export class Replica {
  /** Each update makes a new view, so a caller may keep an old one. */
  view = /** @type {View} */ ({});
  /** @type {Update} */
  head = { kind: "snapshot", sequence: 0, step: 0, view: this.view, hash: "" };
  /** @type {string | undefined} */
  seatId;
  /** @type {string | undefined} */
  revision;

  /**
   * Returns false for a resolution that was already applied. Throws `OutOfStep`.
   * @param {Update} update
   */
  apply(update) {
    const isSnapshot = update.kind === "snapshot";
    if (!isSnapshot && update.sequence <= this.head.sequence) return false;
    if (!isSnapshot && update.sequence !== this.head.sequence + 1) {
      throw new OutOfStep(`sequence ${update.sequence} followed ${this.head.sequence}`);
    }
    const view = isSnapshot ? update.view : update.frames.reduce(afterFrame, this.view);
    if (viewHash(view) !== (isSnapshot ? update.hash : update.finalHash)) {
      throw new OutOfStep(`the view at sequence ${update.sequence} has the wrong hash`);
    }
    if (isSnapshot) this.seatId = update.seatId;
    this.view = view;
    this.head = update;
    this.revision = update.revision ?? this.revision;
    return true;
  }

  /**
   * The live numbers of `view`. Empty unless they were asked for, and while missed resolutions arrive.
   * @returns {Numbers}
   */
  get numbers() {
    return this.head.numbers ?? {};
  }
}

/** One viewer's socket. It reconnects and resumes by itself, and sends unanswered commands again. */
export class Connection extends Replica {
  /** @type {PassSettings} */
  passSettings = {};
  /** The seats that have a socket. @type {string[]} */
  present = [];
  /** By seat. @type {Record<string, Json>} */
  profiles = {};
  /** The seats that have not arrived. @type {string[]} */
  waitingFor = [];
  /** The seats over which the others may claim victory. @type {string[]} */
  absent = [];
  /** Whether the seats may ask for a rematch once the run is over. */
  allowsRematch = false;
  /** The seats that have asked for a rematch. @type {string[]} */
  rematch = [];
  /** By seat, as they stood when `onPresence` was last called. @type {Record<string, protocol.ClockReading>} */
  clocks = {};

  /** @type {number | undefined} */
  #joinDeadline;
  #runId;
  #runUrl;
  #url;
  #token;
  #options;
  /** @type {WebSocket | undefined} The open socket. It is set only once its first snapshot has arrived. */
  #socket;
  #closeSocket = () => {};
  /** @type {Map<string, {command: protocol.Command, answer?: Resolution | Rejected}>} */
  #unanswered = new Map();
  /**
   * An answer to pass settings has no id, so only the first of these is sent.
   * @type {{request: protocol.PassSettings, answer?: protocol.PassSettings | Rejected}[]}
   */
  #pendingSettings = [];
  /** @type {Set<Update[]>} */
  #updateQueues = new Set();
  /** @type {(() => void)[]} */
  #waiters = [];
  /** @type {Error | undefined} */
  #failure;

  /** @param {string} url @param {string} runId @param {string} token @param {Options} [options] */
  constructor(url, runId, token, options = {}) {
    super();
    this.#runId = runId;
    this.#runUrl = `${url.replace(/\/+$/, "")}/api/v1${runPath(runId)}`;
    this.#url = `${this.#runUrl.replace(/^http/, "ws")}/ws`;
    this.#token = token;
    this.#options = options;
  }

  /** Resolves at the first snapshot. */
  async open() {
    this.#stayConnected().catch((error) => this.#fail(error));
    await this.until(() => this.#socket);
    return this;
  }

  close() {
    this.#fail(new Disconnected("the connection was closed"));
  }

  /** Empty unless the game waits for this seat. */
  get legalActions() {
    return this.head.prompt?.legalActions ?? [];
  }

  /** The time that `waitingFor` have left now, if there is a limit. */
  get joinMilliseconds() {
    if (this.#joinDeadline === undefined) return undefined;
    return Math.max(0, Math.round(this.#joinDeadline - performance.now()));
  }

  /** @param {() => unknown} test */
  async until(test) {
    while (!test()) {
      if (this.#failure) throw this.#failure;
      await new Promise((wake) => this.#waiters.push(() => wake(undefined)));
    }
  }

  /**
   * Every resolution from now on, once and in order, and the snapshot that ends each reconnection.
   * @returns {AsyncGenerator<Update, never>}
   */
  updates() {
    /** @type {Update[]} */
    const queue = [];
    this.#updateQueues.add(queue);
    return this.#drainQueue(queue);
  }

  /**
   * Send a command for the view as it is now. It applies exactly once, or throws `Refusal`.
   * @template {string} Type
   * @param {Type} type @param {PayloadArgument<Type>} rest
   * @returns {Promise<Resolution>}
   */
  async send(type, ...rest) {
    const [payload = {}] = rest;
    const { sequence: expectedSequence, step: expectedStep } = this.head;
    /** @type {protocol.Command} */
    const command = { kind: "command", commandId: newId(), expectedSequence, expectedStep, type, payload };
    // The server closes the socket on a huge command, so resending one would loop for ever.
    if (utf8(JSON.stringify(command, requireFinite)).length > MAX_COMMAND_BYTES) {
      throw new Refusal("too_large", `a command may have at most ${MAX_COMMAND_BYTES} bytes`);
    }
    for (let delay = MIN_RETRY_DELAY_MS; ; delay = await backOff(delay)) {
      const answer = await this.#sendAndWait(command);
      if (answer.kind === "resolution") return answer;
      if (!RETRYABLE_CODES.includes(answer.code)) throw new Refusal(answer.code, answer.message);
    }
  }

  /** Make an absent opponent concede. @param {string} [seatId] Needed if several are absent. */
  claimVictory(seatId) {
    return this.send("CLAIM_VICTORY", { seatId });
  }

  /** Give an absent seat to the AI. @param {string} [seatId] Needed if several are absent. */
  replaceWithAi(seatId) {
    return this.send("REPLACE_WITH_AI", { seatId });
  }

  /**
   * Send one of the mode's signals. It is dropped while offline, and never sent again.
   * @param {string} name
   */
  signal(name) {
    this.#write({ kind: "signal", name });
  }

  /**
   * Have the server pass priority for this seat.
   * @param {PassSettings} settings
   */
  async setPassing({ whenNoResponse = false, untilEndOfTurn = false }) {
    /** @type {{request: protocol.PassSettings, answer?: protocol.PassSettings | Rejected}} */
    const pending = { request: { kind: "passSettings", whenNoResponse, untilEndOfTurn } };
    if (this.#pendingSettings.push(pending) === 1) this.#writeNextSettings();
    await this.until(() => pending.answer);
    if (pending.answer?.kind === "rejected") throw new Refusal(pending.answer.code, pending.answer.message);
  }

  #writeNextSettings() {
    if (this.#pendingSettings.length) this.#write(this.#pendingSettings[0].request);
  }

  /** @param {Update[]} queue @returns {AsyncGenerator<Update, never>} */
  async *#drainQueue(queue) {
    try {
      for (;;) {
        await this.until(() => queue.length);
        yield* queue.splice(0);
      }
    } finally {
      this.#updateQueues.delete(queue);
    }
  }

  /** @param {protocol.Command} command */
  async #sendAndWait(command) {
    /** @type {{command: protocol.Command, answer?: Resolution | Rejected}} */
    const pending = { command };
    this.#unanswered.set(command.commandId, pending);
    try {
      this.#write(command);
      await this.until(() => pending.answer);
      return /** @type {Resolution | Rejected} */ (pending.answer);
    } finally {
      this.#unanswered.delete(command.commandId);
    }
  }

  /**
   * Does nothing while offline. Unanswered messages are resent after the next snapshot.
   * @param {protocol.ClientMessage} message
   */
  #write(message) {
    if (!this.#socket || this.#socket.readyState !== this.#socket.OPEN) return;
    this.#socket.send(JSON.stringify(message));
    notify(() => this.#options.onMessage?.(message, "out"));
  }

  async #stayConnected() {
    const patience = (this.#options.patience ?? 60) * 1000;
    let [delay, deadline, resume] = [MIN_RETRY_DELAY_MS, Date.now() + patience, false];
    while (!this.#failure) {
      try {
        await this.#runSocket(resume && this.head.sequence > 0);
        resume = true;
      } catch (error) {
        if (!(error instanceof OutOfStep)) throw error;
        console.warn(`Tiltyard: ${error.message}; taking a new snapshot`);
        resume = false;
      }
      if (this.#failure) return;
      if (this.#socket) {
        [this.#socket, delay, deadline] = [undefined, MIN_RETRY_DELAY_MS, Date.now() + patience];
        notify(() => this.#options.onLink?.(false));
      }
      if (this.head.sequence === 0) await this.#requireRightAddress();
      if (Date.now() >= deadline) throw new Disconnected(`cannot reach ${this.#url}`);
      delay = await backOff(delay);
    }
  }

  /** A WebSocket hides why it failed, so this asks over HTTP. A token would count as the seat's arrival. */
  async #requireRightAddress() {
    if (!RUN_ID.test(this.#runId)) throw new Disconnected(`${this.#url} has no run's id`);
    const signal = AbortSignal.timeout(ADDRESS_CHECK_TIMEOUT_MS);
    const answer = await fetch(this.#runUrl, { signal }).catch(() => undefined);
    if (answer?.status === 404) throw new Disconnected(`${this.#runUrl} was answered with status 404`);
  }

  /**
   * Resolves when the socket is lost, and rejects if resuming would not help.
   * @param {boolean} resume
   * @returns {Promise<void>}
   */
  #runSocket(resume) {
    const Socket = /** @type {typeof WebSocket} */ (this.#options.WebSocket ?? globalThis.WebSocket);
    if (!Socket) throw new TypeError("no WebSocket: run Node 20 with --experimental-websocket, or pass one");
    const [socket, joiner] = [new Socket(this.#url), new Joiner()];
    return new Promise((resolve, reject) => {
      /** @param {unknown} [error] */
      const end = (error) => {
        clearTimeout(silenceTimer);
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.onerror = () => {};
        socket.close();
        if (error) reject(error);
        else resolve();
      };
      let silenceTimer = setTimeout(end, SILENCE_TIMEOUT_MS);
      this.#closeSocket = end;
      socket.onopen = () => {
        const after = resume ? this.head.sequence : undefined;
        const { details, numbers } = this.#options;
        socket.send(JSON.stringify({ kind: "hello", token: this.#token, after, details, numbers }));
      };
      socket.onmessage = ({ data }) => {
        clearTimeout(silenceTimer);
        silenceTimer = setTimeout(end, SILENCE_TIMEOUT_MS);
        try {
          const message = joiner.add(JSON.parse(data));
          if (message) this.#handleMessage(message, socket);
        } catch (error) {
          end(error);
        }
      };
      // Node reports a failure to connect with no close after it.
      socket.onerror = () => end();
      socket.onclose = ({ code }) =>
        end(code === REPLACED_CLOSE_CODE && new Disconnected("the seat has a newer connection"));
    });
  }

  /** @param {any} message @param {WebSocket} socket */
  #handleMessage(message, socket) {
    const isUpdate = message.kind === "snapshot" || message.kind === "resolution";
    const isNew = isUpdate && this.apply(message);
    if (isNew) for (const queue of this.#updateQueues) queue.push(message);
    const hasPresence = (isNew || message.kind === "presence") && this.#keepPresence(message);
    notify(() => this.#options.onMessage?.(message, "in"));
    if (message.kind === "snapshot") {
      this.#onSnapshot(socket, message);
    } else if (message.kind === "signal") {
      notify(() => this.#options.onSignal?.({ name: message.name, seatId: message.seatId }));
    } else if (message.kind === "rejected" && message.signal) {
      notify(() => this.#options.onSignalRefused?.(new Refusal(message.code, message.message)));
    } else if (message.kind === "resolution" || (message.kind === "rejected" && message.commandId)) {
      const pending = this.#unanswered.get(message.commandId);
      if (pending) pending.answer ??= message;
    } else if (message.kind === "rejected" && !this.#socket) {
      if (!RETRYABLE_CODES.includes(message.code)) throw new Refusal(message.code, message.message);
    } else if (message.kind === "rejected" || message.kind === "passSettings") {
      const { kind, ...settings } = message;
      if (kind === "passSettings") this.passSettings = settings;
      const pending = this.#pendingSettings.shift();
      if (pending) pending.answer = message;
      this.#writeNextSettings();
    }
    if (hasPresence) notify(() => this.#options.onPresence?.(this));
    this.#wakeWaiters();
  }

  /** Returns whether the message had any news of presence. @param {Json} message */
  #keepPresence(message) {
    const hadClocks = Object.keys(this.clocks).length > 0;
    this.clocks = message.clocks ?? {};
    if (message.kind === "resolution") return hadClocks || "clocks" in message;
    if (message.kind === "snapshot") this.allowsRematch = Boolean(message.allowsRematch);
    this.present = message.present ?? message.seats ?? [];
    this.profiles = message.profiles ?? {};
    this.waitingFor = message.waitingFor ?? [];
    this.absent = message.absent ?? [];
    this.rematch = message.rematch ?? [];
    this.#joinDeadline =
      "joinMilliseconds" in message ? performance.now() + message.joinMilliseconds : undefined;
    return true;
  }

  /** @param {WebSocket} socket @param {Snapshot} snapshot */
  #onSnapshot(socket, snapshot) {
    const { whenNoResponse = false, untilEndOfTurn = false } = snapshot.passSettings ?? {};
    this.passSettings = { whenNoResponse, untilEndOfTurn };
    this.#socket = socket;
    for (const { command, answer } of this.#unanswered.values()) if (!answer) this.#write(command);
    this.#writeNextSettings();
    notify(() => this.#options.onLink?.(true));
  }

  /** @param {Error} failure */
  #fail(failure) {
    this.#failure ??= failure;
    this.#socket = undefined;
    this.#closeSocket();
    this.#wakeWaiters();
  }

  #wakeWaiters() {
    for (const wake of this.#waiters.splice(0)) wake();
  }
}

/** Joins the parts in which the server sends a long message. */
export class Joiner {
  /** @type {Json} */
  #message = {};

  /**
   * Returns the whole message if this was its last part.
   * @param {Json} part
   */
  add({ more, ...part }) {
    const message = joinParts(this.#message, part);
    this.#message = more ? message : {};
    return more ? undefined : message;
  }
}

/**
 * Answer every prompt until the run is over, and return its outcome.
 * @param {Connection} connection @param {Bot} bot
 */
export async function play(connection, bot) {
  for (;;) {
    await connection.until(() => connection.legalActions.length || connection.head.runOutcome);
    if (connection.head.runOutcome) return connection.head.runOutcome;
    await answerPrompt(connection, bot);
  }
}

/**
 * If an action meets a fault in the pack, the bot chooses again from the other actions.
 * @param {Connection} connection @param {Bot} bot
 */
async function answerPrompt(connection, bot) {
  let { head, legalActions: offered } = connection;
  while (offered.length) {
    const action = complete(await bot(connection.view, offered));
    // The game may have moved on while the bot was deciding.
    if (connection.head.sequence !== head.sequence) return;
    try {
      await connection.send(action.type, action.payload);
      return;
    } catch (error) {
      if (!(error instanceof Refusal && ["stale", "content_fault"].includes(error.code))) throw error;
      if (error.code === "stale") break;
      const others = offered.filter((legal) => !isCompletionOf(action, legal));
      // The bot chose an action that was not offered, so asking again would loop for ever.
      if (others.length === offered.length) throw error;
      offered = others;
    }
  }
  // Either the view is stale, or every action failed and the server will end the combat.
  await connection.until(() => connection.head !== head);
}

/** @param {Action} action @param {Action} legal */
function isCompletionOf(action, legal) {
  const openFields = (legal.choose ?? []).map(({ field }) => field);
  const fixed = Object.entries(legal.payload).filter(([field]) => !openFields.includes(field));
  return (
    action.type === legal.type &&
    fixed.every(([field, value]) => canonicalJson(action.payload[field]) === canonicalJson(value))
  );
}

/**
 * Fill in what a legal action leaves to choose: at random, or else with the fewest, first options.
 * @param {Action} action @param {() => number} [random] Such as `Math.random`.
 * @returns {Action}
 */
export function complete(action, random) {
  const payload = { ...action.payload };
  const randomBelow = (/** @type {number} */ limit) => (random ? Math.floor(random() * limit) : 0);
  for (const { field, options, min, max } of action.choose ?? []) {
    if (payload[field]?.length) continue;
    const remaining = [...options];
    payload[field] = Array.from(
      { length: min + randomBelow(max - min + 1) },
      () => remaining.splice(randomBelow(remaining.length), 1)[0],
    );
  }
  return { type: action.type, payload };
}

/** @param {() => number} [random] @returns {Bot} */
export function randomBot(random = Math.random) {
  return (_, actions) => complete(actions[Math.floor(random() * actions.length)], random);
}

/**
 * A description with its live numbers filled in. Join the parts' `text`, or style each.
 * @param {Json} definition As `Api.definitions` gives it.
 * @param {Record<string, LiveNumber>} [numbers] Those of one entity or intent. The others are the base ones.
 * @param {{upgrade?: number, targetId?: string}} [options] The card's level, and whom it is aimed at.
 * @returns {DescriptionPart[]}
 */
export function describe(definition, numbers = {}, { upgrade = 0, targetId } = {}) {
  // A level with no description has that of the level below.
  const upgrades = (definition.upgrades ?? []).slice(0, upgrade).reverse();
  const level = upgrades.find((/** @type {Json} */ one) => one.description != null) ?? definition;
  const template = level.descriptionTemplate ?? level.description ?? "";
  const parts = [];
  let end = 0;
  for (const { 0: placeholder, 1: name, index } of template.matchAll(PLACEHOLDER)) {
    const base = ownValue(level.baseNumbers, name);
    if (base === undefined) continue;
    const number = numberPart(name, base ?? undefined, ownValue(numbers, name), targetId);
    parts.push({ text: template.slice(end, index) }, number);
    end = index + placeholder.length;
  }
  return [...parts, { text: template.slice(end) }].filter(({ text }) => text);
}

/**
 * @param {string} name @param {number | undefined} base @param {LiveNumber | undefined} live
 * @param {string} [targetId]
 * @returns {DescriptionPart}
 */
function numberPart(name, base, live, targetId) {
  const { value, byTarget = {}, isEstimate = false } = live ?? { value: base };
  const exact = value ?? ownValue(byTarget, targetId);
  const values = exact === undefined ? Object.values(byTarget) : [exact];
  if (!values.length) return { text: "X", name, base, isChanged: false, isEstimate };
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const isChanged = base !== undefined && (min !== base || max !== base);
  return { text: min === max ? `${min}` : `${min}–${max}`, name, base, min, max, isChanged, isEstimate };
}

/** A pack may use "constructor" as a name. @param {Json | undefined} object @param {string} [key] */
function ownValue(object, key) {
  return object && key !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;
}

/**
 * The view after a frame. Neither is changed.
 * @template {Json} Shape
 * @param {Shape} view @param {Frame} frame
 * @returns {Shape}
 */
export function afterFrame(view, frame) {
  return frame.patch ? merge(view, frame.patch) : view;
}

/**
 * `target` with a JSON merge patch (RFC 7386) applied. Neither is changed.
 * @param {any} target @param {any} patch
 * @returns {any}
 */
export function merge(target, patch) {
  if (!isObject(patch)) return patch;
  // A Map is used because a key may be "__proto__".
  const merged = new Map(isObject(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/**
 * The first 16 hex digits of SHA-256 over the view's RFC 8785 form.
 * @param {Json} view
 */
export function viewHash(view) {
  const [first, second] = sha256(utf8(canonicalJson(view)));
  return [first, second].map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/** A random UUID. `crypto.randomUUID` is missing from a page served over plain http. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** A fault in the program's callback must not cost the player the game. @param {() => void} call */
function notify(call) {
  try {
    call();
  } catch (error) {
    console.error("Tiltyard: a connection's callback failed", error);
  }
}

/** @param {unknown} value @returns {value is Json} */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Joins two parts of a message: objects merge and lists concatenate.
 * @param {any} first @param {any} second
 * @returns {any}
 */
function joinParts(first, second) {
  if (Array.isArray(first) && Array.isArray(second)) return first.concat(second);
  if (!isObject(first) || !isObject(second)) return second;
  const joined = new Map(Object.entries(first));
  for (const [key, value] of Object.entries(second)) joined.set(key, joinParts(joined.get(key), value));
  return Object.fromEntries(joined);
}

/** @param {unknown} value @returns {string} */
function canonicalJson(value) {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`).join(",")}}`;
}

/** @param {string} text */
function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {string} runId */
function runPath(runId) {
  return `/runs/${encodeURIComponent(runId)}`;
}

/** `path` may have a query already. Fields with no value are left out. @param {string} path @param {Json} fields */
function withQuery(path, fields) {
  const query = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null)));
  return query ? `${path}${path.includes("?") ? "&" : "?"}${query}` : path;
}

/** `fetch` would refuse a line break with an error that quotes the key. @param {string} key */
function readKey(key) {
  if (typeof key !== "string" || /\p{Cc}/u.test(key.trim())) {
    throw new TypeError("a key is a string with no line break or other control character");
  }
  return key.trim();
}

/**
 * NaN and Infinity would be written as null, which the server reads as a field that was not given.
 * @param {string} name @param {unknown} value
 */
function requireFinite(name, value) {
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  throw new RangeError(`${name} is ${value}, and JSON has only finite numbers`);
}

/** Undefined for a proxy's own error, which may be JSON too. @param {string} text */
function readRefusal(text) {
  try {
    /** @type {Partial<protocol.Rejected>} */
    const { code, message } = JSON.parse(text);
    return typeof code === "string" && typeof message === "string" ? new Refusal(code, message) : undefined;
  } catch {
    return undefined;
  }
}

/** @param {unknown} error */
function isRetryable(error) {
  return error instanceof Refusal && RETRYABLE_CODES.includes(error.code);
}

/** Throws `NoAnswer`, or the reason of `signal`. @param {Request} request @param {AbortSignal} [signal] */
async function fetchText(request, signal) {
  signal?.throwIfAborted();
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const timer = setTimeout(abort, REQUEST_TIMEOUT_MS);
  signal?.addEventListener("abort", abort);
  try {
    const response = await fetch(request, { signal: attempt.signal });
    return { response, text: await response.text() };
  } catch (cause) {
    signal?.throwIfAborted();
    throw new NoAnswer(`cannot reach ${new URL(request.url).origin}`, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** Throws the reason of `signal` once it is aborted. @param {number} milliseconds @param {AbortSignal} [signal] */
async function sleep(milliseconds, signal) {
  signal?.throwIfAborted();
  await new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
  });
  signal?.throwIfAborted();
}

/** Sleeps with jitter, and returns the next delay. @param {number} delay @param {AbortSignal} [signal] */
async function backOff(delay, signal) {
  await sleep(delay * (0.5 + Math.random() / 2), signal);
  return Math.min(delay * 2, MAX_RETRY_DELAY_MS);
}

// SHA-256 (FIPS 180-4) is written out here, because `crypto.subtle` is asynchronous, and is missing
// from a page served over plain http.

/** @type {number[]} */
const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);
const fraction = (/** @type {number} */ root) => (root % 1) * 2 ** 32;
const INITIAL_STATE = Int32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));
const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));

/** @param {number} word @param {number} bits */
function rotateRight(word, bits) {
  return (word >>> bits) | (word << (32 - bits));
}

/** Returns the digest as eight 32-bit words. @param {Uint8Array} bytes */
function sha256(bytes) {
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  const data = new DataView(padded.buffer);
  data.setBigUint64(padded.length - 8, BigInt(bytes.length * 8));
  const [state, words] = [INITIAL_STATE.slice(), new Int32Array(64)];
  for (let block = 0; block < padded.length; block += 64) {
    let [a, b, c, d, e, f, g, h] = state;
    for (let i = 0; i < 64; i++) {
      if (i < 16) {
        words[i] = data.getInt32(block + 4 * i);
      } else {
        const x = words[i - 15];
        const y = words[i - 2];
        const mixed =
          (rotateRight(x, 7) ^ rotateRight(x, 18) ^ (x >>> 3)) +
          (rotateRight(y, 17) ^ rotateRight(y, 19) ^ (y >>> 10));
        words[i] = words[i - 16] + words[i - 7] + mixed;
      }
      const choice = (rotateRight(e, 6) ^ rotateRight(e, 11) ^ rotateRight(e, 25)) + ((e & f) ^ (~e & g));
      const majority =
        (rotateRight(a, 2) ^ rotateRight(a, 13) ^ rotateRight(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      const sum = h + choice + ROUND_CONSTANTS[i] + words[i];
      [h, g, f, e, d, c, b, a] = [g, f, e, (d + sum) | 0, c, b, a, (sum + majority) | 0];
    }
    for (const [i, word] of [a, b, c, d, e, f, g, h].entries()) state[i] += word;
  }
  return state;
}

// Calls the JavaScript client for processes.py. Each line in is a JSON request, and each line out its answer.
import { createInterface } from "node:readline";
import { Api, complete, describe, play, viewHash } from "../../../clients/web/tiltyard_web/tiltyard.mjs";

const [serverUrl, key] = process.argv.slice(2);
const [recordings, warnings] = [[], []];
console.warn = console.error = (text) => warnings.push(text);

const abortAfter = (seconds) => seconds && AbortSignal.timeout(seconds * 1000);
const nameOf = ({ kind, sequence }) => `${kind} ${sequence}`;

/** A connection, and what its callbacks have told. */
async function record(api, { runId, token, ...options }) {
  const [told, messages] = [{ signals: [], refusedSignals: [] }, []];
  const connection = await api.connect(runId, token, {
    ...options,
    onMessage: (message) => messages.push(message),
    onSignal: ({ seatId, name }) => told.signals.push(`${seatId} ${name}`),
    onSignalRefused: ({ code }) => told.refusedSignals.push(code),
    onPresence({ present, profiles, waitingFor, absent, rematch, allowsRematch, joinMilliseconds, clocks }) {
      if (told.isBroken) throw new Error("a bug");
      Object.assign(told, { present, profiles, waitingFor, absent, rematch, allowsRematch, joinMilliseconds });
      told.clocks = Object.fromEntries(Object.entries(clocks).map(([seat, one]) => [seat, one.running ?? ""]));
    },
  });
  const updates = [nameOf(connection.head)];
  const follow = async () => {
    for await (const update of connection.updates()) updates.push(nameOf(update));
  };
  follow().catch(() => {});
  return { connection, told, messages, updates };
}

const apiCalls = {
  createCombat: (api, { id, ...fields }) => api.createCombat(id, fields),
  createRun: (api, { id, ...fields }) => api.createRun(id, fields),
  claim: (api, { runId, invite, ...player }) => api.claim(runId, invite, undefined, player),
  quickMatch: (api, { id, seconds, ...fields }) => api.quickMatch(id, abortAfter(seconds), fields),
  rematch: (api, { runId, token, seconds }) => api.rematch(runId, token, abortAfter(seconds)),
  checkLoadout: (api, { id, loadout }) => api.checkLoadout(id, loadout),
  lobby: async (api) => (await api.lobby()).combats,
  exportSave: (api, { runId, token, sequence }) => api.exportSave(runId, token, sequence),
  importSave: (api, { save }) => api.importSave(save),
  definitions: (api, { kind, revision }) => api.definitions(kind, revision),
  readNumbers: (api, { runId, token }) => api.readNumbers(runId, token),
  readState: (api, { runId, token, sequence, ...query }) => api.readState(runId, token, sequence, query),
  describe: (_, { definition, numbers, ...options }) => describe(definition, numbers, options),
  readEvents: (api, query) => api.readEvents(query),
  findRuns: (api, query) => api.findRuns(query),
  summary: (api, { runId }) => api.summary(runId),
  token: (api, { runId, holder }) => api.token(runId, holder),
  endRun: (api, { runId, winners }) => api.endRun(runId, winners),
  readAs: (api, { runId, seatId, path }) => api.readAs(runId, seatId, path),
  erasePlayer: (api, { playerId }) => api.erasePlayer(playerId),
  revisions: (api) => api.revisions(),
  publishRevision: (api, { revision }) => api.publishRevision(revision),
  async allRuns(api, query) {
    const runs = [];
    for await (const run of api.allRuns(query)) runs.push(run);
    return runs;
  },
  async followEvents(api, { after, runId, type }) {
    for await (const { events } of api.followEvents(after)) {
      const found = events.find((event) => event.runId === runId && event.type === type);
      if (found) return found;
    }
  },
  connect: async (api, fields) => recordings.push(await record(api, fields)) - 1,
  reset() {
    for (const { connection } of recordings.splice(0)) connection.close();
    warnings.length = 0;
  },
  warnings: () => warnings,
};

const connectionCalls = {
  close: ({ connection }) => connection.close(),
  send: ({ connection }, { type, payload }) => connection.send(type, payload),
  claimVictory: ({ connection }) => connection.claimVictory(),
  replaceWithAi: ({ connection }, { seatId }) => connection.replaceWithAi(seatId),
  signal: ({ connection }, { name }) => connection.signal(name),
  async playFirst({ connection }) {
    await connection.until(() => connection.legalActions.length);
    const { type, payload } = complete(connection.legalActions[0]);
    return connection.send(type, payload);
  },
  playToTheEnd: ({ connection }) => play(connection, (_, actions) => actions[0]),
  async setPassing({ connection }) {
    await connection.setPassing({ whenNoResponse: true });
    return connection.passSettings;
  },
  async setPassingTwice({ connection }) {
    const calls = [connection.setPassing({ untilEndOfTurn: true }), connection.setPassing({ whenNoResponse: true })];
    const [first] = await Promise.allSettled(calls);
    return [first.reason?.code, connection.passSettings.whenNoResponse];
  },
  breakCallback: ({ told }) => (told.isBroken = true),
  async numbers({ connection }) {
    await connection.until(() => connection.legalActions.length);
    return connection.numbers;
  },
  async read({ connection }, wanted) {
    await connection.until(() => connection.head.sequence >= wanted.sequence);
    const { view, seatId, head } = connection;
    const { sequence, prompt, runOutcome } = head;
    return { sequence, seatId, view, hash: viewHash(view), prompt, runOutcome };
  },
  async waitFor({ connection, told }, { fields }) {
    await connection.until(() => viewHash(Object.keys(fields).map((name) => told[name])) === viewHash(Object.values(fields)));
    return told;
  },
  updates: ({ updates }) => updates,
  messages: ({ messages }) => messages,
};

function handle({ do: name, url = serverUrl, keyless, connection, ...fields }) {
  if (connection !== undefined) return connectionCalls[name](recordings[connection], fields);
  return apiCalls[name](new Api(url, keyless ? undefined : key), fields);
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify({ result: await handle(JSON.parse(line)) }));
  } catch (error) {
    const name = error.name === "Refusal" ? error.code : error.name;
    console.log(JSON.stringify({ error: name, message: error.message }));
  }
}

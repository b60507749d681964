// Calls the JavaScript client for processes.py. Each line in is a JSON request, and each line out its answer.
import { createInterface } from "node:readline";
import { Api, Connection, describe, viewHash } from "../../clients/web/tiltyard_web/tiltyard.mjs";

const api = new Api(process.argv[2], process.argv[3]);
const connections = [];

const handlers = {
  createCombat: ({ id, seed, options, seat, loadout }) => api.createCombat(id, { seed, options, seat, loadout }),
  createRun: ({ id, seed, options }) => api.createRun(id, { seed, options }),
  claim: ({ runId, invite, loadout }) => api.claim(runId, invite, undefined, { loadout }),
  exportSave: ({ runId, token, sequence }) => api.exportSave(runId, token, sequence),
  importSave: ({ save }) => api.importSave(save),
  definitions: ({ kind, revision }) => api.definitions(kind, revision),
  readNumbers: ({ runId, token }) => api.readNumbers(runId, token),
  readState: ({ runId, token, sequence, numbers }) => api.readState(runId, token, sequence, { numbers }),
  describe: ({ definition, numbers, upgrade, targetId }) => describe(definition, numbers, { upgrade, targetId }),
  async connect({ url, runId, token, numbers }) {
    const opening = url
      ? new Connection(url, runId, token, { numbers }).open()
      : api.connect(runId, token, { numbers });
    return connections.push(await opening) - 1;
  },
  async numbers(_, connection) {
    await connection.until(() => connection.legalActions.length);
    return connection.numbers;
  },
  close: (_, connection) => connection.close(),
  send: async ({ type, payload }, connection) => (await connection.send(type, payload)).sequence,
  async read(request, connection) {
    await connection.until(() => connection.head.sequence >= request.sequence);
    const { view, seatId, head } = connection;
    const { sequence, prompt, runOutcome } = head;
    return { sequence, seatId, view, hash: viewHash(view), prompt, runOutcome };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await handlers[request.do](request, connections[request.connection]) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.code ?? error.name, message: error.message }));
  }
}

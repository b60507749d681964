// Works the JavaScript client for puppets.py: one JSON order a line in, and one JSON answer a line out.
import { createInterface } from "node:readline";
import { Api, viewHash } from "../../clients/web/tiltyard_web/tiltyard.mjs";

const api = new Api(process.argv[2], process.argv[3]);
const connections = [];

const orders = {
  createCombat: ({ id, seed, options }) => api.createCombat(id, { seed, options }),
  createRun: ({ id, seed, options }) => api.createRun(id, { seed, options }),
  claim: ({ runId, invite }) => api.claim(runId, invite),
  exportSave: ({ runId, token, sequence }) => api.exportSave(runId, token, sequence),
  importSave: ({ save }) => api.importSave(save),
  connect: async ({ runId, token }) => connections.push(await api.connect(runId, token)) - 1,
  close: (_, connection) => connection.close(),
  send: async ({ type, payload }, connection) => (await connection.send(type, payload)).sequence,
  async look(order, connection) {
    await connection.until(() => connection.head.sequence >= order.sequence);
    const { view, seatId, head } = connection;
    const { sequence, prompt, runOutcome } = head;
    return { sequence, seatId, view, hash: viewHash(view), prompt, runOutcome };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await orders[order.do](order, connections[order.connection]) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.code ?? error.name, message: error.message }));
  }
}

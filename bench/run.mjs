// Usage: node run.mjs [--only load,single,spectators,idle,crowd,busy,startup] [--seconds 2] [--runs 3] [peer ...]
// Prints one JSON line per peer. Needs redis-server and tiltyard on PATH.
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import * as clients from './clients.mjs';
import { measureIdleMemory, measureLoad, measureStartup } from './measurements.mjs';

const peers = {};
for (const name of ['boardgameio', 'colyseus']) {
  const argv = [process.execPath, fileURLToPath(new URL(`servers/${name}.mjs`, import.meta.url))];
  peers[name] = { argv, open: clients[name] };
  for (const fsync of ['everysec', 'always']) peers[`${name}-${fsync}`] = { ...peers[name], fsync };
}
for (const fsync of ['everysec', 'always']) {
  const durabilityFlag = fsync === 'always' ? '' : '--allow-weak-durability';
  const argv = ['sh', '-c', `exec tiltyard serve --port $PORT --redis redis://127.0.0.1:$REDIS_PORT ${durabilityFlag}`];
  peers[`tiltyard-${fsync}`] = { argv, open: clients.tiltyard, fsync };
}
const durable = peers['tiltyard-always'];
peers['tiltyard-sqlite'] = { argv: ['sh', '-c', 'exec tiltyard serve --port $PORT --data "$DATA/data"'], open: clients.tiltyard };
peers['tiltyard-relayed'] = { ...durable, relayed: true };
for (const [name, encounter] of [['duel', 'duel'], ['crypt', 'crypt-gate'], ['clover', 'clover']]) {
  peers[`tiltyard-${name}`] = { ...durable, open: clients.tiltyardRandomPlay(encounter) };
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: 'load,single,spectators,idle' },
    seconds: { type: 'string', default: '2' },
    runs: { type: 'string', default: '3' },
  },
});
const options = { seconds: Number(values.seconds), runs: Number(values.runs) };
const scenarios = {
  load: (peer) => measureLoad(peer, options),
  single: (peer) => measureLoad(peer, { ...options, matches: 1 }),
  spectators: (peer) => measureLoad(peer, { ...options, matches: 1, spectators: 100 }),
  idle: (peer) => measureIdleMemory(peer, options),
  crowd: (peer) => measureLoad(peer, { ...options, matches: 1, spectators: 1000 }),
  busy: (peer) => measureLoad(peer, { ...options, matches: 500 }),
  startup: (peer) => measureStartup(peer, options),
};

for (const name of positionals.length ? positionals : Object.keys(peers)) {
  if (!peers[name]) throw new Error(`unknown peer ${name}; choose from ${Object.keys(peers).join(', ')}`);
  const result = { peer: name, node: process.version };
  for (const scenario of values.only.split(',')) result[scenario] = await scenarios[scenario](peers[name]);
  console.log(JSON.stringify(result));
}
process.exit(0);

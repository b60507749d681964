// Starts a server (and a private Redis) on loopback, drives it, and reads its
// CPU time and memory from /proc. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seeds } from './duel.mjs';

const TICK_US = 1e6 / Number(execFileSync('getconf', ['CLK_TCK']));
const DEADLINE_MS = 180_000;

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const sockets = new Set();
subscribe('net.client.socket', ({ socket }) => {
  sockets.add(socket);
  socket.once('close', () => sockets.delete(socket));
});

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const round = (value) => Number(value.toPrecision(3));
const rssKiB = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

function cpuUs(child) {
  if (!child) return 0;
  const fields = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * TICK_US;
}

async function freePort() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function start([program, ...args], env, port) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'inherit'] });
  children.add(child);
  child.once('exit', () => children.delete(child));
  while (children.has(child)) {
    const socket = net.connect(port, '127.0.0.1');
    const up = await once(socket, 'connect').then(() => true, () => false);
    socket.destroy();
    if (up) return child;
    await sleep(30);
  }
  throw new Error(`${program} exited before it listened`);
}

// peer: { argv, env?, fsync?: 'always' | 'everysec' (starts Redis), relayed? (starts a second node), open }
async function withServer(peer, body) {
  const deadline = setTimeout(() => { throw new Error('measurement timed out'); }, DEADLINE_MS);
  const dir = mkdtempSync(join(tmpdir(), 'duel-bench-'));
  const env = { NODE_ENV: 'production', DATA: dir, ...peer.env };
  let redis, server, relay;
  try {
    if (peer.fsync) {
      env.REDIS_PORT = await freePort();
      redis = await start(['redis-server', '--bind', '127.0.0.1', '--port', env.REDIS_PORT, '--dir', dir, '--save', '',
        '--appendonly', 'yes', '--appendfsync', peer.fsync, '--auto-aof-rewrite-percentage', '0'], {}, env.REDIS_PORT);
    }
    env.PORT = await freePort();
    const started = performance.now();
    server = await start(peer.argv, env, env.PORT);
    const startMs = performance.now() - started;
    const relayPort = peer.relayed ? await freePort() : undefined;
    if (relayPort) relay = await start(peer.argv, { ...env, PORT: relayPort }, relayPort);
    const open = (seed, spectators) => peer.open(env.PORT, seed, spectators, relayPort);
    return await body({ server, relay, redis, open, startMs });
  } finally {
    for (const child of [relay, server, redis]) {
      if (children.has(child) && child.kill('SIGKILL')) await once(child, 'exit');
    }
    rmSync(dir, { recursive: true });
    clearTimeout(deadline);
  }
}

async function openMatches(open, count, spectators) {
  const matches = [];
  const all = seeds(count);
  for (let first = 0; first < count; first += 25) {
    const batch = all.slice(first, first + 25).map((seed) => open(seed, spectators));
    matches.push(...await Promise.all(batch));
  }
  return matches;
}

// Plays whole matches until `seconds` of play have been timed. Connecting and closing are not timed.
async function timedRun({ server, relay, redis, open }, { matches: count, spectators, seconds }) {
  const total = { server: 0, redis: 0, driver: 0, ms: 0, up: 0, down: 0 };
  const latencies = [];
  while (total.ms < seconds * 1000) {
    const matches = await openMatches(open, count, spectators);
    const watched = [...sockets];
    const sample = () => ({
      server: cpuUs(server) + cpuUs(relay), redis: cpuUs(redis), driver: cpuUs(process), ms: performance.now(),
      up: watched.reduce((n, s) => n + s.bytesWritten, 0), down: watched.reduce((n, s) => n + s.bytesRead, 0),
    });
    const before = sample();
    await Promise.all(matches.map(async (match) => {
      let seq = 0;
      for (let over = false; !over; seq++) {
        const sent = performance.now();
        over = await match.send(seq);
        latencies.push(performance.now() - sent);
      }
      while (!match.synced(seq)) await sleep(1);
    }));
    const after = sample();
    for (const key in total) total[key] += after[key] - before[key];
    await Promise.all(matches.map((match) => match.close()));
  }
  const n = latencies.sort((a, b) => a - b).length;
  return {
    server_cpu_us: total.server / n, redis_cpu_us: total.redis / n, driver_cpu_us: total.driver / n,
    commands_per_s: (n * 1000) / total.ms, p50_ms: latencies[n >> 1], p99_ms: latencies[Math.floor(n * 0.99)],
    bytes_up: total.up / n, bytes_down: total.down / n, commands: n,
  };
}

// Per-command figures: the median of `runs` runs after one warm-up run.
export function load(peer, { matches = 50, spectators = 0, seconds = 2, runs = 3 } = {}) {
  return withServer(peer, async (context) => {
    const results = [];
    for (let i = 0; i <= runs; i++) results.push(await timedRun(context, { matches, spectators, seconds }));
    results.shift();
    const medians = Object.keys(results[0]).map((key) => [key, round(median(results.map((r) => r[key])))]);
    return { ...Object.fromEntries(medians), server_cpu_us_runs: results.map((r) => round(r.server_cpu_us)) };
  });
}

// RSS growth per idle match with two connected players, on a fresh server, with no forced GC.
export async function idle(peer, { matches: count = 1000, runs = 3 } = {}) {
  const results = [];
  for (let i = 0; i < runs; i++) {
    results.push(await withServer(peer, async ({ server, open }) => {
      const first = await open(0, 0);
      const base = rssKiB(server.pid);
      const matches = await openMatches(open, count, 0);
      await sleep(500);
      const perMatch = (rssKiB(server.pid) - base) / count;
      await Promise.all([first, ...matches].map((match) => match.close()));
      return { base, perMatch };
    }));
  }
  return {
    base_rss_mib: round(median(results.map((r) => r.base)) / 1024),
    rss_kib_per_match: round(median(results.map((r) => r.perMatch))),
  };
}

// From the start of the process until it listens.
export async function startup(peer, { runs = 3 } = {}) {
  const results = [];
  for (let i = 0; i < runs; i++) results.push(await withServer(peer, ({ startMs }) => startMs));
  return { ms: round(median(results)) };
}

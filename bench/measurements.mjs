// The measurements: each plays matches on a server and reads its CPU time and memory from /proc. Linux only.
import { execFileSync } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findSeeds } from './duel.mjs';
import { withServer } from './processes.mjs';

const TICK_US = 1e6 / Number(execFileSync('getconf', ['CLK_TCK']));

// Every client socket of this process, to count the bytes that they carry.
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

async function openMatches(open, count, spectators) {
  const matches = [];
  const all = findSeeds(count);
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
    const openSockets = [...sockets];
    const sample = () => ({
      server: cpuUs(server) + cpuUs(relay), redis: cpuUs(redis), driver: cpuUs(process), ms: performance.now(),
      up: openSockets.reduce((n, s) => n + s.bytesWritten, 0), down: openSockets.reduce((n, s) => n + s.bytesRead, 0),
    });
    const before = sample();
    await Promise.all(matches.map(async (match) => {
      let seq = 0;
      for (let hasEnded = false; !hasEnded; seq++) {
        const sent = performance.now();
        hasEnded = await match.send(seq);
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
export function measureLoad(peer, { matches = 50, spectators = 0, seconds = 2, runs = 3 } = {}) {
  return withServer(peer, async (context) => {
    const results = [];
    for (let i = 0; i <= runs; i++) results.push(await timedRun(context, { matches, spectators, seconds }));
    results.shift();
    const medians = Object.keys(results[0]).map((key) => [key, round(median(results.map((r) => r[key])))]);
    return { ...Object.fromEntries(medians), server_cpu_us_runs: results.map((r) => round(r.server_cpu_us)) };
  });
}

// RSS growth per idle match with two connected players, on a fresh server, with no forced GC.
export async function measureIdleMemory(peer, { matches: count = 1000, runs = 3 } = {}) {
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
export async function measureStartup(peer, { runs = 3 } = {}) {
  const results = [];
  for (let i = 0; i < runs; i++) results.push(await withServer(peer, ({ startMs }) => startMs));
  return { ms: round(median(results)) };
}

// Starts a server, and a private Redis if it needs one, on loopback. They are killed when the measurement ends.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const DEADLINE_MS = 180_000;

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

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
export async function withServer(peer, body) {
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

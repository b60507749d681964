// One adapter per protocol: open(port, seed, spectators) connects a match and returns
//   send(seq)  resolves once the sender sees the result; true if the match has ended
//   synced(n)  true when every client has seen n commands
//   close()
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { Client } from '@colyseus/sdk';
import { io } from 'socket.io-client';
import WebSocket from 'ws';
import { scriptedCommand } from './duel.mjs';

// A spectator has the seat -1.
const seatNumbers = (spectators) => [0, 1, ...Array(spectators).fill(-1)];

function checkHiddenHands(players, seat) {
  players.forEach((p, i) => assert.equal(Boolean(p.hand), i === seat, 'a hand is visible to its owner only'));
}

export async function boardgameio(port, seed, spectators) {
  const base = `http://127.0.0.1:${port}`;
  const created = await fetch(`${base}/games/duel/create`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ numPlayers: 2, setupData: { seed } }),
  });
  const { matchID } = await created.json();
  const clients = [];
  for (const seat of seatNumbers(spectators)) {
    const client = { socket: io(`${base}/duel`, { transports: ['websocket'], forceNew: true, reconnection: false }), seq: 0 };
    client.socket.emit('sync', matchID, seat < 0 ? null : String(seat), undefined, 2);
    const { state } = await new Promise((resolve) => client.socket.once('sync', (_, info) => resolve(info)));
    checkHiddenHands(state.G.players, seat);
    client.socket.on('update', (_, { G }) => {
      client.seq = G.seq;
      if (G.seq === client.awaited) client.resolve(G.winner >= 0);
    });
    clients.push(client);
  }
  return {
    send: (seq) => new Promise((resolve) => {
      const { seat, type } = scriptedCommand(seq);
      const playerID = String(seat);
      Object.assign(clients[seat], { awaited: seq + 1, resolve });
      const action = { type: 'MAKE_MOVE', payload: { type, args: type === 'play' ? [0] : [], playerID } };
      clients[seat].socket.emit('update', action, seq, matchID, playerID);
    }),
    synced: (n) => clients.every((c) => c.seq === n),
    close: () => clients.forEach((c) => c.socket.close()),
  };
}

export async function colyseus(port, seed, spectators) {
  const sdk = new Client(`http://127.0.0.1:${port}`);
  const clients = [];
  for (const seat of seatNumbers(spectators)) {
    const room = await (clients.length ? sdk.joinById(clients[0].room.roomId, { seat }) : sdk.create('duel', { seat, seed }));
    room.reconnection.enabled = false;
    if (!room.state?.players) await new Promise((resolve) => room.onStateChange.once(resolve));
    checkHiddenHands(room.state.players, seat);
    const client = { room };
    room.onStateChange((state) => {
      if (state.seq === client.awaited) client.resolve(state.winner >= 0);
    });
    clients.push(client);
  }
  return {
    send: (seq) => new Promise((resolve) => {
      const { seat, type } = scriptedCommand(seq);
      Object.assign(clients[seat], { awaited: seq + 1, resolve });
      clients[seat].room.send(type, 0);
    }),
    synced: (n) => clients.every((c) => c.room.state.seq === n),
    close: () => Promise.all(clients.map((c) => c.room.leave())),
  };
}

async function post(port, path, body) {
  const answer = await fetch(`http://127.0.0.1:${port}/api/v1${path}`, {
    method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body),
  });
  assert(answer.ok, `${path}: ${answer.status}`);
  return answer.json();
}

const waitForSequence = (client, sequence) => new Promise((resolve) => {
  if (client.head?.sequence >= sequence) resolve();
  else Object.assign(client, { awaited: sequence, resolve });
});

async function connect(port, runId, token) {
  const client = { socket: new WebSocket(`ws://127.0.0.1:${port}/api/v1/runs/${runId}/ws`) };
  let actionsSoFar = [];
  client.socket.on('open', () => client.socket.send(JSON.stringify({ kind: 'hello', token })));
  client.socket.on('message', (data) => {
    const message = JSON.parse(data);
    assert.notEqual(message.kind, 'rejected', message.message);
    if (!['snapshot', 'resolution'].includes(message.kind)) return;
    actionsSoFar.push(...message.prompt?.legalActions ?? []);
    if (message.more) return;
    Object.assign(client, { head: message, actions: actionsSoFar });
    actionsSoFar = [];
    if (message.sequence >= client.awaited) client.resolve();
  });
  await waitForSequence(client, 0);
  return client;
}

// Sends an action, with the 'min' or 'max' number of options for each of its choices.
// Resolves to whether the game has ended.
async function sendAction(client, action, pickCount) {
  const { sequence, step } = client.head;
  const payload = { ...action.payload };
  for (const choice of action.choose ?? []) payload[choice.field] = choice.options.slice(0, choice[pickCount]);
  client.socket.send(JSON.stringify({
    kind: 'command', commandId: randomUUID(), expectedSequence: sequence, expectedStep: step, type: action.type, payload,
  }));
  await waitForSequence(client, sequence + 1);
  return Boolean(client.head.runOutcome);
}

// The seats' clients in seat order, then the spectators'.
async function connectAll(port, encounterId, spectators, socketPort = port) {
  const { runId, invites, spectatorToken } = await post(port, '/combats', { encounterId });
  const tokens = [];
  for (const invite of Object.values(invites)) {
    tokens.push((await post(port, `/runs/${runId}/seats`, { invite, claimId: randomUUID() })).token);
  }
  // A new run would move to its first player's node, unless somebody watches it on its host.
  const watcher = socketPort === port ? undefined : await connect(port, runId, spectatorToken);
  const clients = [];
  for (const token of [...tokens, ...Array(spectators).fill(spectatorToken)]) {
    clients.push(await connect(socketPort, runId, token));
  }
  watcher?.socket.close();
  return clients;
}

function asMatch(clients, send) {
  const first = clients[0].head.sequence;
  return {
    send: (seq) => send(seq, first + seq),
    synced: (n) => clients.every((c) => c.head.sequence === first + n),
    close: () => clients.forEach((c) => c.socket.close()),
  };
}

// Tiltyard shuffles with its own seed, so a match's length varies around the peers' hundred commands.
// With a `relayPort` the sockets go to another node than the one that hosts the match.
export async function tiltyard(port, _seed, spectators, relayPort) {
  const clients = await connectAll(port, 'bench-duel', spectators, relayPort);
  return asMatch(clients, async (seq, sequence) => {
    const { seat, type } = scriptedCommand(seq);
    await waitForSequence(clients[seat], sequence);
    const commandType = type === 'play' ? 'PLAY_CARD' : 'END_TURN';
    return sendAction(clients[seat], clients[seat].actions.find((a) => a.type === commandType), 'min');
  });
}

// Any other encounter, played by seeded random legal actions.
export const tiltyardRandomPlay = (encounterId) => async (port, seed, spectators) => {
  const clients = await connectAll(port, encounterId, spectators);
  let random = seed + 1;
  return asMatch(clients, async (_seq, sequence) => {
    await Promise.all(clients.map((client) => waitForSequence(client, sequence)));
    const client = clients.find((c) => c.actions.length);
    random = (random * 48271) % 2147483647;
    return sendAction(client, client.actions[random % client.actions.length], 'max');
  });
};

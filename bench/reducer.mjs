// boardgame.io's reducer in process, with no network. Prints one JSON line: the median
// of three runs after a warm-up, in commands per CPU-second.
import { createRequire } from 'node:module';
import { scriptedCommand, findSeeds } from './duel.mjs';
import { median } from './measurements.mjs';

process.env.NODE_ENV = 'production';
const { CreateGameReducer, InitializeGame, ProcessGameConfig } = createRequire(import.meta.url)('boardgame.io/internal');
const game = ProcessGameConfig((await import('./servers/boardgameio-game.mjs')).game);

function measure(engine, playMatch) {
  const rates = [];
  for (let run = 0; run < 4; run++) {
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    let commands = 0;
    for (let match = 0; performance.now() - started < 2000; match++) commands += playMatch(match);
    const { user, system } = process.cpuUsage(cpu);
    if (run > 0) rates.push(Math.round((commands * 1e6) / (user + system)));
  }
  console.log(JSON.stringify({ engine, commands_per_cpu_s: median(rates), runs: rates }));
}

const reducer = CreateGameReducer({ game });
const duelSeeds = findSeeds(50);
measure('boardgame.io reducer, duel', (match) => {
  let state = InitializeGame({ game, numPlayers: 2, setupData: { seed: duelSeeds[match % 50] } });
  let seq = 0;
  for (; !state.ctx.gameover; seq++) {
    const { seat, type } = scriptedCommand(seq);
    state = reducer(state, { type: 'MAKE_MOVE', payload: { type, args: [0], playerID: String(seat) } });
    if (state.G.seq !== seq + 1) throw new Error('move refused');
  }
  return seq;
});

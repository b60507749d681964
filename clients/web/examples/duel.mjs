// Two bots fight a duel while a spectator prints it. Start `tiltyard serve`, then:
//   node --experimental-websocket clients/web/examples/duel.mjs [URL]
import { Api, play, randomBot } from "../tiltyard_web/tiltyard.mjs";

/** @type {import("../tiltyard_web/tiltyard.mjs").Bot} */
const eager = (_view, actions) => actions.find((action) => action.type === "PLAY_CARD") ?? actions[0];

/** @param {import("../tiltyard_web/tiltyard.mjs").Connection} spectator */
async function follow(spectator) {
  for await (const update of spectator.updates()) {
    for (const frame of update.kind === "resolution" ? update.frames : []) {
      if (frame.type === "resource.changed" && frame.reason === "damage") {
        console.log(`${frame.targetId}: ${frame.resourceId} ${frame.before} -> ${frame.after}`);
      }
    }
    if (update.outcome) return;
  }
}

const api = new Api(process.argv[2]);
const combat = await api.createCombat("duel", { seat: "p1" });
const opponent = await api.claim(combat.runId, combat.invites.p2);

const p1 = await api.connect(combat.runId, combat.token);
const p2 = await api.connect(combat.runId, opponent.token);
const spectator = await api.connect(combat.runId, combat.spectatorToken);

const [outcome] = await Promise.all([play(p1, eager), play(p2, randomBot()), follow(spectator)]);
console.log("winners:", outcome.winners);
for (const connection of [p1, p2, spectator]) connection.close();

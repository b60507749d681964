// tests/test_install.py compiles this against the packed package. A line that is marked must be an error.
import { Api, afterFrame, type Bot, Refusal } from "tiltyard";
import type { Frame, ServerMessage, View } from "tiltyard/protocol";
import { CardId } from "./ids.js";

const api = new Api();
const game = await api.connect("run", "token");
const [action] = game.legalActions;
const [frame] = (await game.send(action.type, action.payload)).frames;
declare const message: ServerMessage;

await game.send("END_TURN");
await game.send("A_PACKS_ACTION", { anything: 1 });
await game.send("PLAY_CARD", { cardInstanceId: "p1@1", aCardsParameter: 1 });
const after: View = afterFrame(game.view, frame);
const own: Frame = frame;
const read = [own.type === "boss.roused" && own.anything, message.kind === "presence" && message.seats];
const bot: Bot = (view, actions) => actions[view.flow?.round ?? 0];
const seated: string = (await api.createCombat("duel", { seats: { p1: { playerId: "a" } } })).tokens.p1;
// Like the class of the `ws` package, it has only a part of a browser's.
declare class NodeSocket {
  constructor(address: null);
  constructor(address: string | URL, options?: object);
  send(data: string | Uint8Array, done?: () => void): void;
  close(code?: number): void;
}
await api.connect("run", "token", { WebSocket: NodeSocket });

// @ts-expect-error
(await api.createCombat("duel")).token.length;
// @ts-expect-error
(await api.createCombat("duel", { seat: "p1" })).tokens.p1;
// @ts-expect-error
await api.createCombat("duel", { seat: "p1", sead: "1" });
// @ts-expect-error
await game.send("PLAY_CARD");
// @ts-expect-error
await game.send("PLAY_CARD", { cardId: "p1@1" });
// @ts-expect-error
await game.send("CLAIM_VICTORY", { seat: "p1" });
// @ts-expect-error
await api.createCombat("duel", { seet: "p1" });
// @ts-expect-error
(await api.summary("run")).seats?.p1.result === "wonn";
// @ts-expect-error
game.view.entities.p1.alivee;
// @ts-expect-error
game.clocks.p1.secondsLeft;
// @ts-expect-error
frame.type === "round.startedd";
// @ts-expect-error
frame.type === "round.started" && frame.actorId;
// @ts-expect-error
message.kind === "presence" && message.view;
// @ts-expect-error
new Refusal("stale", "").code === "stalee";
// @ts-expect-error
CardId.Strikee;
// @ts-expect-error
const card: CardId = "strikee";

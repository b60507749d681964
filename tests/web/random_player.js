// Runs before the table's own scripts. It plays by clicking at random, and notes the numbers that were on the page
// when each command left, and the frames that came back.

const RealWebSocket = WebSocket;
const record = { frames: [], commands: [] };
let shown;
let openRequests = 0;

window.WebSocket = class extends RealWebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => {
      const { frames = [], seatId = record.seatId } = JSON.parse(data);
      record.seatId = seatId;
      record.frames.push(...frames);
    });
  }

  send(text) {
    const { kind, type, payload } = JSON.parse(text);
    if (kind === "command") record.commands.push({ type, payload, shown, firstFrame: record.frames.length });
    super.send(text);
  }
};

const realFetch = fetch;
window.fetch = async (...request) => {
  openRequests++;
  try {
    const response = await realFetch(...request);
    await response.clone().text();
    return response;
  } finally {
    setTimeout(() => openRequests--, 5);
  }
};

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byKey = (elements, key, value) =>
  Object.fromEntries(elements.map((element) => [element.dataset[key], value(element)]));
const text = (element) => element.textContent;

const ofCard = (card) => byKey(all("[data-number]", card), "number", text);

/** The numbers in the tooltip of the move that this press commits. */
function readMove(pressed) {
  if (!record.frames.some(({ type }) => type === "commits.opened")) return {};
  const move = document.querySelector("[data-entity][aria-pressed=true]:not(.actor-button)") ?? pressed;
  move.dispatchEvent(new PointerEvent("pointerover", { bubbles: true }));
  return ofCard(document.querySelector("#tooltip"));
}

function readNumbers(pressed) {
  return {
    move: readMove(pressed),
    hand: byKey(all(".hand .card[data-entity]"), "entity", ofCard),
    stack: all(".stack .card").map(ofCard),
    intents: byKey(all("[data-intent]"), "intent", (badge) => ({
      isSkipped: badge.matches(".skipped"),
      damage: byKey(all("[data-targets]", badge), "targets", text),
    })),
    endTurn: byKey(all("[data-forecast]"), "forecast", (badge) => text(badge.querySelector("b"))),
    factors: byKey(all(".factor.previewed"), "pool", (factor) => text(factor.querySelector("b"))),
  };
}

function seeded(seed) {
  let state = seed * 7919 + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

async function settled() {
  const deadline = Date.now() + 30_000;
  while (openRequests || !document.querySelector("[data-legal], [data-outcome]")) {
    if (Date.now() > deadline) throw new Error(`nothing to press: ${document.body.innerText}`);
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
}

/** A move's numbers hold only if it comes first in its round, so this bot mostly commits nothing. */
const oftenPassing = (bot, random) => (view, actions) =>
  (view.flow?.committing && random() < 0.7 && actions.find(({ type }) => type === "END_TURN")) ||
  bot(view, actions);

window.playAtRandom = async ({ runId, invites, seed, commandCount }) => {
  const { Api, play, randomBot } = await import("/web/tiltyard.mjs");
  const api = new Api(location.origin);
  for (const invite of invites) {
    const { token } = await api.claim(runId, invite);
    const dice = seeded(seed);
    play(await api.connect(runId, token, { WebSocket: RealWebSocket }), oftenPassing(randomBot(dice), dice));
  }
  const random = seeded(seed);
  while (record.commands.length < commandCount) {
    await settled();
    if (document.querySelector("[data-outcome]")) break;
    // Cards come before buttons more often than not, or most turns would end unplayed.
    const [legal, cards] = [all("[data-legal]"), all("[data-legal]:not(.button, [aria-pressed])")];
    const choices = cards.length && random() < 0.6 ? cards : legal;
    const pressed = choices[Math.floor(random() * choices.length)];
    // Pointing at a target makes the card show its number for that target.
    const isTarget = pressed.matches(".actor-button");
    if (isTarget) await pressed.dispatchEvent(new PointerEvent("pointerenter"));
    shown = readNumbers(pressed);
    pressed.click();
    if (isTarget) pressed.dispatchEvent(new PointerEvent("pointerleave"));
  }
  await settled();
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "l" }));
  return { ...record, log: all(".log li").map(text) };
};

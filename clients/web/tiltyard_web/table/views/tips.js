// What tooltips say.

import { h } from "../dom.js";
import { narrate } from "../play/narration.js";
import { amount, capitalised } from "../words.js";

/** @import {Look} from "../catalogue.js" */
/** @import {Child} from "../dom.js" */
/** @import {Scene} from "../play/scene.js" */

const MOST_LINES = 6;
/** @type {Record<string, string>} */
const UNKNOWNS = {
  random: "The rest is left to chance.",
  hidden: "The rest depends on hidden cards.",
  choice: "A choice follows.",
};

/** @param {Look} look @param {Child[]} more */
export function about({ icon, name, description }, ...more) {
  return [h("h4", null, h("span.icon", null, icon), name), description && h("p", null, description), more];
}

/** @param {Scene} scene @param {string} id */
export function aboutEntity(scene, id) {
  const { board } = scene;
  const counters = Object.entries(board.entity(id)?.resources ?? {}).filter(
    ([name]) => !board.catalogue.spec("resource", name),
  );
  const reason =
    scene.advice &&
    board.entity(id)?.zone === board.zoneKey(board.home, board.cardZones.hand) &&
    !scene.legal.has(`entity:${id}`) &&
    isPlayedFromHand(scene) &&
    scene.advice.evaluation(id)?.reason;
  // A keyboard cannot point at a badge, so the bearer's tooltip explains its statuses too.
  const statuses = board.actors.includes(id) ? [] : board.statuses(id).map((status) => board.look(status));
  return about(
    board.look(id),
    [...board.marks(id), ...statuses].map(({ icon, name, description }) =>
      h("p", null, h("b", null, `${icon} ${name}. `), description),
    ),
    counters.map(([name, pool]) => h("p.hint", null, `${capitalised(name)}: ${amount(pool.current)}`)),
    reason && h("p.reason", null, `Cannot be played: ${reason}.`),
    scene.sitting.hovered === `entity:${id}` && scene.legal.has(`entity:${id}`) && outlook(scene),
  );
}

/** Whether this mode's cards are played one by one, and so have costs and reasons. @param {Scene} scene */
export function isPlayedFromHand({ board }) {
  return (
    board.mode.phases?.some((/** @type {{actions?: string[]}} */ phase) =>
      phase.actions?.includes("PLAY_CARD"),
    ) ?? true
  );
}

/** What the server says would happen, if nobody answers. @param {Scene} scene */
function outlook({ board, previews }) {
  const frames = previews.flatMap(({ frames: all, aim }) =>
    all.filter(({ type, targetId, actorId, reason }) => {
      const isEffect =
        ["resource.changed", "status.applied", "actor.defeated"].includes(type) && reason !== "cost";
      return isEffect && (!aim || aim.includes(targetId ?? actorId));
    }),
  );
  const lines = frames.flatMap((frame) => narrate(frame, board) || []).slice(0, MOST_LINES);
  const unknown = UNKNOWNS[previews[0]?.stoppedAt ?? ""];
  if (!lines.length && !unknown) return undefined;
  return h(
    "ul.outlook",
    null,
    lines.map(({ icon, text }) => h("li", null, h("span.icon", null, icon), text)),
    unknown && h("li.hint", null, unknown),
  );
}

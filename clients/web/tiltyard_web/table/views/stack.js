// The stack, or else whatever is being played.

import { h } from "../dom.js";
import { fitted, inSizes } from "../fit.js";
import { formatList } from "../format.js";
import { t } from "../words.js";
import { card, definitionCard } from "./card.js";
import { clock } from "./clock.js";
import { missedPlays } from "./missed-plays.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** The forms of an entry, which stack.css draws. Each says less than the one before. */
const STACK_STEPS = [
  ...inSizes("cards", 16, 14, 12.5, 11),
  ...["details", "list", "names", "icons"].map((form) => ({ form })),
];

/** @param {RenderContext} context */
export function stackArea(context) {
  const { board, playback } = context;
  const stack = board.ids("table/stack");
  const stacked = stack.map((id) => board.entity(id)?.pending.entityId);
  const inPlay = [...board.actors, "table"]
    .flatMap((id) => board.ids(`${id}/${board.cardZones.play}`))
    .filter((id) => !stacked.includes(id));
  const entries = [
    ...stack.map((id) => stackEntry(context, id)),
    ...inPlay.map((id) => h("div.stack-entry", { key: id }, card(context, id))),
  ];
  const { currentAction } = playback;
  return h(
    "div.stack-area",
    fitted(
      () => STACK_STEPS,
      `${entries.length} ${currentAction?.name} ${playback.missedPlays.items.length}`,
    ),
    h(
      "div",
      null,
      h(
        "div.stack",
        { role: "group", "aria-label": t("stack.label") },
        entries.length
          ? entries
          : currentAction &&
              h(
                "div.stack-entry.current-action",
                { key: currentAction.name },
                definitionCard(context, currentAction),
              ),
      ),
      !entries.length && !currentAction && missedPlays(context),
      priorityHolder(context),
    ),
  );
}

/** @param {RenderContext} context @param {string} id */
function stackEntry(context, id) {
  const { board } = context;
  const stack = board.ids("table/stack");
  const { actorId, entityId } = board.entity(id)?.pending ?? {};
  // The entry uses its card's id, so that the card's animation carries on. A copy on the stack uses its own.
  const elementId =
    board.entity(entityId)?.kind === "card" &&
    !stack.some((other) => other < id && board.entity(other)?.pending.entityId === entityId)
      ? entityId
      : id;
  const nextId = stack.at(board.mode.priority?.order === "FirstInFirstOut" ? 0 : -1);
  const isNext = stack.length > 1 && id === nextId;
  const caption = stackCaption(context, id);
  const face = card(context, id, { key: elementId, "data-entity": elementId });
  // The smallest forms have no room for the caption.
  const tooltip = () => [
    face.props.tooltip(),
    h("p.hint", null, caption),
    isNext && h("p.hint", null, t("stack.next")),
  ];
  return h(
    "div.stack-entry",
    { key: elementId, class: { next: isNext }, style: { "--side": board.sideColor(actorId) } },
    { ...face, props: { ...face.props, tooltip } },
    h("small.stack-caption", null, caption),
  );
}

/** Who played it, and at what. @param {RenderContext} context @param {string} id */
function stackCaption({ board }, id) {
  const { actorId, targetIds = [] } = board.entity(id)?.pending ?? {};
  // A name is kept on one line, or "Duelist 2" could read as "Duelist".
  const name = (/** @type {string} */ one) =>
    one === board.seatId ? t("actor.you") : board.appearance(one).name.replace(/ (\d+)$/, "\u00a0$1");
  const targets = targetIds.filter((/** @type {string} */ target) => board.entity(target)).map(name);
  return targets.length ? `${name(actorId)} →\u00a0${formatList(targets)}` : name(actorId);
}

/** @param {RenderContext} context */
function priorityHolder(context) {
  const { board } = context;
  const id = board.flow.window?.[0];
  return (
    id &&
    h(
      "p.priority-holder",
      { style: { "--side": board.sideColor(id) } },
      id === board.seatId
        ? t("stack.youMayAnswer")
        : t("stack.mayAnswer", { name: board.appearance(id).name }),
      clock(context, id),
    )
  );
}

// What a map node offers: rewards, wares and the choices of its story.

import { h } from "../dom.js";
import { fitted, inSizes } from "../fit.js";
import { battleAt } from "../play/battle-rules.js";
import { t } from "../words.js";
import { card } from "./card.js";
import { party } from "./party.js";
import { amountBadges } from "./pools.js";
import { battleNotes } from "./rules.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** If even the smallest cards do not fit, they scroll, and the choices stay in view below them. */
const OFFER_STEPS = [...inSizes("whole", 19, 17, 15, 13.5, 12, 11), ...inSizes("scrolling", 11)];

/** @param {RenderContext} context */
export function offersLayout(context) {
  const { board } = context;
  const { name, description, icon, spec } = board.nodeAppearance(board.run.path.at(-1));
  const ids = board.ids(`${board.viewpointId}/offers`);
  const ofKind = (/** @type {string} */ kind) => ids.filter((id) => board.entity(id)?.kind === kind);
  const lotOf = (/** @type {string} */ id) => board.entity(id)?.attributes.lot;
  const lots = [...new Set(ofKind("reward").map(lotOf))].map((lot) =>
    ofKind("reward").filter((id) => lotOf(id) === lot),
  );
  const offerGroup = (/** @type {string} */ title, /** @type {string[]} */ offerIds) =>
    offerIds.length > 0 &&
    h(
      "section.offer-group",
      { key: lotOf(offerIds[0]) },
      h("h3", null, title),
      h(
        "div.card-grid",
        { style: { "--columns": Math.ceil(offerIds.length / 2) } },
        offerIds.map((id) => offer(context, id)),
      ),
    );
  const isAfterBattle = spec.kind === "Encounter" || spec.kind === "Boss";
  const panel = h(
    "section.offers",
    { class: { prompted: context.selection } },
    h(
      "header",
      null,
      h("span.large-icon", null, icon),
      h(
        "div",
        null,
        h("h2", null, name),
        h("p", null, isAfterBattle ? t("offers.afterBattle") : description),
      ),
    ),
    h(
      "div.offer-groups",
      null,
      lots.map((lot) =>
        offerGroup(
          t("offers.take", { count: Math.min(lot.length, board.entity(lot[0])?.attributes.picks) }),
          lot,
        ),
      ),
      offerGroup(t("offers.forSale"), ofKind("ware")),
    ),
    h(
      "div.choices",
      null,
      ofKind("choice").map((id) => choiceButton(context, id)),
    ),
  );
  const area = h(
    "div.offers-area",
    fitted(() => OFFER_STEPS, board.run.path.length),
    panel,
  );
  return { stage: h("div.campaign", null, party(context), area) };
}

/** What does not go into the deck has a shape of its own. @param {RenderContext} context @param {string} id */
function offer(context, id) {
  const { relicId, support } = context.board.appearance(id).spec;
  if (!relicId && !support) return card(context, id);
  const face = card(context, id, { "data-offer": relicId ? "relic" : "support" });
  return {
    ...face,
    children: [...face.children, h("span.offer-kind", null, relicId ? t("offers.relic") : t("offers.ally"))],
  };
}

/** @param {RenderContext} context @param {string} id */
function choiceButton(context, id) {
  const { board } = context;
  const { name, description, icon, color, spec } = board.appearance(id);
  const battle = spec.outcome?.battle && battleAt(board, board.run.path.at(-1), spec.choiceId);
  const notes = battleNotes(board, battle, description).map((note) => h("span.note", null, note));
  return h(
    "button.choice",
    { ...context.inputProps(`entity:${id}`), key: id, style: { "--tint": color } },
    h("span.icon", null, icon),
    h("span.choice-text", null, h("b", null, name), description, notes),
    h("span.price", null, amountBadges(context, board.entity(id)?.attributes?.price ?? {})),
  );
}

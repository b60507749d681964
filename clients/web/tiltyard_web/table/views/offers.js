// What a map node offers: rewards, wares and the choices of its story.

import { h } from "../dom.js";
import { card } from "./card.js";
import { party } from "./party.js";
import { amountBadges } from "./pools.js";

/** @import {RenderContext} from "../play/render-context.js" */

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
        null,
        offerIds.map((id) => card(context, id)),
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
      h("div", null, h("h2", null, name), h("p", null, isAfterBattle ? "The field is yours." : description)),
    ),
    h(
      "div.offer-groups",
      null,
      lots.map((lot) =>
        offerGroup(`Take ${Math.min(lot.length, board.entity(lot[0])?.attributes.picks)}`, lot),
      ),
      offerGroup("For sale", ofKind("ware")),
    ),
    h(
      "div.choices",
      null,
      ofKind("choice").map((id) => choiceButton(context, id)),
    ),
  );
  return { stage: h("div.campaign", null, party(context), panel) };
}

/** @param {RenderContext} context @param {string} id */
function choiceButton(context, id) {
  const { name, description, icon, color } = context.board.appearance(id);
  return h(
    "button.choice",
    { ...context.inputProps(`entity:${id}`), key: id, style: { "--tint": color } },
    h("span.icon", null, icon),
    h("span.choice-text", null, h("b", null, name), description),
    h("span.price", null, amountBadges(context, context.board.entity(id)?.attributes?.price ?? {})),
  );
}

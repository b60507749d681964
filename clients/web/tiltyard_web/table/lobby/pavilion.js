// One pack in the lobby, with the ways to play each of its games.

import { h } from "../dom.js";
import { backdrop } from "../views/backdrop.js";
import { spoken } from "../words.js";
import { offersOf } from "./offers.js";
import { start } from "./starting.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {Lobby} from "./lobby.js" */
/** @import {Offer} from "./offers.js" */
/** @import {Company} from "./starting.js" */

/** @param {Lobby} lobby @param {Catalogue} catalogue */
export function pavilion(lobby, catalogue) {
  const { name, description, icon, color } = catalogue.cover;
  const [first, ...others] = offersOf(catalogue);
  return h(
    "article.pavilion",
    { key: catalogue.pack.packId, style: { "--tint": color } },
    h(
      "div.cover",
      null,
      backdrop(catalogue.presentation.backdrop),
      h("span.emblem", null, icon),
      h("h2", null, name),
    ),
    h("p.blurb", null, description),
    first &&
      h(
        "div.lead",
        null,
        first.options.length > 0 &&
          h(
            "div.options",
            null,
            first.options.map((option) => picker(lobby, catalogue, option)),
          ),
        ways(lobby, catalogue, first, true),
      ),
    others.length > 0 &&
      h(
        "ul.others",
        null,
        others.map((offer) =>
          h(
            "li",
            { tip: () => offer.look.description && h("p", null, offer.look.description) },
            h("span.icon", null, offer.look.icon),
            h("b", null, offer.look.name),
            ways(lobby, catalogue, offer, false),
          ),
        ),
      ),
  );
}

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {Json} option */
function picker(lobby, catalogue, { optionId, displayName, values, definitionOf }) {
  const key = `${catalogue.pack.packId}/${optionId}`;
  const lookOf = (/** @type {string} */ value) =>
    catalogue.look(definitionOf ? "actor" : catalogue.kindOf(value), value);
  const picked = lobby.picked.get(key) ?? values[0];
  const onchange = (/** @type {Event} */ event) => {
    lobby.picked.set(key, /** @type {HTMLSelectElement} */ (event.target).value);
    lobby.draw();
  };
  const choices = values.map((/** @type {string} */ value) =>
    h("option", { value, selected: value === picked }, lookOf(value).name),
  );
  const { description } = lookOf(picked);
  return h(
    "label",
    { tip: () => description && h("p", null, description) },
    displayName || spoken(optionId),
    h("select", { onchange }, choices),
  );
}

/** @param {Lobby} lobby @param {Catalogue} catalogue @param {Offer} offer @param {boolean} isLead */
function ways(lobby, catalogue, offer, isLead) {
  const options = () =>
    Object.fromEntries(
      offer.options.map(({ optionId, values }) => {
        const picked = lobby.picked.get(`${catalogue.pack.packId}/${optionId}`);
        return [optionId, values.includes(picked) ? picked : values[0]];
      }),
    );
  const begin = (/** @type {Company} */ company) => () =>
    lobby.do(() => start(lobby.api, offer, options(), company));
  /** @param {string} icon @param {string} label @param {string} note @param {() => void} onclick */
  const way = (icon, label, note, onclick) =>
    h(
      "button.button",
      {
        onclick,
        "aria-label": `${label}: ${offer.look.name}`,
        tip: () => [h("h4", null, label), h("p", null, note)],
      },
      isLead ? label : icon,
    );
  const isShared = offer.seats.length > 1;
  const play = offer.seats.length ? "Play" : "Watch";
  return h(
    "div.ways",
    null,
    h(
      "button.button.start",
      {
        [`data-${offer.kind}`]: offer.id,
        class: { primary: isLead },
        "aria-label": `${play} ${offer.look.name}`,
        onclick: begin("bots"),
      },
      isLead && isShared ? "Play the AI" : play,
    ),
    isShared && way("✉️", "Invite", "Get a link for each other seat.", begin("friends")),
    isShared &&
      !offer.isSandbox &&
      offer.kind === "encounter" && [
        way("⚡", "Quick match", "Play whoever else is waiting.", () => lobby.match(offer)),
        way("📯", "Open table", "List it in the lobby, where anyone can join or watch.", begin("anyone")),
      ],
  );
}

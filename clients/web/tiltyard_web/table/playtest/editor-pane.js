// The drawer's pane in which a sandbox's player adds cards, sets resources and saves a scenario.

import { simplify } from "../decks/name-index.js";
import { h } from "../dom.js";
import { tryOrNotify } from "../notices.js";
import { t, tFor } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Board} from "../play/board.js" */
/** @import {RenderContext} from "../play/render-context.js" */
/** @import {Editor} from "./editor.js" */
/** @typedef {keyof Editor["fields"]} Field */

const MAX_CARDS_LISTED = 40;
const ENGINE_ZONES = ["actors", "stack", "statuses", "relics", "abilities", "offers", "supports", "rules"];

/** @param {RenderContext} context */
export function editorPane(context) {
  const obstacle = obstacleToEditing(context);
  return h(
    "div.pane.editor",
    null,
    obstacle ? h("p.hint", null, obstacle) : [cardAdder(context), resourceSetter(context)],
    scenarioSaver(context),
  );
}

/** @param {RenderContext} context */
function obstacleToEditing({ board }) {
  if (board.run.outcome) return t("editor.isOver");
  if (board.run.awaitingLoadouts) return t("editor.notBegun");
  return board.view.choosers ? t("editor.openChoice") : "";
}

/** @param {RenderContext} context */
function cardAdder(context) {
  const { board, screen } = context;
  const holders = board.actors.filter((id) => board.entity(id)?.alive);
  const { hand, deck, discard, exhaust, library } = board.cardZones;
  const zones = [hand, deck, discard, exhaust, library, ...(board.mode.zones ?? []).map(zoneIdOf)];
  const zoneIds = [...new Set(zones)].filter((id) => id && !ENGINE_ZONES.includes(id));
  const holderId = chosen(context, "holderId", holders, board.viewpointId);
  const zoneId = chosen(context, "zoneId", zoneIds, board.inBattle ? hand : library);
  const cards = findCards(board, screen.editor.fields.search);
  const cardButton = (/** @type {(typeof cards)[number]} */ { cardId, upgrade }) => {
    const { name, icon, description } = board.catalogue.appearance("card", cardId, upgrade);
    const onclick = () => screen.editor.send("SANDBOX_ADD_CARD", { cardId, upgrade, holderId, zoneId });
    const title = upgrade ? `${name} (+${upgrade})` : name;
    const tooltip = () => [
      h("h4", null, title),
      h("p", null, description),
      h("p", null, h("code", null, cardId)),
    ];
    return h(
      "li",
      { key: `${cardId}+${upgrade}` },
      h(
        "button",
        { onclick, tooltip, "aria-label": t("button.add", { name: title }), "data-repeatable": true },
        h("span.icon", null, icon),
        title,
      ),
    );
  };
  return h(
    "section",
    null,
    h("h3", null, t("editor.addCard")),
    picker(context, t("editor.holder"), "holderId", holders, holderId, (id) => board.appearance(id).name),
    picker(context, t("editor.zone"), "zoneId", zoneIds, zoneId, (id) => board.zoneName(id)),
    textInput(context, "search", {
      type: "search",
      placeholder: t("editor.find"),
      "aria-label": t("editor.find"),
    }),
    h(
      "ul.found-cards",
      null,
      cards.slice(0, MAX_CARDS_LISTED).map(cardButton),
      cards.length > MAX_CARDS_LISTED &&
        h("li.hint", null, t("editor.more", { count: cards.length - MAX_CARDS_LISTED })),
      !cards.length && h("li.hint", null, t("editor.noMatch")),
    ),
  );
}

const zoneIdOf = (/** @type {Json} */ zone) => zone.zoneId;

/** Every level of each card whose name or id holds the text. @param {Board} board @param {string} search */
function findCards({ catalogue }, search) {
  const wanted = simplify(search);
  /** @type {Json[]} */
  const cards = catalogue.pack.cards ?? [];
  return cards
    .filter(({ cardId, displayName = "" }) =>
      [cardId, displayName].some((text) => simplify(text).includes(wanted)),
    )
    .flatMap(({ cardId, upgrades = [] }) =>
      Array.from({ length: upgrades.length + 1 }, (_, upgrade) => ({ cardId, upgrade })),
    );
}

/** @param {RenderContext} context */
function resourceSetter(context) {
  const { board } = context;
  const ids = [...new Set([...board.actors, ...Object.keys(board.view.entities)])].filter(
    (id) => board.entity(id)?.alive !== false && poolsOf(board, id).length,
  );
  if (!ids.length) return undefined;
  const entityId = chosen(context, "entityId", ids, board.viewpointId);
  const rows = poolsOf(board, entityId).map((resourceId) => {
    const { name } = board.catalogue.appearance("resource", resourceId);
    const input = (/** @type {"current" | "maximum"} */ field) =>
      h(
        "td",
        null,
        poolInput(context, entityId, resourceId, field, tFor("poolField", field, { name }) ?? name),
      );
    return h(
      "tr",
      { key: `${entityId}/${resourceId}` },
      h("th", null, name),
      input("current"),
      input("maximum"),
    );
  });
  return h(
    "section",
    null,
    h("h3", null, t("editor.setResource")),
    picker(context, t("editor.entity"), "entityId", ids, entityId, (id) => describeEntity(board, id)),
    h(
      "table",
      null,
      h("tr.hint", null, h("td"), h("th", null, t("editor.current")), h("th", null, t("editor.maximum"))),
      rows,
    ),
  );
}

/** A status shows its stacks and duration as resources too. @param {Board} board @param {string} id */
function poolsOf(board, id) {
  const { kind, resources = {} } = board.entity(id) ?? {};
  return Object.keys(resources).filter((name) => kind !== "status" || !["stacks", "duration"].includes(name));
}

/** @param {Board} board @param {string} id */
function describeEntity(board, id) {
  if (id === "table") return t("editor.table");
  const [{ name }, zone] = [board.appearance(id), board.entity(id)?.zone];
  const holder = zone.split("/")[0];
  if (board.actors.includes(id)) return name;
  return `${name} (${board.actors.includes(holder) ? `${board.appearance(holder).name}, ` : ""}${board.zoneName(zone)})`;
}

/**
 * @param {RenderContext} context @param {string} entityId @param {string} resourceId
 * @param {"current" | "maximum"} field @param {string} label
 */
function poolInput({ board, screen }, entityId, resourceId, field, label) {
  const poolIn = (/** @type {Json} */ view) => view.entities[entityId]?.resources[resourceId];
  const onchange = async (/** @type {Event} */ event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const [typed, value] = [input.value, input.valueAsNumber];
    const set = (/** @type {string} */ field) =>
      screen.editor.send("SANDBOX_SET_RESOURCE", { entityId, resourceId, field, value });
    if (Number.isFinite(value)) {
      if (field === "maximum" || value > poolIn(screen.connection.view)?.maximum) await set("Maximum");
      if (field === "current") await set("Current");
    }
    // A bound or a refusal may have left the value as it was, and a render would then keep what was typed.
    if (input.value === typed) input.value = poolIn(screen.connection.view)?.[field];
  };
  return h("input", {
    type: "number",
    step: "any",
    value: poolIn(board.view)[field],
    "aria-label": label,
    onchange,
  });
}

/** @param {RenderContext} context */
function scenarioSaver(context) {
  const { screen } = context;
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    tryOrNotify(() => screen.editor.saveScenario());
  };
  return h(
    "form",
    { onsubmit },
    h("h3", null, t("editor.saveScenario")),
    screen.isFromSave
      ? h("p.hint", null, t("editor.fromSave"))
      : h(
          "div.field",
          null,
          textInput(context, "scenarioId", {
            placeholder: t("editor.idHint"),
            "aria-label": t("editor.id"),
            maxlength: 80,
          }),
          h("button.button", { "aria-label": t("editor.saveScenario") }, t("button.save")),
        ),
  );
}

/** What was picked, if it is still there. @param {RenderContext} context @param {Field} field @param {string[]} ids @param {string} usual */
function chosen({ screen }, field, ids, usual) {
  return [screen.editor.fields[field], usual].find((id) => ids.includes(id)) ?? ids[0];
}

/**
 * @param {RenderContext} context @param {string} label @param {Field} field @param {string[]} ids
 * @param {string} picked @param {(id: string) => string} nameOf
 */
function picker(context, label, field, ids, picked, nameOf) {
  const options = ids.map((id) => h("option", { key: id, value: id, selected: id === picked }, nameOf(id)));
  return h("label.field", null, label, h("select", { onchange: fieldSetter(context, field) }, options));
}

/** @param {RenderContext} context @param {Field} field @param {Json} props */
function textInput(context, field, props) {
  return h("input", {
    ...props,
    value: context.screen.editor.fields[field],
    oninput: fieldSetter(context, field),
  });
}

/** @param {RenderContext} context @param {Field} field */
function fieldSetter({ screen }, field) {
  return (/** @type {Event} */ event) => {
    screen.editor.fields[field] = /** @type {HTMLInputElement} */ (event.target).value;
    screen.draw();
  };
}

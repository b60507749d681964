// The deck builder's views of a team: its members with their abilities and relics, and the units to add.

import { ask } from "../ask.js";
import { h } from "../dom.js";
import { printedStats } from "../play/stats.js";
import { statBadges } from "../views/stats.js";
import { keywordNotes, tooltipFor } from "../views/tooltips.js";
import { formatRange, leadIn, t } from "../words.js";
import { membersOf } from "./loadout.js";
import { stepper } from "./stepper.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue} from "../catalogue.js" */
/** @import {DeckBuilder} from "./builder.js" */
/** @import {Deck} from "./decks.js" */
/** @import {Member} from "./loadout.js" */
/** @typedef {{ids: string[], min: number, max: number}} Allowance */

/** @type {Allowance} */
const NONE_ALLOWED = { ids: [], min: 0, max: 0 };

/** Each member, with what it brings. @param {DeckBuilder} builder @param {Deck} deck */
export function teamPane(builder, { loadout }) {
  const team = membersOf(loadout);
  return h(
    "section.builder-pane.team-pane",
    null,
    h(
      "ul.members",
      null,
      team.map((_, index) => memberEditor(builder, team, index)),
    ),
    team.length < builder.allowed.team.max &&
      h("button.button", { onclick: () => builder.show({ tab: "units" }) }, t("team.unitsTab")),
  );
}

/** The units that the mode allows. @param {DeckBuilder} builder @param {Deck} deck */
export function unitsPane(builder, { loadout }) {
  const [{ catalogue }, team] = [builder.decks, membersOf(loadout)];
  const choices = builder.allowed.team.units.map(
    (/** @type {Json} */ { definitionId, copies, abilities }) => {
      const { name, icon, color } = catalogue.appearance("actor", definitionId);
      const count = team.filter((member) => member.definitionId === definitionId).length;
      const last = team.findLastIndex((member) => member.definitionId === definitionId);
      // A new member can play at once.
      const member = { definitionId, abilities: abilities?.ids.slice(0, abilities.max) ?? [], relics: [] };
      return h(
        "li.card-choice",
        { key: definitionId, class: { included: count, excess: count > copies }, style: { "--tint": color } },
        h("span.icon", { "aria-hidden": "true" }, icon),
        unitFacts(catalogue, definitionId),
        stepper(name, count, h("small", null, `/${copies}`), (change) =>
          change > 0 ? builder.edit({ team: [...team, member] }) : removeMember(builder, team, last),
        ),
      );
    },
  );
  return h("section.builder-pane.units-pane", null, h("ul.card-choices", null, choices));
}

/** The members in order, beside the deck's name. @param {DeckBuilder} builder @param {Deck} deck */
export function teamList(builder, { loadout }) {
  const [{ catalogue, modeId }, team] = [builder.decks, membersOf(loadout)];
  const { onField = team.length } = catalogue.spec("mode", modeId)?.loadout?.team ?? {};
  const items = team.map(({ definitionId }, index) => {
    const { name, icon } = catalogue.appearance("actor", definitionId);
    const earlier = () => builder.edit({ team: team.toSpliced(index - 1, 2, team[index], team[index - 1]) });
    return h(
      "li",
      { key: index },
      h("span.icon", { "aria-hidden": "true" }, icon),
      h(
        "span.name",
        null,
        name,
        " ",
        h("small", null, index < onField ? t("team.starts") : t("team.benched")),
      ),
      h(
        "button.button",
        { "aria-label": t("team.earlier", { name }), disabled: !index, onclick: earlier },
        "▲",
      ),
      h(
        "button.button",
        {
          "aria-label": t("builder.remove", { name }),
          onclick: () => removeMember(builder, team, index),
        },
        "✕",
      ),
    );
  });
  return items.length > 0 && h("ol.deck-items.team-list", { "aria-label": t("team.label") }, items);
}

/** @param {DeckBuilder} builder @param {Member[]} team @param {number} index */
async function removeMember(builder, team, index) {
  if (!team[index]) return;
  const { name } = builder.decks.catalogue.appearance("actor", team[index].definitionId);
  const title = t("games.removeQuestion", { title: name });
  if (await ask({ title, text: t("team.removeWarning"), answer: t("games.removeAnswer") }))
    builder.edit({ team: team.toSpliced(index, 1) });
}

/** @param {Catalogue} catalogue @param {string} definitionId */
function unitFacts(catalogue, definitionId) {
  const { name, spec, keywords = [] } = catalogue.appearance("actor", definitionId);
  const innate = (spec.abilities ?? []).map((/** @type {string} */ id) => {
    const ability = catalogue.appearance("ability", id);
    return h(
      "p",
      { tooltip: () => keywordNotes({ catalogue }, ability) },
      h("b", null, leadIn(ability.name)),
      h("small", null, ability.description),
    );
  });
  const tags = keywords.map((keyword) =>
    h(
      "span.mark",
      { style: { "--tint": keyword.color }, tooltip: () => tooltipFor(keyword) },
      h("span.icon", { "aria-hidden": "true" }, keyword.icon),
      keyword.name,
    ),
  );
  return h(
    "div.unit-facts",
    null,
    h("h3", null, name, tags),
    h(
      "div.stats",
      null,
      statBadges(printedStats(catalogue, spec), ({ appearance }) => tooltipFor(appearance)),
    ),
    innate,
  );
}

/** @param {DeckBuilder} builder @param {Member[]} team @param {number} index */
function memberEditor(builder, team, index) {
  const [{ catalogue }, member] = [builder.decks, team[index]];
  const { name, icon, color } = catalogue.appearance("actor", member.definitionId);
  const allowed = builder.allowed.team.units.find(
    (/** @type {Json} */ unit) => unit.definitionId === member.definitionId,
  );
  /** @param {"abilities" | "relics"} part @param {string} kind @param {string} label */
  const picker = (part, kind, label) => {
    const allowance = allowed?.[part] ?? NONE_ALLOWED;
    const onChange = (/** @type {string[]} */ ids) =>
      builder.edit({ team: team.with(index, { ...member, [part]: ids }) });
    const view = allowance.max === 1 && member[part].length <= 1 ? oneOf : severalOf;
    return (
      allowance.ids.length + member[part].length > 0 &&
      view(catalogue, { kind, label, allowance, chosen: member[part], onChange })
    );
  };
  return h(
    "li.member",
    { key: `${index} ${member.definitionId}`, "aria-label": name, style: { "--tint": color } },
    h(
      "header",
      null,
      h("span.icon", { "aria-hidden": "true" }, icon),
      unitFacts(catalogue, member.definitionId),
    ),
    picker("abilities", "ability", t("team.abilities")),
    picker("relics", "relic", t("team.relics")),
  );
}

/**
 * @typedef {object} Picker What is chosen stays in the list, even if it is no longer allowed.
 * @property {string} kind
 * @property {string} label
 * @property {Allowance} allowance
 * @property {string[]} chosen
 * @property {(ids: string[]) => void} onChange
 */

/** @param {Catalogue} catalogue @param {Picker} picker */
function severalOf(catalogue, { kind, label, allowance: { ids, min, max }, chosen, onChange }) {
  const boxes = [...new Set([...ids, ...chosen])].map((id) => {
    const appearance = catalogue.appearance(kind, id);
    const checked = chosen.includes(id);
    const onchange = () => onChange(checked ? chosen.filter((one) => one !== id) : [...chosen, id]);
    return h(
      "label",
      { key: id, class: { checked }, tooltip: () => keywordNotes({ catalogue }, appearance) },
      h("input", { type: "checkbox", checked, onchange }),
      h("span.icon", { "aria-hidden": "true" }, appearance.icon),
      h(
        "span",
        null,
        h("b", null, appearance.name),
        " ",
        h("span.kind", null, catalogue.typeLine(appearance.spec)),
        h("br"),
        h("small", null, appearance.description),
      ),
    );
  });
  const legend = t("team.chosen", { label, chosen: chosen.length, range: formatRange(min, max) });
  return h(
    "fieldset.relic-picker",
    { class: { excess: chosen.length > max } },
    h("legend", null, legend),
    boxes,
  );
}

/** @param {Catalogue} catalogue @param {Picker} picker */
function oneOf(catalogue, { kind, label, allowance: { ids }, chosen: [chosen = ""], onChange }) {
  const onchange = (/** @type {Event} */ event) =>
    onChange([/** @type {HTMLSelectElement} */ (event.target).value].filter(Boolean));
  const options = [...new Set(["", ...ids, chosen])].map((id) =>
    h(
      "option",
      { key: id, value: id, selected: id === chosen },
      id ? catalogue.appearance(kind, id).name : t("team.none"),
    ),
  );
  return h(
    "div",
    null,
    h("label.field", null, label, h("select", { onchange }, options)),
    chosen &&
      h(
        "p.hint",
        { tooltip: () => keywordNotes({ catalogue }, catalogue.appearance(kind, chosen)) },
        catalogue.appearance(kind, chosen).description,
      ),
  );
}

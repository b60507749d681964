// A view, read together with its pack.

import { hex, lookOf } from "../catalogue.js";
import { amount, spoken } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Catalogue, Look} from "../catalogue.js" */

const CARD_FLOW = {
  deck: "deck",
  hand: "hand",
  discard: "discard",
  exhaust: "exhaust",
  play: "play",
  library: "library",
};
/** @type {Record<string, string>} */
const PENDING_KINDS = { PLAY_CARD: "card", EXECUTE_ACTION: "ability" };

export class Board {
  /** @param {Catalogue} catalogue @param {Json} view @param {string} [seatId] */
  constructor(catalogue, view, seatId) {
    this.catalogue = catalogue;
    this.view = view;
    this.seatId = seatId;
    /** @type {Json} */
    this.run = view.run;
    /** @type {Json} */
    this.flow = view.flow ?? {};
    this.mode = catalogue.spec("mode", this.run.modeId) ?? {};
    /** @type {typeof CARD_FLOW} */
    this.cardZones = { ...CARD_FLOW, ...this.mode.cards };
    this.actors = this.ids("table/actors");
    /** The actor from whose side the table is seen. */
    this.home =
      seatId ?? this.actors.find((id) => this.entity(id)?.controller === "Player") ?? this.actors[0];
    this.isCampaign = Boolean(this.mode.mapId && !this.run.onlyEncounterId);
    this.inBattle = Boolean(view.flow && !this.flow.outcome);
  }

  /** @param {unknown} id @returns {Json | undefined} */
  entity(id) {
    return typeof id === "string" && Object.hasOwn(this.view.entities, id)
      ? this.view.entities[id]
      : undefined;
  }

  /** An actor's zone, or the shared one that it uses in its place. @param {string} holder @param {string} zoneId */
  zoneKey(holder, zoneId) {
    const own = `${holder}/${zoneId}`;
    return this.view.zones[own] || !this.view.zones[`table/${zoneId}`] ? own : `table/${zoneId}`;
  }

  /** @param {string} zoneKey @returns {string[]} */
  ids(zoneKey) {
    const zone = this.view.zones[zoneKey];
    return (zone?.ids ?? zone?.unorderedIds ?? []).filter((/** @type {string} */ id) => this.entity(id));
  }

  /** The statuses on an entity. An action on the stack has those of its card or ability. @param {string} id */
  statuses(id) {
    return this.ids(`${this.entity(id)?.pending?.entityId ?? id}/statuses`);
  }

  /** The entity behind one of an actor's abilities. @param {string} actorId @param {string} abilityId */
  ability(actorId, abilityId) {
    return this.ids(`${actorId}/abilities`).find((id) => this.entity(id)?.definitionId === abilityId);
  }

  /** The number on a status or a support: its stacks, or else how long it lasts. @param {string} id */
  counter(id) {
    const { resources = {}, attributes = {} } = this.entity(id) ?? {};
    const { stacks, duration } = resources;
    const showsStacks = stacks?.maximum > 1 && !(duration && stacks.current === 1);
    return [(showsStacks ? stacks : duration)?.current, attributes.battles].find((value) => value > 0);
  }

  /** @param {string} zoneKey @returns {number} */
  count(zoneKey) {
    return this.view.zones[zoneKey]?.count ?? 0;
  }

  /** @param {string} zoneKey @returns {string} */
  zoneName(zoneKey) {
    const id = zoneKey.slice(zoneKey.indexOf("/") + 1);
    return this.mode.zones?.find((/** @type {Json} */ zone) => zone.zoneId === id)?.displayName || spoken(id);
  }

  /** @param {string} id @returns {Look} */
  look(id) {
    const entity = this.entity(id);
    if (!entity) return lookOf({}, id);
    const kind = entity.pending ? (PENDING_KINDS[entity.pending.type] ?? "action") : entity.kind;
    const look = this.catalogue.look(kind, entity.definitionId, entity.upgrade);
    if (kind !== "actor") return look;
    const namesakes = this.actors.filter((other) => this.entity(other)?.definitionId === entity.definitionId);
    return namesakes.length > 1 ? { ...look, name: `${look.name} ${namesakes.indexOf(id) + 1}` } : look;
  }

  /** @param {string} nodeId */
  node(nodeId) {
    return this.catalogue.look("node", `${this.mode.mapId}/${nodeId}`);
  }

  /** What is being played: the campaign, or the one encounter. */
  get title() {
    const { onlyEncounterId: id, modeId } = this.run;
    return id && id !== modeId ? this.catalogue.look("encounter", id) : this.catalogue.look("mode", modeId);
  }

  /** The colour that tells an actor's side from the others. @param {string} actorId */
  sideColor(actorId) {
    const sides = [...new Set([this.home, ...this.actors].map((id) => this.entity(id)?.sideId))];
    return `var(--side-${sides.indexOf(this.entity(actorId)?.sideId) % 4})`;
  }

  /** The attributes of an entity that its pack wants shown. @param {string} id @returns {Look[]} */
  marks(id) {
    const attributes = this.entity(id)?.attributes ?? {};
    return Object.entries(this.catalogue.presentation.marks ?? {}).flatMap(([attribute, mark]) => {
      const value = attributes[attribute];
      const spec = mark.values ? mark.values[value] : mark;
      if (!value || !spec) return [];
      const description = spec.description ?? this.catalogue.spec("table", mark.table)?.rows[value] ?? "";
      const name = this.fill(spec.name ?? spoken(mark.values ? String(value) : attribute), { value });
      return {
        name,
        description: String(description),
        icon: String(spec.icon ?? "•"),
        color: hex(spec.color),
        spec,
      };
    });
  }

  /** A value as players read it: an id becomes its name. @param {unknown} value @returns {string} */
  say(value) {
    if (typeof value === "number") return amount(value);
    if (Array.isArray(value)) return value.map((item) => this.say(item)).join(", ");
    if (typeof value !== "string") return JSON.stringify(value) ?? "";
    if (this.entity(value)) return this.look(value).name;
    const kind = this.catalogue.kindOf(value);
    return kind ? this.catalogue.look(kind, value).name : value;
  }

  /** A pack's text, with each `{name}` replaced by that fact. @param {unknown} text @param {Json} facts */
  fill(text, facts) {
    const words = this.catalogue.presentation.words ?? {};
    return String(text).replace(
      /\{(\w+)\}/g,
      (_, name) => words[name]?.[facts[name]] ?? this.say(facts[name]),
    );
  }
}

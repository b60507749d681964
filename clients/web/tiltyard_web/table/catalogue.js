// One revision of a pack, as the table reads it: definitions and how they look.

import { spoken } from "./words.js";

/** @import {Api, Json} from "../tiltyard.mjs" */
/** @typedef {{name: string, description: string, icon: string, color: string | undefined, spec: Json}} Look */

/** By an entity's `kind`: the pack's list, and the field that holds an id. @type {Record<string, string[]>} */
const LISTS = {
  card: ["cards", "cardId"],
  ability: ["abilities", "abilityId"],
  action: ["actions", "actionId"],
  status: ["statuses", "statusId"],
  relic: ["relics", "relicId"],
  actor: ["entities", "entityId"],
  resource: ["resources", "resourceId"],
  reward: ["rewards", "rewardId"],
  ware: ["rewards", "rewardId"],
  support: ["rewards", "rewardId"],
  mode: ["modes", "modeId"],
  encounter: ["encounters", "encounterId"],
  map: ["maps", "mapId"],
  table: ["tables", "tableId"],
  trait: ["traits", "traitId"],
};

/** @type {Map<string, Catalogue>} */
const loaded = new Map();

/** @param {Api} api @param {string} revision */
export async function loadCatalogue(api, revision) {
  const catalogue =
    loaded.get(revision) ??
    new Catalogue(await api.request("GET", `/content/revisions/${encodeURIComponent(revision)}`), revision);
  loaded.set(revision, catalogue);
  return catalogue;
}

export class Catalogue {
  /** @type {Map<string, Json>} */
  #specs = new Map();

  /** @param {Json} pack @param {string} revision */
  constructor(pack, revision) {
    this.pack = pack;
    this.revision = revision;
    /** @type {Json} */
    this.presentation = pack.presentation ?? {};
    this.cover = lookOf(pack, pack.packId);
    for (const [kind, [list, field]] of Object.entries(LISTS)) {
      for (const spec of pack[list] ?? []) this.#specs.set(`${kind} ${spec[field]}`, spec);
    }
    for (const map of pack.maps ?? []) {
      for (const node of map.nodes) {
        const place = `${map.mapId}/${node.nodeId}`;
        this.#specs.set(`node ${place}`, node);
        for (const choice of node.choices ?? [])
          this.#specs.set(`choice ${place}/${choice.choiceId}`, choice);
      }
    }
    /** The resources that cards are usually paid with. @type {Set<string>} */
    this.currencies = new Set(
      pack.cards?.flatMap((/** @type {Json} */ card) => Object.keys(card.cost ?? {})),
    );
  }

  /** @param {string} kind @param {string} id */
  spec(kind, id) {
    return this.#specs.get(`${kind} ${id}`);
  }

  /** The first kind that has this id. @param {string} id @param {string[]} [kinds] */
  kindOf(id, kinds = Object.keys(LISTS)) {
    return kinds.find((kind) => this.spec(kind, id));
  }

  /** @param {string | undefined} kind @param {string} id @param {number} [upgrade] @returns {Look} */
  look(kind, id, upgrade = 0) {
    const spec = this.spec(kind ?? "", id) ?? {};
    // A reward looks like the card or relic that it gives, where it says nothing else.
    const gift = spec.rewardId && (this.spec("card", spec.cardId) ?? this.spec("relic", spec.relicId));
    const whole = Object.assign({}, gift, spec, ...(spec.upgrades ?? []).slice(0, upgrade));
    return lookOf(whole, id.slice(id.lastIndexOf("/") + 1));
  }

  /** What the pack calls those of a definition's tags that players should see. @param {Json} spec */
  typeLine(spec) {
    const traits = (spec.traits ?? []).map((/** @type {string} */ id) => this.spec("trait", id));
    const tags = [spec, ...traits].flatMap((holder) => holder?.tags ?? []);
    const named = Object.entries(this.presentation.tags ?? {}).filter(([tag]) => tags.includes(tag));
    return named.map(([, name]) => name).join(" · ");
  }
}

/** @param {Json} spec @param {string} id @returns {Look} */
export function lookOf(spec, id) {
  const name = String(spec.name || spec.displayName || spoken(id));
  const { icon = [...name][0], color } = spec.presentation ?? {};
  return { name, description: String(spec.description ?? ""), icon: String(icon), color: hex(color), spec };
}

/** A pack's colour goes into a style, so anything but a colour is dropped. @param {unknown} color */
export function hex(color) {
  return typeof color === "string" && /^#[0-9a-f]{3,8}$/i.test(color) ? color : undefined;
}

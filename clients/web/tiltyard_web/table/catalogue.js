// An index of one revision of a pack: its definitions, and the name, picture and colour of each.

import { describe } from "../tiltyard.mjs";
import { h } from "./dom.js";
import { formatNamedNumber, humanise } from "./format.js";
import { effectsOfType, Keywords } from "./keywords.js";
import { language } from "./language.js";

/** @import {Api, DescriptionPart, Json, LiveNumber} from "../tiltyard.mjs" */
/** @import {Child} from "./dom.js" */
/**
 * @typedef {object} Appearance
 * @property {string} name
 * @property {string} description With its numbers filled in.
 * @property {DescriptionPart[]} [parts] The description in pieces, if it names numbers.
 * @property {Child} icon Its image, or else its emoji.
 * @property {string} [emoji] For plain text.
 * @property {string} [imageUrl]
 * @property {string | undefined} color
 * @property {Appearance[]} [keywords] Its traits that have a name and a reminder text.
 * @property {Json} spec
 */
/** @typedef {{numbers?: Record<string, LiveNumber>, targetId?: string}} Live An entity's numbers, and its target. */

/**
 * By an entity's `kind`: the pack's list, and the field that holds an id.
 * @type {Record<string, string[]>}
 */
const PACK_LISTS = {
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

/** The kinds whose descriptions can name numbers, as in "Deal {damage} damage". */
const KINDS_WITH_NUMBERS = ["card", "ability", "status", "relic", "actor", "mode", "encounter"];
/** What the table shows of a trait, and the fields of a definition in which the server gives that. */
const SHOWN_TRAIT_FIELDS = ["displayName", "cost", "costOptions", "limit", "effects", "afterEffects"];
const MERGED_FIELDS = ["keywords", "cost", "costOptions", "limit", "effects", "tags"];

/** The image of these is a backdrop, so their icon stays an emoji. */
const KINDS_WITH_BACKDROP = ["mode", "encounter", "node"];
/** The server has put this in place of a path, unless the path names no image. */
const IMAGE_NAME = /^[0-9a-f]{64}\.\w+$/;

/** @type {Map<string, Catalogue>} */
const catalogueCache = new Map();

/** @param {Api} api @param {string} revision */
export async function loadCatalogue(api, revision) {
  const catalogue = catalogueCache.get(revision) ?? (await fetchCatalogue(api, revision));
  catalogueCache.set(revision, catalogue);
  return catalogue;
}

/**
 * A whole pack is as it is written. Only the definitions of one kind have their numbers, and their traits merged in.
 * @param {Api} api @param {string} revision
 */
async function fetchCatalogue(api, revision) {
  const lang = language.wanted.join();
  const read = (/** @type {string} */ path, query = {}) =>
    api.request("GET", `/content/${path}?${new URLSearchParams({ ...query, lang })}`);
  const pack = await read(`revisions/${encodeURIComponent(revision)}`);
  const shownTraits = new Set(
    (pack.traits ?? [])
      .filter((/** @type {Json} */ trait) => SHOWN_TRAIT_FIELDS.some((name) => name in trait))
      .map((/** @type {Json} */ trait) => trait.traitId),
  );
  const isIncomplete = (/** @type {Json} */ { description, traits }) =>
    description?.includes("{") || traits?.some((/** @type {string} */ id) => shownTraits.has(id));
  const complete = async (/** @type {string} */ kind) => {
    const [list, field] = PACK_LISTS[kind];
    /** @type {Map<string, Json>} */
    const written = new Map(pack[list]?.map((/** @type {Json} */ spec) => [spec[field], spec]));
    if (![...written.values()].flatMap(levelsOf).some(isIncomplete)) return;
    for (const definition of (await read(list, { revision })).items) {
      const spec = written.get(definition[field]) ?? {};
      const levels = levelsOf(spec);
      for (const [level, served] of levelsOf(definition).entries()) {
        const { description, descriptionTemplate, baseNumbers } = served;
        if (description != null)
          Object.assign(levels[level], { description, descriptionTemplate, baseNumbers });
        for (const name of spec.traits ? MERGED_FIELDS : [])
          if (served[name] != null) levels[level][name] = served[name];
      }
    }
  };
  await Promise.all(KINDS_WITH_NUMBERS.map(complete));
  return new Catalogue(pack);
}

/** A definition and its upgrades. @param {Json} spec @returns {Json[]} */
function levelsOf(spec) {
  return [spec, ...(spec.upgrades ?? [])];
}

export class Catalogue {
  /** @type {Map<string, Json>} */
  #specs = new Map();
  /** @type {Keywords | undefined} */
  #keywords;
  /** @type {Set<string> | undefined} */
  #upgradeQuestions;
  /** @type {Map<string, string>} */
  #translations;

  /** @param {Json} pack */
  constructor(pack) {
    this.pack = pack;
    /** @type {Json} */
    this.presentation = pack.presentation ?? {};
    this.packAppearance = withEmojiIcon(appearanceOf(pack, pack.packId));
    const entries = Object.entries(pack.locales?.[pack.language ?? "en"] ?? {});
    // A game does not say which definition it quotes, so a translation for all of them comes before one's own.
    this.#translations = new Map([
      ...entries.flatMap(([, own]) => (typeof own === "string" ? [] : Object.entries(own))),
      ...entries.filter(([, translation]) => typeof translation === "string"),
    ]);
    for (const [kind, [list, field]] of Object.entries(PACK_LISTS)) {
      for (const spec of pack[list] ?? []) this.#specs.set(`${kind} ${spec[field]}`, spec);
    }
    for (const map of pack.maps ?? []) {
      for (const node of map.nodes) {
        const nodePath = `${map.mapId}/${node.nodeId}`;
        this.#specs.set(`node ${nodePath}`, node);
        for (const choice of node.choices ?? [])
          this.#specs.set(`choice ${nodePath}/${choice.choiceId}`, choice);
      }
    }
    for (const mode of pack.modes ?? []) this.#indexMapBattles(mode);
    /** The resources that influence amounts, by the id of their binding. @type {Map<string, Json>} */
    this.bindings = new Map(
      (pack.pipelines ?? [])
        .flatMap((/** @type {Json} */ pipeline) => pipeline.resourceInfluenceBindings ?? [])
        .map((/** @type {Json} */ binding) => [binding.bindingId, binding]),
    );
    /** The resources that a target spends against an amount, such as Block. @type {Set<string>} */
    this.shields = new Set(
      [...this.bindings.values()]
        .filter(({ settlement, scope }) => settlement && scope !== "Source")
        .map(({ resourceId }) => resourceId),
    );
    this.summonsUnits = effectsOfType(pack, "SPAWN").some(({ commander }) => commander);
    /** The resources that cards are usually paid with. @type {Set<string>} */
    this.currencies = new Set(
      pack.cards?.flatMap((/** @type {Json} */ card) => Object.keys(card.cost ?? {})),
    );
  }

  /** A battle on a map has the id `mode:node` or `mode:node:choice`. @param {Json} mode */
  #indexMapBattles({ modeId, mapId }) {
    for (const node of this.spec("map", mapId)?.nodes ?? []) {
      /** @param {string} id @param {Json} battle */
      const add = (id, { encounterId }) => {
        const { displayName = humanise(node.nodeId), presentation } = node;
        this.#specs.set(
          `encounter ${id}`,
          this.spec("encounter", encounterId) ?? { displayName, presentation },
        );
      };
      add(`${modeId}:${node.nodeId}`, node);
      for (const { choiceId, outcome } of node.choices ?? [])
        if (outcome?.battle) add(`${modeId}:${node.nodeId}:${choiceId}`, outcome.battle);
    }
  }

  get keywords() {
    this.#keywords ??= new Keywords(this);
    return this.#keywords;
  }

  /** A text of the pack as a game quotes it, such as a rule's name, in the reader's language. @param {string} text */
  translate(text) {
    return this.#translations.get(text) ?? text;
  }

  /** Whether the choice with this text upgrades what is picked. @param {string} text */
  isUpgradeQuestion(text) {
    this.#upgradeQuestions ??= new Set(
      effectsOfType(this.pack, "CHOOSE")
        .filter(({ children }) => effectsOfType(children, "ALTER").some(({ upgrade }) => upgrade === 1))
        .map((choice) => choice.text ?? ""),
    );
    return this.#upgradeQuestions.has(text);
  }

  /** Whether running out of a resource can defeat its holder. @param {string} resourceId */
  isVital(resourceId) {
    const policies = this.spec("resource", resourceId)?.thresholdPolicies ?? [];
    return policies.some((/** @type {Json} */ policy) => policy.consequence === "DefeatOwner");
  }

  /** @param {string} kind @param {string} id */
  spec(kind, id) {
    return this.#specs.get(`${kind} ${id}`);
  }

  /** The first of `kinds` that has a definition with this id. @param {string} id @param {string[]} [kinds] */
  kindOf(id, kinds = Object.keys(PACK_LISTS)) {
    return kinds.find((kind) => this.spec(kind, id));
  }

  /**
   * @param {string | undefined} kind @param {string} id @param {number} [upgrade] @param {Live} [live]
   * @returns {Appearance}
   */
  appearance(kind, id, upgrade = 0, live = {}) {
    const spec = this.spec(kind ?? "", id) ?? {};
    // A reward inherits the appearance of the card or relic that it gives.
    const granted = spec.rewardId && (this.spec("card", spec.cardId) ?? this.spec("relic", spec.relicId));
    const merged = Object.assign({}, granted, spec, ...(spec.upgrades ?? []).slice(0, upgrade));
    if (granted?.description && spec.description && spec.description !== granted.description) {
      // A player chooses by what the card does, so the reward's own text comes after that.
      merged.description = `${granted.description} ${spec.description}`;
      merged.descriptionTemplate &&= `${granted.descriptionTemplate} ${spec.description}`;
    }
    const appearance = appearanceOf(merged, id.slice(id.lastIndexOf("/") + 1), live);
    return KINDS_WITH_BACKDROP.includes(kind ?? "") ? withEmojiIcon(appearance) : appearance;
  }

  /**
   * The text at the foot of a card: the names of its tags that `presentation.tags` lists, and the keywords
   * that its description leaves out.
   * @param {Json} spec
   */
  typeLine(spec) {
    const traits = (spec.traits ?? []).map((/** @type {string} */ id) => this.spec("trait", id));
    const tags = [spec, ...traits].flatMap((holder) => holder?.tags ?? []);
    const named = Object.entries(this.presentation.tags ?? {}).filter(([tag]) => tags.includes(tag));
    const text = String(spec.description ?? "").toLowerCase();
    const keywords = (spec.keywords ?? [])
      .map((/** @type {Json} */ { displayName }) => displayName)
      .filter((/** @type {string} */ name) => !text.includes(name.toLowerCase()));
    return [...new Set([...named.map(([, name]) => name), ...keywords])].join(" · ");
  }
}

/** @param {Json} spec @param {string} id @param {Live} [live] @returns {Appearance} */
export function appearanceOf(spec, id, { numbers, targetId } = {}) {
  const name = String(spec.name || spec.displayName || humanise(id));
  const { icon = [...name][0], color, image } = spec.presentation ?? {};
  const imageUrl = IMAGE_NAME.test(image) ? `api/v1/content/images/${image}` : undefined;
  const parts = spec.descriptionTemplate
    ? describe(spec, numbers, { targetId }).map((part) =>
        part.name ? { ...part, text: formatNamedNumber(part) } : part,
      )
    : undefined;
  return {
    name,
    description: parts?.map(({ text }) => text).join("") ?? String(spec.description ?? ""),
    parts,
    icon: imageUrl
      ? h("img.picture", { key: image, loading: "lazy", src: imageUrl, alt: "", draggable: "false" })
      : String(icon),
    emoji: String(icon),
    imageUrl,
    color: safeColor(color),
    keywords: spec.keywords?.map((/** @type {Json} */ one) =>
      appearanceOf({ ...one, presentation: { icon: "", ...one.presentation } }, "", { numbers, targetId }),
    ),
    spec,
  };
}

/** @param {Appearance} appearance @returns {Appearance} */
function withEmojiIcon(appearance) {
  return { ...appearance, icon: appearance.emoji };
}

/** A pack's colour is put into CSS, so anything but a hex colour is dropped. @param {unknown} color */
export function safeColor(color) {
  return typeof color === "string" && /^#[0-9a-f]{3,8}$/i.test(color) ? color : undefined;
}

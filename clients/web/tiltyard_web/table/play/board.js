// A view with its pack's catalogue. It answers the questions that drawing asks: names, zones, colours.

import { afterFrame } from "../../tiltyard.mjs";
import { appearanceOf, safeColor } from "../catalogue.js";
import { formatNumber, humanise } from "../format.js";
import { leadIn, t, tFor } from "../words.js";
import { ActorNumbers } from "./actor-numbers.js";
import { useLimits } from "./use-limits.js";

/** @import {Frame, Json, Numbers} from "../../tiltyard.mjs" */
/** @import {Catalogue, Appearance} from "../catalogue.js" */

const DEFAULT_CARD_ZONES = {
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
  /** The server's live numbers for this view. Without them, descriptions have their base numbers. @type {Numbers} */
  numbers = {};
  /** All the boards of one screen share it. */
  #actorNumbers = new ActorNumbers();

  /**
   * @param {Catalogue} catalogue @param {Json} view @param {string} [seatId]
   * @param {(seatId: string) => string} [playerName] Names are not in the view, and can come at any time.
   */
  constructor(catalogue, view, seatId, playerName = () => "") {
    this.playerName = playerName;
    this.catalogue = catalogue;
    this.view = view;
    this.seatId = seatId;
    /** @type {Json} */
    this.run = view.run;
    /** @type {Json} */
    this.flow = view.flow ?? {};
    this.mode = catalogue.spec("mode", this.run.modeId) ?? {};
    /** @type {typeof DEFAULT_CARD_ZONES} */
    this.cardZones = { ...DEFAULT_CARD_ZONES, ...this.mode.cards };
    this.actors = this.ids("table/actors");
    /** The actor whose hand is drawn at the bottom. A spectator gets the first player. */
    this.viewpointId =
      seatId ?? this.seats.find((id) => this.entity(id)?.controller === "Player") ?? this.actors[0];
    this.isCampaign = Boolean(this.mode.mapId && !this.run.onlyEncounterId);
    this.inBattle = Boolean(view.flow && !this.flow.outcome);
  }

  /** The same viewer's board at another point. @param {Json} view @param {Catalogue} [catalogue] */
  withView(view, catalogue = this.catalogue) {
    const board = new Board(catalogue, view, this.seatId, this.playerName);
    board.#actorNumbers = this.#actorNumbers;
    return board;
  }

  /** An intent's numbers become those of its ability too. @param {Numbers} [numbers] */
  withNumbers(numbers = {}) {
    const ofAbilities = Object.entries(numbers.intents ?? {}).flatMap(([actorId, forecast]) => {
      const abilityId = this.ability(actorId, this.entity(actorId)?.intent?.actionId);
      return abilityId && forecast.numbers ? [[abilityId, forecast.numbers]] : [];
    });
    const board = this.withView(this.view);
    board.numbers = { ...numbers, entities: { ...numbers.entities, ...Object.fromEntries(ofAbilities) } };
    return board;
  }

  /**
   * The board after a frame. New numbers come only after a command's last frame, so it keeps the old ones.
   * @param {Frame} frame @param {Catalogue} [catalogue]
   */
  after(frame, catalogue) {
    const board = this.withView(afterFrame(this.view, frame), catalogue);
    let { entities, intents, turnOrder } = this.numbers;
    if (frame.type === "turn.started") turnOrder = undefined;
    if (frame.type === "intent.published") intents = { ...intents, [frame.actorId]: undefined };
    // A played card gets a new id when it leaves the hand.
    if (frame.type === "entity.moved" && frame.count === 1 && frame.ids && entities?.[frame.previousIds?.[0]])
      entities = { ...entities, [frame.ids[0]]: entities[frame.previousIds[0]] };
    board.numbers = { entities, intents, turnOrder };
    return board;
  }

  /** Who still acts this round, in the real order. @returns {string[]} */
  get queue() {
    const [queue, order] = [this.flow.queue ?? [], this.numbers.turnOrder ?? []];
    const sorted = order.filter((id) => queue.includes(id));
    return queue.map((/** @type {string} */ id, /** @type {number} */ index) =>
      order.includes(id) && queue.indexOf(id) === index ? sorted.shift() : id,
    );
  }

  /** The actors that are meant for players, also while the AI stands in. */
  get seats() {
    return this.actors.filter(
      (id) => !this.isUnit(id) && (this.entity(id)?.controller === "Player" || this.entity(id)?.seat),
    );
  }

  /** @param {string} id */
  isUnit(id) {
    return this.commanderOf(id) !== id;
  }

  /** An actor that is no unit is its own commander. @param {string} id @returns {string} */
  commanderOf(id) {
    return this.entity(id)?.commanderId ?? id;
  }

  /** @param {string} id @returns {boolean} */
  takesTurns(id) {
    return this.entity(id)?.takesTurns ?? !this.isUnit(id);
  }

  /** Whether the actors are committing their actions, each in secret. */
  get isCommitting() {
    return this.flow.committing?.length > 0;
  }

  /** Whether this seat may save, replay and branch the game before its end. */
  get isOwnGame() {
    return Boolean((this.mode.solo || this.mode.sandbox) && this.seatId);
  }

  /** Whether saves, replays and branches need a key, because they would show the players' decks. */
  get hidesDecks() {
    return Boolean(this.mode.loadout) && !this.mode.openAfterEnd && !this.isOwnGame;
  }

  /** @param {string} actorId @param {string} otherId */
  areOpposed(actorId, otherId) {
    const sides = [actorId, otherId].map((id) => this.entity(id)?.sideId);
    const encounter = this.catalogue.spec("encounter", this.flow.encounterId);
    const stated = [...(this.mode.relations ?? []), ...(encounter?.relations ?? [])].findLast((relation) =>
      sides.every((side) => relation.sides.includes(side)),
    );
    return sides[0] !== sides[1] && (!stated || stated.relation === "Enemy");
  }

  /** @param {unknown} id @returns {Json | undefined} */
  entity(id) {
    return typeof id === "string" && Object.hasOwn(this.view.entities, id)
      ? this.view.entities[id]
      : undefined;
  }

  /**
   * An actor's own zone, or else the shared zone of that id.
   * @param {string} holder @param {string} zoneId
   */
  zoneKey(holder, zoneId) {
    const own = `${holder}/${zoneId}`;
    return this.view.zones[own] || !this.view.zones[`table/${zoneId}`] ? own : `table/${zoneId}`;
  }

  /** Whether a card is in the hand that is drawn at the bottom. @param {string} id */
  isInHand(id) {
    return this.entity(id)?.zone === this.zoneKey(this.viewpointId, this.cardZones.hand);
  }

  /** @param {string} zoneKey @returns {string[]} */
  ids(zoneKey) {
    const zone = this.view.zones[zoneKey];
    return (zone?.ids ?? zone?.unorderedIds ?? []).filter((/** @type {string} */ id) => this.entity(id));
  }

  /**
   * The statuses on an entity. An action on the stack has those of its card or ability.
   * @param {string} id
   */
  statuses(id) {
    return this.ids(`${this.entity(id)?.pending?.entityId ?? id}/statuses`);
  }

  /** The entity behind one of an actor's abilities. @param {string} actorId @param {string} abilityId */
  ability(actorId, abilityId) {
    return this.ids(`${actorId}/abilities`).find((id) => this.entity(id)?.definitionId === abilityId);
  }

  /**
   * The number on a chip: a status's stacks or duration, a support's battles, an attribute that the description
   * names, or the uses that are left of several.
   * @param {string} id @returns {number | undefined}
   */
  counter(id) {
    const { resources = {}, attributes = {} } = this.entity(id) ?? {};
    const { stacks, duration } = resources;
    const showsStacks = stacks?.maximum > 1 && !(duration && stacks.current === 1);
    const named = Object.keys(this.namedNumbers(id)).find((name) => Object.hasOwn(attributes, name));
    return [
      (showsStacks ? stacks : duration)?.current,
      attributes.battles,
      named && attributes[named],
      useLimits(this, id).find(({ times }) => times > 1)?.left,
    ].find((value) => value > 0);
  }

  /** Whether an entity has limits, and has used them all up for now. @param {string} id */
  isSpent(id) {
    const limits = useLimits(this, id);
    return limits.length > 0 && limits.every(({ left }) => left <= 0);
  }

  /**
   * The numbers that an entity's description names. One that cannot be known is its text, "X".
   * @param {string} id @returns {Record<string, number | string>}
   */
  namedNumbers(id) {
    const named = this.appearance(id).parts?.filter(({ name }) => name) ?? [];
    return Object.fromEntries(
      named.map(({ name, text, min, max }) => [name, min !== undefined && min === max ? min : text]),
    );
  }

  /** What a pack's text can name of an entity: its numbers, attributes and resources. @param {string} id */
  facts(id) {
    const { resources = {}, attributes } = this.entity(id) ?? {};
    const amounts = Object.entries(resources).map(([name, pool]) => [name, pool.current]);
    return { ...this.namedNumbers(id), ...attributes, ...Object.fromEntries(amounts) };
  }

  /** The actors that the game waits for. For a unit, that is its commander. @returns {string[]} */
  get awaitedActors() {
    const { choosers = {} } = this.view;
    const choosing = Object.keys(choosers).filter((id) => !choosers[id].answered);
    if (choosing.length) return choosing;
    if (!this.inBattle) return this.run.lingering ?? [];
    const { committing, window, activeId } = this.flow;
    /** @type {string[]} */
    const deciding = this.isCommitting ? committing : [window?.[0] ?? activeId];
    return [...new Set(deciding.map((id) => this.commanderOf(id)))];
  }

  /** @param {string} zoneKey @returns {number} */
  count(zoneKey) {
    return this.view.zones[zoneKey]?.count ?? 0;
  }

  /** @param {string} zoneKey @returns {string} */
  zoneName(zoneKey) {
    const id = zoneKey.slice(zoneKey.indexOf("/") + 1);
    return (
      this.mode.zones?.find((/** @type {Json} */ zone) => zone.zoneId === id)?.displayName ||
      tFor("zone", id) ||
      humanise(id)
    );
  }

  /** @param {string} id @param {string} [targetId] Whom it is aimed at. @returns {Appearance} */
  appearance(id, targetId) {
    const entity = this.entity(id);
    if (!entity) return appearanceOf({}, id);
    const kind = entity.pending ? (PENDING_KINDS[entity.pending.type] ?? "action") : entity.kind;
    const numbers = this.numbers.entities?.[id] ?? this.numbers.entities?.[entity.pending?.entityId];
    const appearance = this.catalogue.appearance(kind, entity.definitionId, entity.upgrade, {
      numbers,
      targetId,
    });
    if (kind !== "actor") return appearance;
    const player = this.playerName(id);
    if (this.mode.loadout?.hero && this.run.awaitingLoadouts && this.seats.includes(id))
      return this.#appearanceBeforeDeal(id);
    const lead = player && leadIn(appearance.name);
    const name = this.#isEnemyUnit(id)
      ? t("unit.enemy", { name: appearance.name })
      : player || appearance.name;
    const number = this.#numberOf(id);
    return {
      ...appearance,
      name: number ? `${name} ${number}` : name,
      description: lead + appearance.description,
      parts: appearance.parts && [{ text: lead }, ...appearance.parts],
    };
  }

  /** Until the deal each seat has the encounter's own hero, and only its player knows the real one. @param {string} id */
  #appearanceBeforeDeal(id) {
    const heroId =
      this.view.loadout?.actorId === id && (this.view.loadout.heroId ?? this.entity(id)?.definitionId);
    const seat = {
      name: t("actor.seat", { number: this.seats.indexOf(id) + 1 }),
      presentation: { icon: "👤" },
    };
    const appearance = heroId ? this.catalogue.appearance("actor", heroId) : appearanceOf(seat, id);
    return { ...appearance, name: this.playerName(id) || appearance.name };
  }

  /** @param {string} id */
  #isEnemyUnit(id) {
    return Boolean(this.seatId && this.isUnit(id) && this.areOpposed(this.seatId, id));
  }

  /** What tells an actor from others of its name, or 0. Units are told apart by their side first. @param {string} id */
  #numberOf(id) {
    const player = this.playerName(id);
    const groupOf = (/** @type {string} */ one) =>
      [this.run.encounters, this.entity(one)?.definitionId, this.#isEnemyUnit(one)].join();
    const group = groupOf(id);
    const alike = this.actors.filter((one) =>
      player ? this.playerName(one) === player : groupOf(one) === group,
    );
    // A seat's hero and its player's name can come late, so its number is not kept.
    if (this.seats.includes(id)) return alike.length > 1 ? alike.indexOf(id) + 1 : 0;
    return this.#actorNumbers.numberOf(group, alike, id);
  }

  /** An actor's name without its side or number, for where its place tells those. @param {string} id */
  printedName(id) {
    return this.catalogue.appearance("actor", this.entity(id)?.definitionId).name;
  }

  /** @param {string} nodeId */
  nodeAppearance(nodeId) {
    return this.catalogue.appearance("node", `${this.mode.mapId}/${nodeId}`);
  }

  /** What is being played: the campaign, or the one encounter. */
  get gameAppearance() {
    const { onlyEncounterId: id, modeId } = this.run;
    return id && id !== modeId
      ? this.catalogue.appearance("encounter", id)
      : this.catalogue.appearance("mode", modeId);
  }

  /** The colour that tells an actor's side from the others. @param {string} actorId */
  sideColor(actorId) {
    const sides = [...new Set([this.viewpointId, ...this.actors].map((id) => this.entity(id)?.sideId))];
    return `var(--side-${sides.indexOf(this.entity(actorId)?.sideId) % 8})`;
  }

  /**
   * The badges that `presentation.marks` gives to an entity's attributes and named numbers.
   * @param {string} id @returns {Appearance[]}
   */
  marks(id) {
    const { marks } = this.catalogue.presentation;
    if (!marks) return [];
    const facts = { ...this.namedNumbers(id), ...this.entity(id)?.attributes };
    return Object.entries(marks).flatMap(([attribute, mark]) => {
      const value = facts[attribute];
      const spec = mark.values ? mark.values[value] : value && mark;
      if (!spec) return [];
      const row = this.catalogue.spec("table", mark.table)?.rows[value] ?? "";
      const description = spec.description ?? this.catalogue.translate(row);
      const name = this.fillTemplate(spec.name ?? humanise(mark.values ? String(value) : attribute), {
        value,
      });
      return {
        name,
        description: this.fillTemplate(description, { ...this.namedNumbers(this.viewpointId), value }),
        icon: String(spec.icon ?? "•"),
        color: safeColor(spec.color),
        spec,
      };
    });
  }

  /** A value as text for players. An id becomes its name. @param {unknown} value @returns {string} */
  formatValue(value) {
    if (typeof value === "number") return formatNumber(value);
    if (Array.isArray(value)) return value.map((item) => this.formatValue(item)).join(", ");
    if (typeof value !== "string") return JSON.stringify(value) ?? "";
    if (this.entity(value)) return this.appearance(value).name;
    const kind = this.catalogue.kindOf(value);
    return kind ? this.catalogue.appearance(kind, value).name : value;
  }

  /** A pack's text, with each `{name}` replaced by that fact. @param {unknown} text @param {Json} facts */
  fillTemplate(text, facts) {
    const words = this.catalogue.presentation.words ?? {};
    return String(text).replace(
      /\{(\w+)\}/g,
      (_, name) => words[name]?.[facts[name]] ?? this.formatValue(facts[name]),
    );
  }
}

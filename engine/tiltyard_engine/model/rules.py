"""A pack once compiled. Nothing here changes while games are played."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntFlag, auto
from typing import Any, NamedTuple

from msgspec import Struct

from tiltyard_content import schema
from tiltyard_content.faults import Fault, JsonPath
from tiltyard_content.schema import campaigns, entities, loadouts, modes, plans, resources
from tiltyard_content.schema.base import Described
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.model.observer import Observer
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Attempt, Mutation, Pool, Scope
from tiltyard_engine.model.values import Number
from tiltyard_protocol.commands import (
    END_PHASE,
    END_TURN,
    EXECUTE_ACTION,
    PASS_PRIORITY,
    PLAY_CARD,
    TAKE_OFFER,
)
from tiltyard_protocol.patch import Json

# The first argument of these is the `Transaction`, which belongs to the layer above.
Formula = Callable[[Any, Scope], Any]
Step = Callable[[Any, Scope], bool | str | None]
"""One effect. It returns True, or a reason, to skip the rest of its block."""

# The field that names the entity, for the types whose actions belong to one.
ENTITY_FIELDS = {PLAY_CARD: "cardInstanceId", EXECUTE_ACTION: "actionId", TAKE_OFFER: "offerId"}

STATUSES = "statuses"
RELICS = "relics"
ABILITIES = "abilities"
OFFERS = "offers"
SUPPORTS = "supports"
ENCOUNTER_RULES = "rules"
# What `refer` calls a zone that content may put cards in. The engine alone fills the other zones.
OPEN_ZONE = "zone for cards"


@dataclass(slots=True, frozen=True)
class Trigger:
    spec: entities.Rule
    block: str


@dataclass(slots=True, frozen=True)
class ListenerPlaces:
    """Where the rules that listen to one event can be."""

    beyond_owner: bool = False
    inactive_zones: tuple[str, ...] = ()


@dataclass(slots=True, frozen=True)
class Influence:
    spec: resources.Influence
    value: Formula
    condition: Formula | None


class Reads(IntFlag):
    """What the formula of a stat reads, beside actors and entities that bear on stats."""

    POOLS = auto()
    FLOW = auto()
    # Any other entity. Some of those may be hidden.
    ENTITIES = auto()


@dataclass(slots=True, frozen=True)
class StatFormula:
    run: Formula
    # The bits of `Reads`, as a plain number, since a flag's operators are slow.
    reads: int
    # Its value, if it is only a number.
    constant: Number | None = None


@dataclass(slots=True, frozen=True)
class StatInfluence:
    spec: resources.Influence
    bucket: str
    value: StatFormula
    condition: StatFormula | None
    affects: StatFormula | None


@dataclass(slots=True, frozen=True)
class AttemptHandler:
    """One kind of thing that rules with `before` can interrupt. The first arguments are the `Transaction`."""

    finish: Callable[[Any, Attempt], None]
    # Fills in the event. It gives None if there is nothing left to do.
    prepare: Callable[[Any, Attempt], Attempt | None] | None = None
    on_cancel: Callable[[Any, Attempt], None] | None = None
    can_be_cancelled: bool = True
    # The name of the event that `prepare` fills in, and the variables that only this handler needs.
    event: str = ""
    variables: tuple[str, ...] = ()


@dataclass(slots=True, frozen=True)
class Constraint:
    spec: entities.Constraint
    condition: Formula | None
    targets: Formula | None


@dataclass(slots=True)
class Pipeline:
    id: str
    channel: str
    buckets: tuple[resources.Bucket, ...]
    bindings: list[resources.ResourceBinding] = field(default_factory=list)
    # The scopes of the influences that any definition has on this channel.
    scopes: set[str] = field(default_factory=set)
    # Whether a settlement spends a whole amount, where the bucket used a fraction of what it offered.
    spends_whole_amounts: bool = False
    # Whether an influence on it depends on the calculation's target.
    reads_target: bool = False
    has_bounds: bool = field(init=False)
    additive_buckets: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.has_bounds = any(b.minimum is not None or b.maximum is not None for b in self.buckets)
        self.additive_buckets = {b.bucket_id for b in self.buckets if b.operation in ("Add", "Subtract")}


class Price(Struct, frozen=True, gc=False):
    option: str
    amounts: dict[str, Number]
    settlements: list[tuple[Key, Mutation]]


@dataclass(slots=True, frozen=True)
class Cost:
    id: str
    parts: tuple[tuple[str, Formula], ...]
    condition: Formula | None
    # The price, where the parts are numbers and the pack has nothing that could change it.
    fixed: Price | None = None
    # The resources that it does not name, and that influences can add to it all the same.
    # Each has the tag that such an influence must require, or "" if any will do.
    unnamed: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True, frozen=True)
class Parameter:
    """`bounds` is None for exactly one value. `is_target` is for the `targetIds` of a card or ability."""

    field: str
    options: Formula
    bounds: tuple[Formula, Formula] | None
    is_target: bool = False
    # Whether a target may be a defeated actor.
    admits_fallen: bool = False
    # Parameters with one text here have the same options for a side, or for a source if they read it.
    shared_as: str = ""
    reads_source: bool = True


@dataclass(slots=True)
class Action:
    """The compiled form of a card's play, an ability's use, an offer, or a pack's own command."""

    key: str
    id: str
    type: str
    tags: frozenset[str]
    parameters: tuple[Parameter, ...]
    costs: tuple[Cost, ...]
    condition: Formula | None
    block: str
    limit: entities.Limit | None = None
    destination: str | None = None
    is_face_down: bool = False
    # False if its last parameter is a single one that neither its condition nor any price depends on.
    prices_each_option: bool = True
    payload_fields: frozenset[str] = field(init=False)
    # Whether checking one move runs every formula that listing them all does.
    is_simple: bool = field(init=False)
    # Its price, if it is simple and has one price for all its moves. The compiler later changes
    # `prices_each_option` only in packs where no price is fixed.
    plain_price: Price | None = field(init=False)

    def __post_init__(self) -> None:
        fields = ["actorId", "costOptionId", ENTITY_FIELDS.get(self.type, "actorId")]
        self.payload_fields = frozenset(fields + [parameter.field for parameter in self.parameters])
        self.is_simple = len(self.parameters) < 2 and not self.condition and all(c.fixed for c in self.costs)
        has_one_price = len(self.costs) == 1 and not (self.parameters and self.prices_each_option)
        self.plain_price = self.costs[0].fixed if self.is_simple and has_one_price else None


@dataclass(slots=True, frozen=True)
class GambitRow:
    spec: entities.GambitRow
    condition: Formula | None
    target: Formula | None
    chance: Formula | None


@dataclass(slots=True)
class EffectAmount:
    """The amount of one effect, so that a description can show it."""

    # The effect's place, which is also the id of its mutations.
    label: str
    # What a description may call it, and the formula as it is written.
    names: tuple[str, ...]
    source: object
    formula: Formula
    pipeline: Pipeline | None = None
    tags: frozenset[str] = frozenset()
    # Where a formula gives the resource, `tags` lacks that one's tag.
    resource: Formula | None = None
    # The effect's selector, and whether chance decides whom it reaches.
    targets: Formula | None = None
    is_left_to_chance: bool = False


@dataclass(slots=True, frozen=True)
class NamedNumber:
    """A number of a description. With neither `formula` nor `amount`, it is always `base`."""

    # What it is before any influence, if the definition alone tells.
    base: Number | None
    formula: Formula | None = None
    amount: EffectAmount | None = None


@dataclass(slots=True, frozen=True)
class Keyword:
    """A trait that players read. Each placeholder of its texts names one of its holder's `numbers`."""

    trait: entities.Trait
    name: str
    reminder: str


@dataclass(slots=True)
class Definition:
    """What entities of one kind, id and upgrade level share. Its key is "card:strike+1"."""

    key: str
    kind: str
    id: str
    # With its traits merged in.
    spec: entities.Passive | entities.Action | campaigns.Reward | campaigns.NodeChoice
    upgrade: int = 0
    highest_upgrade: int = 0
    traits: tuple[entities.Trait, ...] = ()
    tags: frozenset[str] = frozenset()
    attributes: Json = field(default_factory=dict)
    values: dict[str, Number] = field(default_factory=dict)
    pool_values: dict[str, tuple[resources.PoolValues, ...]] = field(default_factory=dict)
    pools: dict[str, Pool] = field(default_factory=dict)
    triggers: dict[str, list[Trigger]] = field(default_factory=dict)
    influences: dict[str, list[Influence]] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)
    stats: dict[str, StatFormula] = field(default_factory=dict)
    stat_influences: dict[str, list[StatInfluence]] = field(default_factory=dict)
    # Whether it has stats, changes some, or suppresses what may. If so, what its formulas for them read.
    bears_on_stats: bool = False
    stat_reads: int = 0
    gambit: tuple[GambitRow, ...] = ()
    # Its `numbers` and its traits'; its effects' amounts, if its description may name any; what that names.
    number_formulas: dict[str, Formula] = field(default_factory=dict)
    # The results of those that read nothing of a game.
    constant_numbers: dict[str, Number] = field(default_factory=dict)
    amounts: list[EffectAmount] = field(default_factory=list)
    numbers: dict[str, NamedNumber] = field(default_factory=dict)
    # The amounts of each of its traits' effects.
    trait_amounts: dict[str, list[EffectAmount]] = field(default_factory=dict)
    keywords: tuple[Keyword, ...] = ()
    # What its attributes add to each of its entities in a view.
    shown_bytes: int = 0

    @property
    def display_name(self) -> str:
        return (self.spec.display_name if isinstance(self.spec, Described) else "") or self.id

    @property
    def description(self) -> str:
        """As it is written, with any placeholders."""
        return self.spec.description if isinstance(self.spec, entities.Passive) else ""

    # `spec` with its type, for a caller that knows the definition's kind.
    @property
    def actor(self) -> entities.Entity:
        assert isinstance(self.spec, entities.Entity)
        return self.spec

    @property
    def status(self) -> entities.Status:
        assert isinstance(self.spec, entities.Status)
        return self.spec

    @property
    def playable(self) -> entities.Playable:
        assert isinstance(self.spec, entities.Playable)
        return self.spec

    @property
    def reward(self) -> campaigns.Reward:
        assert isinstance(self.spec, campaigns.Reward)
        return self.spec

    @property
    def choice(self) -> campaigns.NodeChoice:
        assert isinstance(self.spec, campaigns.NodeChoice)
        return self.spec

    @property
    def support(self) -> plans.Support:
        assert self.reward.support is not None
        return self.reward.support


def before_key(event: str) -> str:
    """No event's name can hold a colon."""
    return f"before:{event}"


def definition_key(kind: str, definition_id: str, upgrade: int = 0) -> str:
    return f"{kind}:{definition_id}+{upgrade}" if upgrade else f"{kind}:{definition_id}"


PASSING_COMMANDS = (END_TURN, END_PHASE, PASS_PRIORITY)


class AllowedCommands(NamedTuple):
    # The types that name a card, an ability or an action of the pack, and the others.
    moves: tuple[str, ...]
    passes: tuple[str, ...]


@dataclass(slots=True, frozen=True)
class Phase:
    spec: modes.Phase
    block: str | None
    # The last one always holds.
    transitions: tuple[tuple[Formula | None, str], ...]
    # What it allows, without and with a priority window open.
    commands: tuple[AllowedCommands, AllowedCommands]


@dataclass(slots=True, frozen=True)
class Encounter:
    """`spec` has its battle plan written out as participants and rules."""

    spec: modes.Encounter
    definition: Definition
    relations: dict[tuple[str, str], str]
    # Every actor that the encounter counts on having a seat for.
    reserved: frozenset[str]
    has_random_enemy: bool


def custom_battle_id(mode_id: str) -> str:
    """The id of the encounter whose participants come with START_ENCOUNTER."""
    return f"{mode_id}:custom"


@dataclass(slots=True, frozen=True)
class MapNode:
    spec: campaigns.Node
    block: str
    # The encounter of the node itself under "", and those of its choices under their ids.
    battles: dict[str, str]


@dataclass(slots=True, frozen=True)
class PickRules:
    """The ids that a loadout may hold in one of its lists, and how many."""

    options: Formula
    minimum: Formula
    maximum: Formula
    copies: Formula | None


@dataclass(slots=True, frozen=True)
class TeamRules:
    spec: loadouts.TeamRules
    units: PickRules
    abilities: PickRules | None
    relics: PickRules | None


@dataclass(slots=True, frozen=True)
class LoadoutRules:
    spec: loadouts.LoadoutRules
    deck: PickRules | None
    max_upgrade: Formula | None
    heroes: Formula | None
    relics: PickRules | None
    team: TeamRules | None
    # Each condition, with the message for a loadout that breaks it.
    conditions: tuple[tuple[Formula, str], ...]


@dataclass(slots=True)
class Mode:
    spec: modes.Mode
    zones: dict[str, modes.Zone]
    active_zones: tuple[str, ...]
    capacities: dict[str, Formula]
    phases: dict[str, Phase]
    opening_hand: Formula
    draw_per_turn: Formula | None
    budget: Formula | None
    turn_score: Formula | None
    bot_score: Formula | None
    relations: dict[tuple[str, str], str]
    loadout: LoadoutRules | None
    report: list[tuple[str, Formula]]
    start: tuple[str, ...] = ()
    nodes: dict[str, MapNode] = field(default_factory=dict)
    is_simultaneous: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_simultaneous = self.spec.turn_order.kind == "Simultaneous"

    @property
    def commit_phase(self) -> modes.Phase:
        """With simultaneous turns, the phase whose actions can be committed."""
        return next(phase for phase in self.spec.phases if phase.actions)


@dataclass
class PackReads:
    """What a pack's formulas read, for warnings. A path is a definition's, such as ("cards", 3)."""

    # Each name of `values.name`.
    own_values: dict[JsonPath, set[str]] = field(default_factory=dict)
    # The formulas that give ids, each with the kind of its id.
    id_formulas: dict[JsonPath, set[tuple[str, str]]] = field(default_factory=dict)
    # The names that anything refers to, such as that of `target.values.name`, each after its kind.
    references: set[tuple[str, str]] = field(default_factory=set)


@dataclass(slots=True)
class Rules:
    pack: schema.Pack
    # The compiler's `FormulaLibrary`, kept so that a scenario's formulas can be compiled later.
    formulas: object
    resources: dict[str, resources.Resource] = field(default_factory=dict)
    regenerations: dict[str, list[tuple[str, Formula]]] = field(default_factory=dict)
    pipelines: dict[str, Pipeline] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    # All actions by key: a definition's, or "action:" and the id.
    actions: dict[str, Action] = field(default_factory=dict)
    gambits: dict[str, tuple[GambitRow, ...]] = field(default_factory=dict)
    modes: dict[str, Mode] = field(default_factory=dict)
    encounters: dict[str, Encounter] = field(default_factory=dict)
    # The encounters, and also those that only a map or a START_ENCOUNTER describes.
    battles: dict[str, Encounter] = field(default_factory=dict)
    reward_pools: dict[str, campaigns.RewardPool] = field(default_factory=dict)
    presets: dict[str, loadouts.Preset] = field(default_factory=dict)
    blocks: dict[str, tuple[Step, ...]] = field(default_factory=dict)
    attempt_handlers: dict[str, AttemptHandler] = field(default_factory=dict)
    # By event. Those of rules with `before` have `before_key`.
    listeners: dict[str, ListenerPlaces] = field(default_factory=dict)
    # The pipeline of each stat. A stat comes after those that it reads.
    stats: dict[str, Pipeline] = field(default_factory=dict)
    # The words of the formula language that the pack uses, and its verbs.
    words: set[str] = field(default_factory=set)
    # The events that the pack raises itself.
    own_events: set[str] = field(default_factory=set)
    # Every name that content may refer to, by what it names.
    names: dict[str, set[str]] = field(default_factory=dict)
    # The formulas whose types cannot be right. They fault in play, so such a pack is not published.
    type_faults: list[Fault] = field(default_factory=list)
    # The statuses that some effect is sure to put on a card, a relic or an ability.
    card_statuses: set[str] = field(default_factory=set)
    reads: PackReads = field(default_factory=PackReads)
    # For each trait, those of its own values that its rules and the like read.
    own_values_read: dict[str, set[str]] = field(default_factory=dict)
    # By id: units of the seats' teams, as a scenario has changed them.
    staged_units: dict[str, Participant] = field(default_factory=dict)
    observer: Observer | None = None
    has_constraints: bool = False
    has_target_constraints: bool = False
    has_intents: bool = False
    has_suppression: bool = False
    has_round_ticks: bool = False
    # Whether a unit can be hidden, change its commander, or leave the state in the middle of a battle.
    has_units: bool = False

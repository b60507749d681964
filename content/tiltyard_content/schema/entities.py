"""Actors, cards, abilities, statuses and relics, and the rules and actions that they carry."""

from typing import Any, Literal

from msgspec import field

from tiltyard_content.schema.base import Attribute, Count, Described, Formula, Id, Number, Positive, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.resources import CostOption, Influence, PoolValues


class Limit(Spec, frozen=True):
    """How often something can be used."""

    times: Positive = 1
    """The number of uses."""

    per: Literal["Turn", "Round", "Encounter", "Run"] = "Turn"
    """The count starts again with each `Turn`, `Round`, `Encounter` or `Run`."""


class Rule(Spec, frozen=True):
    """Runs effects when an event happens, or just before."""

    effects: tuple[Effect, ...]
    """The list of effects that it runs. `source` and `target` are the holder's actor. In a mode or an
    encounter they are `event.actor`, or else `table`."""

    on: Id | tuple[Id, ...] = ()
    """An event, or a list of events."""
    before: Id | tuple[Id, ...] = ()
    """In place of `on`: the rule runs before the thing happens, and may `CANCEL` or `AMEND` it."""
    rule_id: Id | None = None
    """An id for its `rule.triggered` frame."""

    name: str = ""
    """A name for its `rule.triggered` frame."""

    of: Literal["Owner", "Self", "Allies", "Enemies", "Anyone"] = "Owner"
    """Whom the event must concern: the holder's `Owner`, `Allies` (with the owner), `Enemies` or `Anyone`.
    With `Self`, `event.entity` must be the holder, in any zone."""

    condition: Formula = True
    """Formula, tested just before the rule would run."""

    priority: int = 0
    """Higher runs first."""

    limit: Limit | None = None
    """How often it can fire."""

    zones: tuple[Id, ...] = ()
    """For a card: the zones where the rule works. By default the active ones."""

    blocks_victory: bool = False
    """For an encounter: the rule fires once, and until then no player wins by defeating enemies."""


class Constraint(Spec, frozen=True):
    """Forbids the holder's actor every action that matches."""

    action_types: tuple[Id, ...] = ()
    """`PLAY_CARD`, `EXECUTE_ACTION` or ids of the pack's actions. By default all."""

    tags: tuple[Id, ...] = ()
    """The action must have one of these tags, if any are listed."""

    condition: Formula = True
    """Formula. It reads the card or ability as `card`. Targets are not chosen yet."""

    reason: str = ""
    """What the player is told. By default the holder's name."""

    targets: Formula | None = None
    """Selector: the constraint forbids only picking these as targets of a card or an ability."""


class GambitRow(Spec, frozen=True):
    """One thing that the built-in AI tries."""

    action: Id | None = None
    """The id of a card, ability or action; or `END_TURN`, `END_PHASE` or `PASS_PRIORITY`. By default any."""

    tag: Id | None = None
    """A tag that the action must have."""

    condition: Formula = True
    """Formula: whether the row applies."""

    target: Formula | None = None
    """Selector. The action takes the first legal targets among these, or by default among all."""

    chance: Formula | None = None
    """Formula from 0 to 1: the chance that the row applies."""


class Passive(Described, kw_only=True, frozen=True):
    """The fields that entities and traits share."""

    resources: dict[Id, PoolValues] = {}
    """The resources that it has, such as `{ health: { current: 20, max: 20 }, energy: {} }`."""

    attributes: dict[Id, Attribute] = {}
    """Numbers, booleans, texts or lists that `ALTER` can change. Whoever sees the entity sees them."""

    values: dict[Id, Number] = {}
    """Constant numbers, read as `values.name`. A card's upgrades can change them."""

    stats: dict[Id, Formula] = {}
    """Formulas by name, read as `x.stats.name`. Influences change them, and they are always current."""
    numbers: dict[Id, Formula] = {}
    """Formulas by name, for a description that shows a number which no effect or value gives."""

    rules: tuple[Rule, ...] = ()
    """Effects that events trigger."""

    influences: tuple[Influence, ...] = ()
    """Its changes to calculations."""

    constraints: tuple[Constraint, ...] = ()
    """The actions that it forbids."""


class Holder(Passive, kw_only=True, frozen=True):
    """The definition of an entity."""

    traits: tuple[Id, ...] = ()
    """Ids of traits whose fields it takes."""


class Targeting(Spec, frozen=True):
    """The targets that the player picks."""

    options: Formula = field(name="from")
    """Selector of the options. The card itself, and cards that the player cannot see, are left out."""

    min: Formula = 1
    """Formula: the fewest targets."""

    max: Formula = 1
    """Formula: the most targets."""


class Parameter(Spec, frozen=True):
    """One field of the payload of an action, a card or an ability."""

    payload_field: Id = field(name="field")
    """Its name in the payload and in formulas."""

    options: Formula = field(name="from")
    """Selector of its options."""

    min: Formula = 1
    """Formula: the fewest picks of a list."""

    max: Formula | None = None
    """Formula: the most picks. It makes the parameter a list, which only the effects can read. Later
    parameters, `targeting`, costs and `condition` can read a single option."""


class Playable(Holder, kw_only=True, frozen=True):
    """The fields that cards and abilities share."""

    cost: dict[Id, Formula] = {}
    """Formulas by resource, such as `{ energy: 2 }`. Its `costOptionId` is the sorted resource ids joined by
    `+`, or `free`."""

    cost_options: tuple[CostOption, ...] = ()
    """Other ways to pay. Without `cost`, they are the only ways."""
    parameters: tuple[Parameter, ...] = ()
    """What the player picks before the targets, such as an X cost, a mode or a place in the line."""

    targeting: Targeting | None = None
    """The targets that the player picks."""

    condition: Formula = True
    """Formula: whether it can be played. With exactly one target, this and the costs can read `target`."""

    effects: tuple[Effect, ...] = ()
    """The list of effects that it runs."""

    limit: Limit | None = None
    """How often each copy can be played."""


class Trait(Passive, frozen=True):
    """Fields that several definitions share, by listing it in `traits`. With a name and a description, it is
    a keyword."""

    trait_id: Id
    """The trait's id."""

    gambit: tuple[GambitRow, ...] = ()
    """For an actor: rows that come after its own."""

    abilities: tuple[Id, ...] = ()
    """For an actor: ids of abilities beside its own."""

    statuses: dict[Id, Positive] = {}
    """For an actor: stacks by status, at the start of each battle."""

    effects: tuple[Effect, ...] = ()
    """For a card or an ability: effects that run before its own."""

    after_effects: tuple[Effect, ...] = ()
    """Effects that run after its own."""

    condition: Formula = True
    """Formula that must hold, beside its own."""

    cost: dict[Id, Formula] = {}
    """Formulas for the resources that its own cost does not name."""

    cost_options: tuple[CostOption, ...] = ()
    """More ways to pay."""

    parameters: tuple[Parameter, ...] = ()
    """What the player picks before its own parameters."""

    targeting: Targeting | None = None
    """Its targeting, unless it has its own."""

    limit: Limit | None = None
    """Its limit, unless it has its own."""

    destination: Id | None = None
    """For a card: its destination, unless it has its own."""

    face_down: bool = False
    """For a card: it is played face down."""


class Upgrade(Spec, frozen=True):
    """One level of a card. A field that is given replaces that of the level below."""

    display_name: str | None = None
    """The new name."""

    description: str | None = None
    """The new text."""

    values: dict[Id, Number] = {}
    """Merged with the level below."""

    cost: dict[Id, Formula] | None = None
    """The new cost."""

    tags: tuple[Id, ...] | None = None
    """The new tags."""

    targeting: Targeting | None = None
    """The new targeting."""

    effects: tuple[Effect, ...] | None = None
    """The new effects."""

    destination: Id | None = None
    """The new destination."""


class Card(Playable, frozen=True):
    """A card, which is played from the hand with `PLAY_CARD`."""

    card_id: Id
    """The card's id."""

    destination: Id | None = None
    """Where it goes after play, unless its effects moved it. By default the discard zone."""

    face_down: bool = False
    """Only those who see its destination learn what was played, and at what. It goes straight there, and
    never waits on the stack."""
    upgrades: tuple[Upgrade, ...] = ()
    """A list of its stronger versions, one for each level."""


class Ability(Playable, frozen=True):
    """An actor's skill, used with `EXECUTE_ACTION`. Without `effects` it is passive."""

    ability_id: Id
    """The ability's id."""


class Status(Holder, frozen=True):
    """A condition with stacks, such as poison."""

    status_id: Id
    """The status's id."""

    max_stacks: Positive = 999
    """The most stacks."""

    duration: Positive | None = None
    """How many ticks it lasts. By default there is no limit."""

    decay: Count = 0
    """Stacks lost at each tick."""

    tick: Literal["START_TURN", "END_TURN", "END_ROUND"] = "END_TURN"
    """When it counts down: at its owner's `START_TURN` or `END_TURN`, or at `END_ROUND`."""

    reapply: Literal["Stack", "Refresh", "Extend", "Replace", "Ignore", "Independent"] = "Stack"
    """When applied again, `Stack` adds the stacks and keeps the longer duration. `Refresh` keeps the greater
    of each. `Extend` keeps the greater stacks and adds the durations. `Replace` takes the new values,
    `Ignore` keeps the old, and `Independent` adds a separate copy."""

    dispellable: bool = True
    """Whether `DISPEL` removes it."""
    suppresses: bool = False
    """It puts the rules, influences and constraints of its bearer's own definition out of force."""


class Relic(Holder, frozen=True):
    """An item that a hero keeps through a run."""

    relic_id: Id
    """The relic's id."""


class Copies(Spec, frozen=True):
    """Cards in a list, when a plain card id is not enough."""

    card_id: Id
    """The card."""

    count: Count = 1
    """How many copies."""

    upgrade: Count = 0
    """Their level."""

    attributes: dict[Id, Attribute] = {}
    """Overrides their attributes."""

    resources: dict[Id, PoolValues] = {}
    """Overrides their pools."""


Cards = tuple[Id | Copies, ...]


class Gambit(Spec, frozen=True):
    """A script for the built-in AI that several actors can share."""

    policy_id: Id
    """The id that a `controllerBinding` names."""

    rows: tuple[GambitRow, ...]
    """The rows, in order."""


class Entity(Holder, frozen=True):
    """The definition of an actor."""

    entity_id: Id
    """The definition's id."""

    deck: Cards = ()
    """Its cards, shuffled at the start."""

    abilities: tuple[Id, ...] = ()
    """Ids of abilities."""

    relics: tuple[Id, ...] = ()
    """Ids of relics."""

    statuses: dict[Id, Positive] = {}
    """Stacks by status, at the start of each battle."""

    gambit: tuple[GambitRow, ...] = ()
    """How the built-in AI plays it."""

    publishes_intent: bool = False
    """The AI shows its next action one turn ahead."""


class Action(Described, frozen=True):
    """A command that the pack defines. Any actor can send it in a phase that lists it."""

    action_id: Id
    """The command's `type`."""

    parameters: tuple[Parameter, ...] = ()
    """The fields of its payload."""

    cost: dict[Id, Formula] = {}
    """What it costs: formulas by resource."""

    cost_options: tuple[CostOption, ...] = ()
    """Other ways to pay."""

    condition: Formula = True
    """Formula: whether it is legal."""

    effects: tuple[Effect, ...] = ()
    """The list of effects that it runs."""


class Macro(Spec, frozen=True):
    """A list of effects that `CALL` runs."""

    macro_id: Id
    """The macro's id."""

    effects: tuple[Effect, ...]
    """The list of effects that it runs."""

    parameters: tuple[Id, ...] = ()
    """The names of its arguments."""

    description: str = ""
    """A note for designers."""


class NamedFormula(Spec, frozen=True):
    """A function that formulas can call."""

    formula_id: Id
    """The function's name."""

    formula: Formula
    """Its result."""

    parameters: tuple[Id, ...] = ()
    """The names of its arguments."""

    description: str = ""
    """A note for designers."""


class Table(Spec, frozen=True):
    """Constant data for formulas."""

    table_id: Id
    """Formulas read it as `tables.<tableId>`."""

    rows: dict[str, Any] | list[Any]
    """Any object or list."""

    description: str = ""
    """A note for designers."""

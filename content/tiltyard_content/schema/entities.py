"""Actors, cards, abilities, statuses and relics, and the rules and actions that they carry."""

from typing import Any, Literal

from msgspec import field

from tiltyard_content.schema.base import Attribute, Count, Described, Formula, Id, Number, Positive, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.resources import CostOption, Influence, PoolValues


class Limit(Spec, frozen=True):
    times: Positive = 1
    per: Literal["Turn", "Round", "Encounter", "Run"] = "Turn"


class Rule(Spec, frozen=True):
    """When event `on` concerns `of` and `condition` holds, runs `effects`. Higher priority runs first."""

    on: Id | tuple[Id, ...]
    effects: tuple[Effect, ...]
    rule_id: Id | None = None
    name: str = ""
    of: Literal["Owner", "Self", "Allies", "Enemies", "Anyone"] = "Owner"
    condition: Formula = True
    priority: int = 0
    limit: Limit | None = None
    # Where the holder must be. By default any active zone.
    zones: tuple[Id, ...] = ()
    # For an encounter's rule: no player wins until it has fired.
    blocks_victory: bool = False


class Constraint(Spec, frozen=True):
    """Forbids the holder's actor the actions of these types that have any of these tags. An empty
    list matches all. `condition` reads the card or ability as `card`."""

    action_types: tuple[Id, ...] = ()
    tags: tuple[Id, ...] = ()
    condition: Formula = True
    reason: str = ""


class GambitRow(Spec, frozen=True):
    """Takes a legal action that is `action` (a card, ability or action id) or has `tag`, aimed at the
    first of `target` that it can reach."""

    action: Id | None = None
    tag: Id | None = None
    condition: Formula = True
    target: Formula | None = None
    chance: Formula | None = None


class Passive(Described, kw_only=True, frozen=True):
    resources: dict[Id, PoolValues] = {}
    attributes: dict[Id, Attribute] = {}
    # Constants that the definition's formulas read as `values.name`.
    values: dict[Id, Number] = {}
    rules: tuple[Rule, ...] = ()
    influences: tuple[Influence, ...] = ()
    constraints: tuple[Constraint, ...] = ()


class Trait(Passive, frozen=True):
    """A part that definitions share by listing it in `traits`."""

    trait_id: Id
    # For an actor: rows that come after its own.
    gambit: tuple[GambitRow, ...] = ()


class Holder(Passive, kw_only=True, frozen=True):
    traits: tuple[Id, ...] = ()


class Targeting(Spec, frozen=True):
    """The player picks `min` to `max` of `from`."""

    options: Formula = field(name="from")
    min: Formula = 1
    max: Formula = 1


class Playable(Holder, kw_only=True, frozen=True):
    # The usual way to pay. Its `costOptionId` is its resource ids, sorted and joined by "+".
    cost: dict[Id, Formula] = {}
    cost_options: tuple[CostOption, ...] = ()
    targeting: Targeting | None = None
    condition: Formula = True
    effects: tuple[Effect, ...] = ()
    limit: Limit | None = None


class Upgrade(Spec, frozen=True):
    """One level of a card. `values` merge with the level below; other fields that are given replace."""

    display_name: str | None = None
    description: str | None = None
    values: dict[Id, Number] = {}
    cost: dict[Id, Formula] | None = None
    tags: tuple[Id, ...] | None = None
    targeting: Targeting | None = None
    effects: tuple[Effect, ...] | None = None
    destination: Id | None = None


class Card(Playable, frozen=True):
    card_id: Id
    # The zone that it goes to once played. By default the discard zone.
    destination: Id | None = None
    upgrades: tuple[Upgrade, ...] = ()


class Ability(Playable, frozen=True):
    """An actor's skill. With `effects` it is used by EXECUTE_ACTION; without, it is only passive."""

    ability_id: Id


class Status(Holder, frozen=True):
    """At each `tick` of its owner it loses one of `duration` and `decay` stacks, and ends with either."""

    status_id: Id
    max_stacks: Positive = 999
    duration: Positive | None = None
    decay: Count = 0
    tick: Literal["START_TURN", "END_TURN"] = "END_TURN"
    reapply: Literal["Stack", "Refresh", "Extend", "Replace", "Ignore", "Independent"] = "Stack"
    dispellable: bool = True


class Relic(Holder, frozen=True):
    relic_id: Id


class Copies(Spec, frozen=True):
    """Cards in a list, when a bare card id does not say enough."""

    card_id: Id
    count: Count = 1
    upgrade: Count = 0
    attributes: dict[Id, Attribute] = {}
    resources: dict[Id, PoolValues] = {}


Cards = tuple[Id | Copies, ...]


class Gambit(Spec, frozen=True):
    """Rows that a controller binding names by `policyId`. The id "gambit" means the actor's own."""

    policy_id: Id
    rows: tuple[GambitRow, ...]


class Entity(Holder, frozen=True):
    """An actor."""

    entity_id: Id
    deck: Cards = ()
    abilities: tuple[Id, ...] = ()
    relics: tuple[Id, ...] = ()
    statuses: dict[Id, Positive] = {}
    gambit: tuple[GambitRow, ...] = ()
    # Settles on its next action a turn ahead, and shows it.
    publishes_intent: bool = False


class Parameter(Spec, frozen=True):
    """A field of an action's payload: one of `from`, or with `max` a list of `min` to `max` of them.
    Later parameters, costs and the condition can read the single ones."""

    payload_field: Id = field(name="field")
    options: Formula = field(name="from")
    min: Formula = 1
    max: Formula | None = None


class Action(Described, frozen=True):
    """A pack's own command. Its id is the command's `type`, and phases list it by that."""

    action_id: Id
    parameters: tuple[Parameter, ...] = ()
    cost: dict[Id, Formula] = {}
    cost_options: tuple[CostOption, ...] = ()
    condition: Formula = True
    effects: tuple[Effect, ...] = ()


class Macro(Spec, frozen=True):
    """Effects that CALL runs, with the caller's `self`, `source` and `target`."""

    macro_id: Id
    effects: tuple[Effect, ...]
    parameters: tuple[Id, ...] = ()
    description: str = ""


class NamedFormula(Spec, frozen=True):
    """A function for formulas. It reads its parameters and the caller's `source`, and cannot recurse."""

    formula_id: Id
    formula: Formula
    parameters: tuple[Id, ...] = ()
    description: str = ""


class Table(Spec, frozen=True):
    """Constant data, which formulas read as `tables.id`."""

    table_id: Id
    rows: dict[str, Any] | list[Any]
    description: str = ""

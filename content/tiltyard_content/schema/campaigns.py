"""The map of a run, and what its nodes offer."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Described, Formula, Id, Positive, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.plans import BattlePlan, Support


class Reward(Spec, frozen=True):
    """Something that a hero wins or buys."""

    reward_id: Id
    """The reward's id."""

    name: str = ""
    """The name that players see."""

    description: str = ""
    """Text for players."""

    card_id: Id | None = None
    """A card for the hero's library."""

    relic_id: Id | None = None
    """A relic. A hero never gets one that it already has."""

    support: Support | None = None
    """A unit that joins later battles."""

    effects: tuple[Effect, ...] = ()
    """Effects that run when it is taken."""

    price: dict[Id, Formula] = {}
    """Formulas by resource, such as `{ gold: 40 }`. Only a shop charges it."""

    condition: Formula = True
    """Formula: whether it can be offered and taken."""

    weight: Positive = 1
    """Its relative chance to be offered."""

    tags: tuple[Id, ...] = ()
    """Labels for influences on the `cost` channel, such as a discount on relics."""

    presentation: dict[str, Any] = {}
    """Hints for clients."""


class RewardPool(Spec, frozen=True):
    """A list of rewards to draw offers from."""

    pool_id: Id
    """The pool's id."""

    rewards: tuple[Id, ...]
    """Ids of rewards."""

    offers: Positive = 3
    """How many different rewards each hero is offered."""

    picks: Positive = 1
    """How many a hero may take, except in a shop."""


class Battle(Spec, frozen=True):
    """Whom the party fights. With neither field, it is one random enemy."""

    encounter_id: Id | None = None
    """An encounter, as in a node."""

    battle_plan: BattlePlan | None = None
    """A battle plan, as in a node."""


class ChoiceOutcome(Spec, frozen=True):
    """What a choice leads to."""

    effects: tuple[Effect, ...] = ()
    """Effects, which run first."""

    battle: Battle | None = None
    """Then a battle, in a `Story` only."""

    reward_pools: tuple[Id, ...] = ()
    """Then a draw from each of these pools."""


class NodeChoice(Described, frozen=True):
    """An answer to a story, a way to prepare, or a shop's service."""

    choice_id: Id
    """The choice's id."""

    cost: dict[Id, Formula] = {}
    """What it costs: formulas by resource."""

    condition: Formula = True
    """Formula: whether it is available."""

    outcome: ChoiceOutcome = ChoiceOutcome()
    """What it leads to."""


class Node(Described, frozen=True):
    """One stop on a map."""

    node_id: Id
    """The node's id."""

    kind: Literal["Encounter", "Boss", "Story", "Reward", "Shop", "Preparation"]
    """What the party finds there: `Encounter`, `Boss`, `Story`, `Reward`, `Shop` or `Preparation`."""

    next: tuple[Id, ...] = ()
    """The nodes that can follow. Finishing a node with none wins the run."""

    effects: tuple[Effect, ...] = ()
    """Effects that run for each hero on arrival."""

    encounter_id: Id | None = None
    """The encounter to fight, from any mode that uses this map."""

    battle_plan: BattlePlan | None = None
    """The plan to fight. It replaces the encounter's own plan."""

    choices: tuple[NodeChoice, ...] = ()
    """The choices to offer."""

    reward_pools: tuple[Id, ...] = ()
    """The pools to offer rewards from."""


class Map(Described, frozen=True):
    """The nodes of a campaign."""

    map_id: Id
    """The map's id."""

    start: Annotated[tuple[Id, ...], Meta(min_length=1)]
    """The nodes where the party can start."""

    nodes: tuple[Node, ...]
    """The nodes. Each must be reachable, and there must be no loop."""

    boss_battle_plan: BattlePlan | None = None
    """The plan for each `Boss` that names no battle."""

"""The map of a run, and what its nodes offer."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Described, Formula, Id, Positive, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.plans import BattlePlan, Support


class Reward(Spec, frozen=True):
    """Something to win or, for `price`, to buy. It is offered only while `condition` holds."""

    reward_id: Id
    name: str = ""
    description: str = ""
    card_id: Id | None = None
    relic_id: Id | None = None
    support: Support | None = None
    effects: tuple[Effect, ...] = ()
    price: dict[Id, Formula] = {}
    condition: Formula = True
    weight: Positive = 1
    # Influences on the channel `cost` can tell wares apart by these.
    tags: tuple[Id, ...] = ()
    presentation: dict[str, Any] = {}


class RewardPool(Spec, frozen=True):
    """Each hero is offered `offers` different rewards and takes up to `picks`, or in a shop any number."""

    pool_id: Id
    rewards: tuple[Id, ...]
    offers: Positive = 3
    picks: Positive = 1


class Battle(Spec, frozen=True):
    """An encounter, a plan, or with neither one random enemy."""

    encounter_id: Id | None = None
    battle_plan: BattlePlan | None = None


class ChoiceOutcome(Spec, frozen=True):
    effects: tuple[Effect, ...] = ()
    battle: Battle | None = None
    reward_pools: tuple[Id, ...] = ()


class NodeChoice(Described, frozen=True):
    """A story's branch, a way to prepare, or a shop's service."""

    choice_id: Id
    cost: dict[Id, Formula] = {}
    condition: Formula = True
    outcome: ChoiceOutcome = ChoiceOutcome()


class Node(Described, frozen=True):
    """A stop on the map: `effects` for each hero, the battle of an Encounter or Boss, then its choices
    and rewards. The run is won when a node with no `next` is done."""

    node_id: Id
    kind: Literal["Encounter", "Boss", "Story", "Reward", "Shop", "Preparation"]
    next: tuple[Id, ...] = ()
    effects: tuple[Effect, ...] = ()
    encounter_id: Id | None = None
    battle_plan: BattlePlan | None = None
    choices: tuple[NodeChoice, ...] = ()
    reward_pools: tuple[Id, ...] = ()


class Map(Described, frozen=True):
    map_id: Id
    start: Annotated[tuple[Id, ...], Meta(min_length=1)]
    nodes: tuple[Node, ...]
    # For each Boss node that names no battle of its own.
    boss_battle_plan: BattlePlan | None = None

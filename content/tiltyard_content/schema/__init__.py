"""What designers write. Each list of a `Pack` is a folder of JSON files."""

from typing import Any

from tiltyard_content.schema.base import Id, Spec
from tiltyard_content.schema.campaigns import Map, Reward, RewardPool
from tiltyard_content.schema.entities import (
    Ability,
    Action,
    Card,
    Entity,
    Gambit,
    Macro,
    NamedFormula,
    Relic,
    Status,
    Table,
    Trait,
)
from tiltyard_content.schema.modes import Encounter, Mode
from tiltyard_content.schema.resources import Pipeline, Resource
from tiltyard_content.schema.scenarios import Scenario


class Pack(Spec, frozen=True):
    """Every definition's id is its first field."""

    pack_id: Id
    display_name: str = ""
    description: str = ""
    presentation: dict[str, Any] = {}
    resources: tuple[Resource, ...] = ()
    pipelines: tuple[Pipeline, ...] = ()
    tables: tuple[Table, ...] = ()
    formulas: tuple[NamedFormula, ...] = ()
    macros: tuple[Macro, ...] = ()
    traits: tuple[Trait, ...] = ()
    entities: tuple[Entity, ...] = ()
    cards: tuple[Card, ...] = ()
    abilities: tuple[Ability, ...] = ()
    statuses: tuple[Status, ...] = ()
    relics: tuple[Relic, ...] = ()
    actions: tuple[Action, ...] = ()
    gambits: tuple[Gambit, ...] = ()
    modes: tuple[Mode, ...] = ()
    encounters: tuple[Encounter, ...] = ()
    rewards: tuple[Reward, ...] = ()
    reward_pools: tuple[RewardPool, ...] = ()
    maps: tuple[Map, ...] = ()
    scenarios: tuple[Scenario, ...] = ()


def id_of(definition: Spec) -> str:
    return str(getattr(definition, definition.__struct_fields__[0]))

"""What designers write. Each list of a `Pack` is a folder of JSON files.

The string under a field is its only description. Editors show it on hover, and
`python -m tests.docs.renew` writes it into the reference pages.
"""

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
from tiltyard_content.schema.loadouts import Preset
from tiltyard_content.schema.modes import Encounter, Mode
from tiltyard_content.schema.resources import Pipeline, Resource
from tiltyard_content.schema.scenarios import Scenario

# By a text of the pack, its translation. Or by a definition, such as "cards/strike", those that only it has.
Locale = dict[str, str | dict[str, str]]


class Pack(Spec, frozen=True):
    """A whole game. `pack.json` holds the single fields, and each list is a folder of definitions."""

    pack_id: Id
    """The pack's id. If `pack.json` has none, it is the folder's name."""

    display_name: str = ""
    """The game's name."""

    description: str = ""
    """Text for players."""

    presentation: dict[str, Any] = {}
    """Hints for clients, such as the browser table's layout."""

    language: str = "en"
    """The language in which its texts are written, such as `pt-BR`."""

    locales: dict[str, Locale] = {}
    """Translations, by language. In a folder they are the files of `locales/`."""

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
    loadouts: tuple[Preset, ...] = ()
    rewards: tuple[Reward, ...] = ()
    reward_pools: tuple[RewardPool, ...] = ()
    maps: tuple[Map, ...] = ()
    scenarios: tuple[Scenario, ...] = ()


def id_of(definition: Spec) -> str:
    """Every definition's id is its first field."""
    return str(getattr(definition, definition.__struct_fields__[0]))

"""Entities as a designer names them: "p2", "strike", "strike+1", "hand[0]", "p2:discard[-1]"."""

import re
from typing import Any

from tiltyard_content.faults import unknown
from tiltyard_content.schema.scenarios import Name
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.state import ACTORS, TABLE, Zone
from tiltyard_engine.scenarios.failure import failure
from tiltyard_engine.visibility.projection import sees

_PLACE = re.compile(r"(.+)\[(-?\d{1,9})\]")


def entities_named(game: Game, seat: str, name: Name) -> list[Key]:
    """Every entity that the name may mean, those in the seat's hand and its own first."""
    if not isinstance(name, str):
        return []
    holders = [*game.members(ACTORS), TABLE]
    if name in holders:
        return [name]
    holder, _, own_name = name.rpartition(":")
    if holder and holder not in holders:
        raise failure(unknown("actor", holder, holders))
    if place := _PLACE.fullmatch(own_name):
        return [_at(game, holder or seat, place[1], int(place[2]))]
    found = [
        entity
        for zone in game.rows.values()
        if isinstance(zone, Zone)
        for entity in zone.members
        if own_name in names_of(game, entity) and holder in ("", game.rows[entity].owner)
    ]
    hand, rows = contents(game, seat, game.mode.spec.cards.hand) if seat in holders else (), game.rows
    return sorted(
        found, key=lambda e: (e not in hand, rows[e].owner != seat, not sees(seat, rows[e].seen_by))
    )


def _at(game: Game, holder: str, zone: str, index: int) -> Key:
    if zone not in game.mode.zones:
        raise failure(unknown("zone", zone, game.mode.zones))
    members = game.members(f"{TABLE}/{zone}") if zone in ("actors", "stack") else contents(game, holder, zone)
    if not -len(members) <= index < len(members):
        raise failure(f"there is no {zone}[{index}]: it holds {shown(game, list(members))}")
    return members[index]


def names_of(game: Game, entity: Key) -> tuple[str, str]:
    """Without and with its upgrade level. A node's choice goes by the last part of its id."""
    definition = game.definition(entity)
    name = definition.id.rpartition("/")[2]
    return name, f"{name}+{definition.upgrade}"


def all_names(game: Game) -> list[str]:
    return [*game.members(ACTORS), *(d.id.rpartition("/")[2] for d in game.rules.definitions.values())]


def shown(game: Game, value: Any) -> Any:
    """A value with names in place of the keys of entities."""
    if isinstance(value, list):
        return [shown(game, item) for item in value]
    if isinstance(value, dict):
        return {key: shown(game, item) for key, item in value.items()}
    if type(value) is Ref:
        return names_of(game, value)[bool(game.definition(value).upgrade)] if value in game.rows else "(gone)"
    return value

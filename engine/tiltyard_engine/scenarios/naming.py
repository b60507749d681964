"""Entities as a designer names them: "p2", "strike", "strike+1", "hand[0]", "p2:discard[-1]"."""

import re

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.scenarios import Name
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Zone
from tiltyard_engine.model.state import TABLE, zone_key
from tiltyard_engine.scenarios.failure import failure
from tiltyard_engine.visibility.audiences import can_see

_PLACE = re.compile(r"(.+)\[(-?\d{1,9})\]")


def entities_named(tx: Transaction, seat: str, name: Name) -> list[Key]:
    """Every entity that the name may mean, those in the seat's hand and its own first."""
    if not isinstance(name, str):
        return []
    holders = [*tx.actors, TABLE]
    if name in holders:
        return [name]
    holder, _, own_name = name.rpartition(":")
    if holder and holder not in holders:
        raise failure(describe_unknown("actor", holder, holders))
    if place := _PLACE.fullmatch(own_name):
        return [_at(tx, holder or seat, place[1], int(place[2]))]
    found = [
        entity
        for zone in tx.rows.values()
        if isinstance(zone, Zone)
        for entity in zone.members
        if own_name in names_of(tx, entity) and holder in ("", tx.rows[entity].owner)
    ]
    hand, rows = contents(tx, seat, tx.mode.spec.cards.hand) if seat in holders else (), tx.rows
    return sorted(
        found, key=lambda e: (e not in hand, rows[e].owner != seat, not can_see(seat, rows[e].seen_by))
    )


def _at(tx: Transaction, holder: str, zone: str, index: int) -> Key:
    if zone not in tx.mode.zones:
        raise failure(describe_unknown("zone", zone, tx.mode.zones))
    members = tx.members(zone_key(TABLE, zone)) if zone in ("actors", "stack") else contents(tx, holder, zone)
    if not -len(members) <= index < len(members):
        raise failure(f"there is no {zone}[{index}]: it holds {with_names(tx, list(members))}")
    return members[index]


def names_of(tx: Transaction, entity: Key) -> tuple[str, str]:
    """Without and with its upgrade level. A node's choice goes by the last part of its id."""
    definition = tx.definition(entity)
    name = definition.id.rpartition("/")[2]
    return name, f"{name}+{definition.upgrade}"


def all_names(tx: Transaction) -> list[str]:
    return [*tx.actors, *(d.id.rpartition("/")[2] for d in tx.rules.definitions.values())]


def with_names(tx: Transaction, value: object) -> object:
    """A value with names in place of the keys of entities."""
    if isinstance(value, list):
        return [with_names(tx, item) for item in value]
    if isinstance(value, dict):
        return {key: with_names(tx, item) for key, item in value.items()}
    if type(value) is Ref:
        return names_of(tx, value)[bool(tx.definition(value).upgrade)] if value in tx.rows else "(gone)"
    return value

"""Checks of participants and what they start with, be they from a pack or from a command."""

from collections.abc import Iterable, Sequence
from typing import Any

from tiltyard_content.schema.entities import Cards, Copies
from tiltyard_content.schema.modes import Mode, Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.checking import CheckContext
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.resources import starting_pool
from tiltyard_engine.model.rules import OPEN_ZONE, definition_key
from tiltyard_engine.model.state import TABLE
from tiltyard_engine.model.values import plain

MOST_CARDS_IN_A_LIST = 5000


def check_pools(site: CheckContext, values: dict[str, PoolValues]) -> None:
    site.refer_each("resource", values)
    for name, own in values.items():
        try:
            if resource := site.checker.rules.resources.get(name):
                starting_pool(resource, own)
        except ContentFault as fault:
            site.at(name).fault(f"this gives {fault}")


def checked_attributes(site: CheckContext, attributes: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(plain(attributes))
    except ContentFault as fault:
        site.fault(f"this holds {fault}")
        return {}


def check_cards(site: CheckContext, cards: Cards) -> None:
    if sum(entry.count if isinstance(entry, Copies) else 1 for entry in cards) > MOST_CARDS_IN_A_LIST:
        site.fault(f"a list may hold {MOST_CARDS_IN_A_LIST} cards")
    for index, entry in enumerate(cards):
        if isinstance(entry, str):
            site.at(index).refer("card", entry)
            continue
        site.at(index, "cardId").refer("card", entry.card_id)
        if entry.upgrade:
            site.at(index, "upgrade").refer("upgrade", definition_key("card", entry.card_id, entry.upgrade))
        check_pools(site.at(index, "resources"), entry.resources)
        _check_own_attributes(site.at(index, "attributes"), entry.attributes)


def _check_own_attributes(site: CheckContext, attributes: dict[str, Any]) -> None:
    _introduce(site, "attribute", attributes)
    site.refer_each("attribute", checked_attributes(site, attributes))


def _introduce(site: CheckContext, kind: str, names: Iterable[str]) -> None:
    """A command's participants are checked against the compiled pack, and add nothing to it."""
    if not site.checker.rules.names:
        site.declare(kind, names)


def check_cast(site: CheckContext, mode: Mode, cast: Sequence[Participant], others: int = 0) -> None:
    """`others` counts the seats that the encounter needs beside these."""
    if not 0 < len(cast) + others <= mode.max_seats:
        site.fault(
            f"an encounter of mode {mode.mode_id!r} has 1 to {mode.max_seats} seats, not {len(cast) + others}"
        )
        return
    site.check_unique("instanceId", [participant.instance_id for participant in cast])
    if mode.solo and sum(participant.controller_binding.kind == "Player" for participant in cast) > 1:
        site.fault(f"mode {mode.mode_id!r} is solo, so it has one Player")
    for index, participant in enumerate(cast):
        _check_participant(site.at(index), participant)


def check_actor_id(site: CheckContext, actor: str | None) -> None:
    if actor in (TABLE, "*"):
        site.fault(f"{actor!r} cannot name an actor")


def _check_participant(site: CheckContext, participant: Participant) -> None:
    check_actor_id(site.at("instanceId"), participant.instance_id)
    _introduce(site, "side", [participant.side_id])
    site.at("definitionId").refer("actor", participant.definition_id)
    site.at("controllerBinding", "policyId").refer("gambit", participant.controller_binding.policy_id)
    check_pools(site.at("resources"), participant.resources)
    _check_own_attributes(site.at("attributes"), participant.attributes)
    site.at("statuses").refer_each("status", participant.statuses)
    site.at("relics").refer_each("relic", participant.relics)
    site.at("abilities").refer_each("ability", participant.abilities)
    for zone, cards in (participant.zones or {}).items():
        site.at("zones", zone).refer(OPEN_ZONE, zone)
        check_cards(site.at("zones", zone), cards)

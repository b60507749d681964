"""Checks of participants and what they start with, be they from a pack or from a command."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.entities import Cards, Copies
from tiltyard_content.schema.modes import Mode, Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.checking import CheckContext
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.resources import starting_pool
from tiltyard_engine.model.rules import OPEN_ZONE, definition_key
from tiltyard_engine.model.state import TABLE
from tiltyard_engine.model.values import to_storable
from tiltyard_protocol.patch import Json

MAX_LISTED_CARDS = 5000


def check_pools(context: CheckContext, values: dict[str, PoolValues]) -> None:
    context.refer_each("resource", values)
    for name, own in values.items():
        try:
            if resource := context.checker.rules.resources.get(name):
                starting_pool(resource, own)
        except ContentFault as fault:
            context.at(name).fault(f"this gives {fault}")


def checked_attributes(context: CheckContext, attributes: Json) -> Json:
    try:
        return dict(to_storable(attributes))
    except ContentFault as fault:
        context.fault(f"this holds {fault}")
        return {}


def check_cards(context: CheckContext, cards: Cards) -> None:
    if sum(entry.count if isinstance(entry, Copies) else 1 for entry in cards) > MAX_LISTED_CARDS:
        context.fault(f"a list may hold {MAX_LISTED_CARDS} cards")
    for index, entry in enumerate(cards):
        if isinstance(entry, str):
            context.at(index).refer("card", entry)
            continue
        context.at(index, "cardId").refer("card", entry.card_id)
        if entry.upgrade:
            context.at(index, "upgrade").refer(
                "upgrade", definition_key("card", entry.card_id, entry.upgrade)
            )
        check_pools(context.at(index, "resources"), entry.resources)
        _check_own_attributes(context.at(index, "attributes"), entry.attributes)


def _check_own_attributes(context: CheckContext, attributes: Json) -> None:
    _declare_if_in_pack(context, "attribute", attributes)
    context.refer_each("attribute", checked_attributes(context, attributes))


def _declare_if_in_pack(context: CheckContext, kind: str, names: Iterable[str]) -> None:
    """A command's participants are checked against the compiled pack, and add nothing to it."""
    if not context.checker.rules.names:
        context.declare(kind, names)


def check_participants(
    context: CheckContext, mode: Mode, participants: Sequence[Participant], party: Sequence[Participant] = ()
) -> None:
    """`party` are those who are in the encounter beside these."""
    everyone = [*party, *participants]
    seats = sum(not participant.commander for participant in everyone)
    if not 0 < seats <= mode.max_seats:
        context.fault(f"an encounter of mode {mode.mode_id!r} has 1 to {mode.max_seats} seats, not {seats}")
        return
    context.check_unique("instanceId", [participant.instance_id for participant in participants])
    if mode.solo and sum(participant.controller_binding.kind == "Player" for participant in participants) > 1:
        context.fault(f"mode {mode.mode_id!r} is solo, so it has one Player")
    commanders = [one.instance_id for one in everyone if not one.commander]
    for commander, count in Counter(one.commander for one in everyone if one.commander).items():
        if count > mode.max_units:
            context.fault(f"{commander!r} has {count} units, and the mode's maxUnits is {mode.max_units}")
            return
    for index, participant in enumerate(participants):
        _check_command(context.at(index), participant, commanders)
        check_participant(context.at(index), participant)


def _check_command(context: CheckContext, participant: Participant, commanders: list[str]) -> None:
    if not participant.commander:
        if not participant.side_id:
            context.fault("a participant needs a sideId, or a commander")
    elif participant.commander not in commanders:
        unknown = describe_unknown("commander", participant.commander, commanders)
        context.at("commander").fault(f"{unknown}; it must be a participant that is no unit itself")
    elif participant.controller_binding.kind == "Player":
        context.at("controllerBinding").fault("a unit is no seat: whoever plays its commander plays it")


def check_actor_id(context: CheckContext, actor: str | None) -> None:
    if actor in (TABLE, "*"):
        context.fault(f"{actor!r} cannot name an actor")


def check_participant(context: CheckContext, participant: Participant) -> None:
    check_actor_id(context.at("instanceId"), participant.instance_id)
    _declare_if_in_pack(context, "side", [participant.side_id] if participant.side_id else [])
    context.at("definitionId").refer("actor", participant.definition_id)
    context.at("controllerBinding", "policyId").refer("gambit", participant.controller_binding.policy_id)
    check_pools(context.at("resources"), participant.resources)
    _check_own_attributes(context.at("attributes"), participant.attributes)
    context.at("statuses").refer_each("status", participant.statuses)
    context.at("relics").refer_each("relic", participant.relics)
    context.at("abilities").refer_each("ability", participant.abilities)
    for zone, cards in (participant.zones or {}).items():
        context.at("zones", zone).refer(OPEN_ZONE, zone)
        check_cards(context.at("zones", zone), cards)

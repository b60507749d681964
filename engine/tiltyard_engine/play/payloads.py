"""The payloads of the engine's own commands. A payload is stored, so it may hold nothing else.

Those of cards, abilities, offers and a pack's actions depend on the pack, and are read in `move_payloads`.
"""

from typing import Any, Literal, Protocol, Self, TypeVar

import msgspec

from tiltyard_content.faults import closest_match
from tiltyard_content.schema.base import Id, Spec, without_patterns
from tiltyard_content.schema.entities import Copies
from tiltyard_content.schema.loadouts import DeckItem, Loadout, TeamMember
from tiltyard_content.schema.modes import ControllerBinding, Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.errors import malformed
from tiltyard_engine.model.values import normalize_json
from tiltyard_protocol.patch import Json
from tiltyard_protocol.results import ServerReason

T_co = TypeVar("T_co", covariant=True)
_NESTED_FIELDS = {
    name
    for shape in (Participant, ControllerBinding, Copies, PoolValues, Loadout, DeckItem, TeamMember)
    for name in shape.__struct_encode_fields__
}


class PayloadReader(Protocol[T_co]):
    def read(self, type: str, payload: Json) -> T_co: ...


class PackPayload:
    """For a command whose fields depend on the pack. Its handler checks them."""

    @staticmethod
    def read(type: str, payload: Json) -> Json:
        return payload


class Payload(Spec, kw_only=True, frozen=True):
    """Also the whole payload of a command that takes nothing."""

    actor_id: Id | None = None

    @classmethod
    def read(cls, type: str, payload: Json) -> Self:
        """Raises a `malformed` rejection that names the field."""
        fields = cls.__struct_encode_fields__
        for field in payload:
            if field not in fields:
                meant = closest_match(field[:60], fields)
                hint = f"; did you mean {meant!r}?" if meant else ""
                raise malformed(f"{type} has no field {field!r:.60}{hint}")
        try:
            given = {
                field: value if isinstance(value, str) else normalize_json(value, _NESTED_FIELDS)
                for field, value in payload.items()
                if value is not None
            }
            return msgspec.convert(given, cls)
        except (msgspec.ValidationError, RecursionError) as error:
            raise malformed(without_patterns(error)[:200]) from None


class Choose(Payload, frozen=True):
    chosen: list[Any] = []


class EnterNode(Payload, frozen=True):
    node_id: str | None = None


class StartEncounter(Payload, frozen=True):
    encounter_id: str | None = None
    participants: tuple[Participant, ...] | None = None
    initial_resource_values: dict[str, dict[str, float]] = {}


class ChangeRevision(Payload, frozen=True):
    # The caller finds its rules.
    revision: str = ""


class Expire(Payload, frozen=True):
    seat_id: str = ""
    action: Literal["Pass", "HandOver", "Forfeit"] = "Pass"
    # Whether what ran out was the grace after a disconnect, and not the time to think.
    disconnected: bool = False


class AbsentSeat(Payload, frozen=True):
    # The server checks that this seat has been absent for long enough.
    seat_id: str = ""


class SetLoadout(Payload, frozen=True):
    seat_id: str = ""
    loadout: Loadout | None = None


class EndRun(Payload, frozen=True):
    reason: ServerReason = "admin"
    winners: tuple[Id, ...] = ()
    # The seats whose players never came, or have left.
    absent: tuple[Id, ...] = ()


class SetController(Payload, frozen=True):
    seat_id: str = ""
    automatic: bool = False


class AddCard(Payload, frozen=True):
    card_id: str = ""
    upgrade: int = 0
    # By default the sender, and its hand.
    holder_id: str | None = None
    zone_id: str | None = None


class SetResource(Payload, frozen=True):
    # By default the sender.
    entity_id: str | None = None
    resource_id: str = ""
    field: Literal["Current", "Maximum"] = "Current"
    value: int | float | None = None

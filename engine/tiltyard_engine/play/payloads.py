"""The payloads of the engine's own commands. A payload is stored, so it may hold nothing else.

Those of cards, abilities, offers and a pack's actions depend on the pack, and are read in `move_payloads`.
"""

from typing import Any, Literal, TypeVar

import msgspec

from tiltyard_content.faults import nearest
from tiltyard_content.schema.base import Id, Spec, without_patterns
from tiltyard_content.schema.entities import Copies
from tiltyard_content.schema.modes import ControllerBinding, Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.errors import malformed

P = TypeVar("P", bound="Payload")


class Payload(Spec, kw_only=True, frozen=True):
    """Also the whole payload of a command that takes nothing."""

    actor_id: Id | None = None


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


class SetController(Payload, frozen=True):
    seat_id: str = ""
    automatic: bool = False


_NESTED_FIELDS = {
    name
    for shape in (Participant, ControllerBinding, Copies, PoolValues)
    for name in shape.__struct_encode_fields__
}


def read_payload(type: str, payload: dict[str, Any], shape: type[P]) -> P:
    """Raises a `malformed` rejection that names the field."""
    fields = shape.__struct_encode_fields__
    for field in payload:
        if field not in fields:
            meant = nearest(field[:60], fields)
            hint = f"; did you mean {meant!r}?" if meant else ""
            raise malformed(f"{type} has no field {field!r:.60}{hint}")
    try:
        given = {field: _without_unset(value) for field, value in payload.items() if value is not None}
        return msgspec.convert(given, shape)
    except (msgspec.ValidationError, RecursionError) as error:
        raise malformed(without_patterns(error)[:200]) from None


def _without_unset(value: Any) -> Any:
    """Some clients can only write 3 as 3.0, and write a field that they have not set as null."""
    if isinstance(value, dict):
        fields = {key: item for key, item in value.items() if item is not None or key not in _NESTED_FIELDS}
        return {key: _without_unset(item) for key, item in fields.items()}
    if isinstance(value, list):
        return [_without_unset(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value

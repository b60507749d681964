"""A mode's options in a request. As in a replay, they may stand in `options` or at the top level."""

from typing import TypeVar

import msgspec

from tiltyard_content.faults import closest_match
from tiltyard_content.schema.modes import Mode
from tiltyard_protocol.bodies import NewCombat, NewRun, SeatRequest
from tiltyard_protocol.patch import Json
from tiltyard_protocol.reading import read_as
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.fields import field_names, other_fields, require_known_fields, unknown_field

Request = TypeVar("Request", NewRun, NewCombat)


def read_request(body: Json, shape: type[Request]) -> tuple[Request, Json]:
    """Return the body as `shape`, and its other fields, which must go through `merge_options`."""
    top_level = other_fields(body, field_names(shape))
    seats = body.get("seats")
    for seat in seats.values() if type(seats) is dict else ():
        require_known_fields(seat, field_names(SeatRequest))
    try:
        return read_as(body, shape), top_level
    except Refusal:
        # A required field that is missing may only be misspelt.
        for field in msgspec.structs.fields(shape):
            is_missing = field.required and field.encode_name not in body
            if is_missing and (typo := closest_match(field.encode_name, top_level)):
                raise unknown_field(typo, [field.encode_name]) from None
        raise


def merge_options(request: NewRun | NewCombat, top_level: Json, mode: Mode) -> dict[str, str]:
    """Refuses a top-level field that is not an option of the mode."""
    option_ids = [option.option_id for option in mode.options]
    require_known_fields(top_level, [*field_names(type(request)), *option_ids])
    options = dict(request.options)
    for id, value in top_level.items():
        if options.setdefault(id, str(value)) != str(value):
            raise Refusal("malformed", f"the option {id!r} has one value in `options` and another beside it")
    return options

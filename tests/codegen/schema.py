"""The JSON Schema from which both libraries' types are generated: the protocol's, made more exact."""

from typing import get_args

import msgspec

from tiltyard_protocol import bodies, events, history, responses, support
from tiltyard_protocol.frames import EngineFrame, Frame
from tiltyard_protocol.json_schemas import generate_schemas, remove_defaults
from tiltyard_protocol.messages import ClientMessage, ServerMessage
from tiltyard_protocol.payloads import OPEN_PAYLOADS, PAYLOADS
from tiltyard_protocol.refusal import KnownErrorCode
from tiltyard_protocol.results import Left, Result

NOTICE = "Generated from `tiltyard_protocol` by `python -m tests.codegen.renew`. Do not edit it."
UNIONS = {"ClientMessage": ClientMessage, "ServerMessage": ServerMessage, "EngineFrame": EngineFrame}
# What the methods of the JavaScript `Api` take and give.
HTTP_TYPES = [
    *(bodies.NewCombat, bodies.CreatedCombat, bodies.NewRun, bodies.CreatedRun, history.DerivedRun),
    *(bodies.ClaimedSeat, bodies.LobbyPage, bodies.MatchRequest, bodies.Match, bodies.LoadoutVerdict),
    *(bodies.PackSummary, bodies.RevisionSummary, responses.NumbersAtSequence),
    *(events.EventQuery, events.EventPage, support.RunQuery, support.RunList),
]


def reference(name):
    return {"$ref": f"#/$defs/{name}"}


def name_in(schema):
    return schema["$ref"].removeprefix("#/$defs/")


def definitions():
    """Each named type's schema."""
    members = [member for union in UNIONS.values() for member in get_args(union)]
    types = [*members, Frame, responses.Part, *PAYLOADS.values(), *HTTP_TYPES]
    schemas, named = generate_schemas(types, "#/$defs/{name}")
    remove_defaults(named)

    # The Python client reads these as any text, in case a newer server adds a value.
    named["ErrorCode"] = msgspec.json.schema(KnownErrorCode)
    named["Rejected"]["properties"]["code"] = reference("ErrorCode")
    named["Event"]["properties"]["type"] = msgspec.json.schema(events.KnownEventType)
    for seat in "SeatSummary", "SeatDetails":
        named[seat]["properties"] |= {
            "result": msgspec.json.schema(Result),
            "left": msgspec.json.schema(Left),
        }

    for name, union in UNIONS.items():
        named[name] = {"anyOf": [schemas[member] for member in get_args(union)]}
    named["Payloads"] = {
        "description": "The payload of each of the engine's commands, by its type.",
        "type": "object",
        "properties": {type: schemas[payload] for type, payload in PAYLOADS.items()},
        "required": list(PAYLOADS),
    }
    for shape in Frame, *OPEN_PAYLOADS:
        named[shape.__name__]["additionalProperties"] = True
    return dict(sorted(named.items()))

"""The messages of a socket. Each is one JSON object, told apart by `kind`."""

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import DecodeError, Meta, Struct, json

from tiltyard_protocol.patch import Json
from tiltyard_protocol.reading import read_as
from tiltyard_protocol.refusal import ErrorCode, Refusal

if TYPE_CHECKING:
    from tiltyard_protocol.clocks import ClockReading
    from tiltyard_protocol.frames import Frame
    from tiltyard_protocol.numbers import Numbers
    from tiltyard_protocol.prompts import Prompt
    from tiltyard_protocol.views import Outcome, View
else:
    # Decoding to these types would drop or refuse what a newer server adds.
    ClockReading = Frame = Numbers = Prompt = Outcome = View = Json

# WebSocket close codes: the server is stopping, the seat has a newer socket, and the socket was refused.
CLOSE_RESTARTING = 1012
CLOSE_REPLACED = 4001
CLOSE_REFUSED = 4003

Name = Annotated[str, Meta(min_length=1, max_length=128)]


# The base of every message and body: camelCase in JSON, with defaults left out.
class WireStruct(Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class Message(WireStruct, tag_field="kind"):
    pass


class Hello(Message, tag="hello"):
    token: str
    after: Annotated[int, Meta(ge=0)] | None = None
    # Asks for each frame's calculation traces.
    details: bool = False
    # Asks for live numbers with each snapshot and new resolution.
    numbers: bool = False


class Command(Message, tag="command"):
    command_id: Name
    expected_sequence: int
    expected_step: int
    type: Name
    payload: Json = {}


class PassSettings(Message, tag="passSettings", omit_defaults=False):
    """When the server passes priority for a seat. The seat sends it, and gets it back at each change."""

    when_no_response: bool = False
    until_end_of_turn: bool = False


class Heartbeat(Message, tag="heartbeat"):
    pass


class Signal(Message, tag="signal"):
    """One of the mode's `signals`. A seat sends it, and the others get it with that seat's id."""

    name: Name
    seat_id: str | None = None


class Presence(Message, tag="presence"):
    """It is sent whenever it changes with no commit. None of it is hashed, and what is empty is left out."""

    # The seats that have a socket.
    seats: list[str]
    clocks: dict[str, ClockReading] | None = None
    # By seat.
    profiles: dict[str, Json] | None = None
    # The seats that have not arrived yet, and how long they have until the run ends as `no_show`.
    waiting_for: list[str] | None = None
    join_milliseconds: int | None = None
    # The seats over which the others may claim victory.
    absent: list[str] | None = None
    # The seats that have asked for a rematch.
    rematch: list[str] | None = None


class Update(Message, kw_only=True):
    """The fields that snapshots and resolutions share."""

    combat_id: str | None = None
    prompt: Prompt | None = None
    outcome: Outcome | None = None
    run_outcome: Outcome | None = None
    # For a socket that asked for them. They hold after the last frame.
    numbers: Numbers | None = None
    # By seat, in a mode with a clock.
    clocks: dict[str, ClockReading] | None = None
    # In every snapshot, and in a resolution that changes it.
    revision: str | None = None
    # Once the run is over. The SHA-256 of "seedSalt:seed" is the snapshots' `seedCommitment`.
    seed: str | None = None
    seed_salt: str | None = None
    # Once the run is over. By seat: how its player left, if the player did not play to the end.
    left: dict[str, str] | None = None


class Snapshot(Update, tag="snapshot"):
    sequence: int
    step: int
    view: View
    hash: str
    run_id: str | None = None
    seat_id: str | None = None
    pass_settings: PassSettings | None = None
    # The seats that have a socket. A delayed spectator does not get it.
    present: list[str] | None = None
    # The client asked to resume from a sequence that the server has not reached.
    reset: bool = False
    seed_commitment: str | None = None
    # "branch" or "import", if the run began from a state that somebody may know in full.
    origin: str | None = None
    # Whether the seats may ask for a rematch once the run is over.
    allows_rematch: bool = False
    # As in `Presence`.
    profiles: dict[str, Json] | None = None
    waiting_for: list[str] | None = None
    join_milliseconds: int | None = None
    absent: list[str] | None = None
    rematch: list[str] | None = None


class Resolution(Update, tag="resolution"):
    command_id: str
    sequence: int
    step: int
    frames: list[Frame]
    initial_hash: str
    final_hash: str
    invites: dict[str, str] | None = None


class Rejected(Message, tag="rejected"):
    code: ErrorCode
    message: str
    command_id: str | None = None
    # It answers a signal, so it is not about the pass settings, which have no id either.
    signal: bool = False


ClientMessage = Hello | Command | PassSettings | Signal | Heartbeat
ServerMessage = Snapshot | Resolution | Rejected | PassSettings | Presence | Signal | Heartbeat

_CLIENT_KINDS: dict[Any, type[ClientMessage]] = {
    shape.__struct_config__.tag: shape for shape in (Hello, Command, PassSettings, Signal, Heartbeat)
}


def read_client_message(value: Any) -> ClientMessage:
    """Return the message that a parsed value is. Raises a `malformed` refusal."""
    kind = value.get("kind") if type(value) is dict else None
    if type(kind) is not str or kind not in _CLIENT_KINDS:
        raise Refusal(
            "malformed", f"a message is an object whose `kind` is one of {', '.join(_CLIENT_KINDS)}"
        )
    return read_as(value, _CLIENT_KINDS[kind])


class _WithCommandId(WireStruct):
    command_id: Name


class _WithKind(WireStruct):
    kind: str


def is_signal(data: bytes | bytearray) -> bool:
    """Whether a message that is being refused was meant as a signal."""
    try:
        return json.decode(data, type=_WithKind).kind == Signal.__struct_config__.tag
    except (DecodeError, UnicodeDecodeError, RecursionError):
        return False


def find_command_id(data: bytes | bytearray) -> str | None:
    """The `commandId` of a message that is being refused, so that its rejection can name the command."""
    try:
        return json.decode(data, type=_WithCommandId).command_id
    except (DecodeError, UnicodeDecodeError, RecursionError):
        return None

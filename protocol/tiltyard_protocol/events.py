"""The feed of events, from which a studio's backend learns of its games."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta

from tiltyard_protocol.messages import WireStruct
from tiltyard_protocol.patch import Json

KnownEventType = Literal["run.started", "run.ended", "seat.awaited"]
if TYPE_CHECKING:
    from tiltyard_protocol.results import Left, Result

    EventType = KnownEventType
else:
    # A client must be able to decode a value that a newer server adds.
    EventType = Left = Result = str


class SeatSummary(WireStruct):
    player_id: str | None = None
    side_id: str | None = None
    # Once the run is over.
    result: Result | None = None
    left: Left | None = None
    ai_commands: int | None = None
    report: Json | None = None


class Event(WireStruct):
    # An event may come more than once, always with this id.
    event_id: str
    type: EventType
    run_id: str
    at: datetime
    # Of the commit that caused it.
    sequence: int
    mode_id: str
    revision: str
    seats: dict[str, SeatSummary]
    encounter_id: str | None = None
    metadata: Any = None
    # The queue of quick match that made the run.
    queue: str | None = None
    rematch_of: str | None = None
    # "branch" or "import". Such a run, like a sandbox one, is no fair contest.
    origin: str | None = None
    sandbox: bool = False
    # In `run.ended`.
    reason: str | None = None
    # In `seat.awaited`.
    seat_id: str | None = None


class EventQuery(WireStruct):
    """`after` is an earlier page's `next`. With no new event, the answer waits for up to `wait` seconds."""

    after: Annotated[str, Meta(max_length=128)] = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 100
    wait: Annotated[float, Meta(ge=0)] = 0


class EventPage(WireStruct):
    events: list[Event]
    next: str

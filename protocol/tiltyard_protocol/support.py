"""The queries, bodies and answers of the routes that find, end and delete runs."""

from typing import Annotated, Any

from msgspec import Meta, field

from tiltyard_protocol.bodies import ListQuery
from tiltyard_protocol.events import SeatSummary
from tiltyard_protocol.messages import Name, WireStruct
from tiltyard_protocol.patch import Json


class RunQuery(ListQuery):
    """With any of these filters, the newest runs come first."""

    player_id: Name | None = None
    encounter_id: Name | None = None
    finished: bool | None = None


class SeatDetails(SeatSummary):
    profile: Json | None = None
    loadout: Json | None = None


class RunSummary(WireStruct):
    run_id: str
    sequence: int
    revision: str
    # The time of the last commit, in milliseconds since the epoch.
    updated_at: int
    finished: bool
    # The run that it was branched from, which may have been deleted.
    branch_of: str | None = None
    # What this summary is read from is damaged, so its other fields may be empty or 0.
    damaged: bool = False

    # A list with no filter leaves the rest out. They mean what they do in an event.
    created_at: int | None = None
    mode_id: str | None = None
    encounter_id: str | None = None
    metadata: Any = None
    queue: str | None = None
    rematch_of: str | None = None
    origin: str | None = None
    sandbox: bool = False
    reason: str | None = None
    seats: dict[str, SeatDetails] | None = None


class RunList(WireStruct):
    runs: list[RunSummary]
    # The `after` of the next page.
    next: str | None = None


class DeletedRun(WireStruct):
    run_id: str


class TokenRequest(WireStruct):
    # A seat's id, "$spectator" or "$owner".
    holder: Name


class EndRequest(WireStruct):
    # The sides that win. With none, the run is void.
    winners: Annotated[list[Name], Meta(max_length=128)] = field(default_factory=list)


class PlayerQuery(WireStruct):
    player_id: Name


class ErasedPlayer(WireStruct):
    # How many runs the player was erased from.
    runs: int

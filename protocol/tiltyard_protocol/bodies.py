"""The bodies of HTTP requests and answers. Commands and their answers are the socket's messages."""

from typing import Annotated

from msgspec import Meta, field

from tiltyard_protocol.messages import Name, WireStruct
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import ErrorCode

Seed = Annotated[str, Meta(min_length=1, max_length=256)] | int


class Error(WireStruct):
    code: ErrorCode
    message: str


class NewRun(WireStruct):
    mode_id: Name
    seed: Seed | None = None
    options: dict[str, str] = field(default_factory=dict)


class CreatedRun(WireStruct):
    run_id: str
    owner_token: str
    spectator_token: str
    sequence: int
    step: int
    combat_id: str | None = None
    invites: dict[str, str] | None = None


class NewCombat(WireStruct):
    encounter_id: Name
    seat: Name | None = None
    seed: Seed | None = None
    options: dict[str, str] = field(default_factory=dict)
    # Lists it in the lobby, where anyone can watch it or take a free seat.
    public: bool = False


class CreatedCombat(WireStruct):
    run_id: str
    combat_id: str
    invites: dict[str, str]
    spectator_token: str
    token: str | None = None


class Claim(WireStruct):
    invite: str
    claim_id: Name


class ClaimedSeat(WireStruct):
    seat_id: str
    token: str


class ListQuery(WireStruct):
    """The query of a list. `after` is an earlier page's `next`."""

    after: Annotated[str, Meta(max_length=128)] = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class PublicCombat(WireStruct):
    run_id: str
    combat_id: str
    encounter_id: str
    # Milliseconds since the epoch.
    created_at: int
    seats: list[str]
    # By seat, for the seats that are free.
    invites: dict[str, str]
    spectator_token: str


class LobbyPage(WireStruct):
    combats: list[PublicCombat]
    # The `after` of the next page.
    next: str | None = None


class MatchRequest(WireStruct):
    encounter_id: Name
    claim_id: Name


class Match(WireStruct):
    run_id: str
    combat_id: str
    seat_id: str
    token: str


class StillWaiting(WireStruct):
    """Answered with 202: send the same request again."""

    status: str


class Revocation(WireStruct):
    """Whose token to revoke: a seat's id, "$spectator" or "$owner". With none, the sender's own."""

    holder: Name | None = None
    # Random and secret. With it the request can be repeated, if its answer is lost.
    request_id: Name | None = None


class ReissuedToken(WireStruct):
    holder: str
    token: str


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


class RunList(WireStruct):
    runs: list[RunSummary]
    # The `after` of the next page.
    next: str | None = None


class DeletedRun(WireStruct):
    run_id: str


class BotRequest(WireStruct):
    invite: str


class SeatedBot(WireStruct):
    seat_id: str


class Action(WireStruct):
    type: Name
    payload: Json = field(default_factory=dict)


class Publication(WireStruct):
    """A whole pack, or one candidate's revision. With neither, every candidate."""

    pack: Json | None = None
    revision: Name | None = None


class ContentQuery(WireStruct):
    """Selects one current pack, or any one revision. With neither, every current pack."""

    pack: str | None = None
    revision: str | None = None


class PackSummary(WireStruct):
    pack_id: str
    revision: str
    display_name: str
    description: str
    modes: list[str]
    encounters: list[str]


class PackList(WireStruct):
    packs: list[PackSummary]

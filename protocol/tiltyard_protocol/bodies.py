"""The bodies of HTTP requests and answers. Commands and their answers are the socket's messages."""

from typing import Annotated, Any

from msgspec import Meta, field

from tiltyard_protocol.messages import Name, WireStruct
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import ErrorCode

Seed = Annotated[str, Meta(min_length=1, max_length=256)] | int
Seconds = Annotated[float, Meta(gt=0, le=10**9)]


class Error(WireStruct):
    code: ErrorCode
    message: str


class SeatRequest(WireStruct, kw_only=True):
    """Who plays a seat, and what they bring."""

    # The studio's own id. It needs a key, and only keys see it.
    player_id: Name | None = None
    # A `name` and any other JSON, which everyone sees.
    profile: Json | None = None
    loadout: Json | None = None


class NewGame(SeatRequest, kw_only=True):
    """The fields that a new run and a new combat share. Those of `SeatRequest` are for `seat`."""

    seat: Name | None = None
    seed: Seed | None = None
    options: dict[str, str] = field(default_factory=dict)
    # These three need a key. The same request again gives the same run.
    request_id: Name | None = None
    seats: dict[Name, SeatRequest] | None = None
    metadata: Any = None
    join_seconds: Seconds | None = None
    absence_seconds: Seconds | None = None
    abandon_seconds: Seconds | None = None
    # By default, only if the request has no key.
    allow_rematch: bool | None = None


class NewRun(NewGame):
    mode_id: Name


class CreatedRun(WireStruct):
    run_id: str
    owner_token: str
    spectator_token: str
    sequence: int
    step: int
    combat_id: str | None = None
    invites: dict[str, str] | None = None
    # For the request's `seat`, and by seat for its `seats`.
    token: str | None = None
    tokens: dict[str, str] | None = None


class NewCombat(NewGame):
    encounter_id: Name
    # Lists it in the lobby, where anyone can watch it or take a free seat.
    public: bool = False


class CreatedCombat(WireStruct):
    run_id: str
    combat_id: str
    invites: dict[str, str]
    spectator_token: str
    # For the request's `seat`, and by seat for its `seats`.
    token: str | None = None
    tokens: dict[str, str] | None = None


class Claim(SeatRequest):
    invite: str
    claim_id: Name


class InviteQuestion(WireStruct):
    invite: str


class Invitation(WireStruct):
    """What an invite is for."""

    seat_id: str
    mode_id: str
    options: dict[str, str]
    revision: str
    # By seat.
    profiles: dict[str, Json]
    # Whether the seat has been claimed.
    taken: bool
    # None for a campaign.
    encounter_id: str | None = None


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
    profiles: dict[str, Json] | None = None


class LobbyPage(WireStruct):
    combats: list[PublicCombat]
    # The `after` of the next page.
    next: str | None = None
    # Whether the server has a creator key, so that a player cannot start a game.
    creating_needs_key: bool = False


class MatchRequest(SeatRequest):
    encounter_id: Name
    claim_id: Name
    # These two need a key.
    queue: Name | None = None
    rating: float | None = None
    # By default, only if the request has no key.
    allow_rematch: bool | None = None


class Match(WireStruct):
    run_id: str
    # None for the rematch of a campaign.
    combat_id: str | None
    seat_id: str
    token: str


class StillWaiting(WireStruct):
    """Answered with 202: send the same request again."""

    status: str
    # For a rematch: the seats that have yet to ask.
    waiting_for: list[str] | None = None


class Revocation(WireStruct):
    """Whose token to revoke: a seat's id, "$spectator" or "$owner". With none, the sender's own."""

    holder: Name | None = None
    # Random and secret. With it the request can be repeated, if its answer is lost.
    request_id: Name | None = None


class ReissuedToken(WireStruct):
    holder: str
    token: str


class BotRequest(WireStruct):
    invite: str
    loadout: Json | None = None


class SeatedBot(WireStruct):
    seat_id: str


class Action(WireStruct):
    type: Name
    payload: Json = field(default_factory=dict)


class Publication(WireStruct):
    """A whole pack, or any stored revision. With neither, every candidate."""

    pack: Json | None = None
    revision: Name | None = None
    # By path: the images that `pack` names.
    files: dict[str, bytes] = {}


class ImageUpload(WireStruct):
    """Images by any path, for a pack whose art does not fit in one request."""

    files: dict[str, bytes]


class ImageNames(WireStruct):
    """By path: what a pack can write as its `presentation.image`."""

    images: dict[str, str]


class LanguageQuery(WireStruct):
    """`lang` takes the place of the header Accept-Language, and is written like it."""

    lang: str | None = None


class ContentQuery(LanguageQuery):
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
    # That of these texts.
    language: str
    # All that the pack has, its own first.
    languages: list[str]


class PackList(WireStruct):
    packs: list[PackSummary]


class WatchReport(WireStruct):
    """What is wrong with the last saves of the content folders."""

    # Whether this node has `--watch`.
    watching: bool
    fault_count: int
    # Only for a client on the node's own machine, or with the admin key.
    faults: list[str] | None = None


class RevisionSummary(WireStruct):
    pack_id: str
    revision: str
    # Whether new runs get it.
    current: bool
    # When it was last published, in milliseconds since the epoch, if that is known.
    published_at: int | None = None


class RevisionList(WireStruct):
    revisions: list[RevisionSummary]


class LoadoutCheck(WireStruct):
    mode_id: Name
    loadout: Json
    options: dict[str, str] = field(default_factory=dict)


class LoadoutQuestion(WireStruct):
    mode_id: Name
    # The mode's formulas may allow each hero other cards and relics.
    hero_id: Name | None = None
    options: dict[str, str] = field(default_factory=dict)


class LoadoutVerdict(WireStruct):
    valid: bool
    # A sentence for each rule that is broken.
    faults: list[str]

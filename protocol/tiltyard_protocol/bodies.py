"""The bodies of HTTP requests and answers. Commands and their answers are the socket's messages."""

from typing import Annotated

from msgspec import Meta, field

from tiltyard_protocol.messages import Name, Wire
from tiltyard_protocol.patch import Json

Seed = Annotated[str, Meta(min_length=1, max_length=256)] | int


class Error(Wire):
    code: str
    message: str


class NewRun(Wire):
    mode_id: Name
    seed: Seed | None = None
    options: dict[str, str] = field(default_factory=dict)


class CreatedRun(Wire):
    run_id: str
    owner_token: str
    spectator_token: str
    sequence: int
    step: int
    combat_id: str | None = None
    invites: dict[str, str] | None = None


class NewCombat(Wire):
    encounter_id: Name
    seat: Name | None = None
    seed: Seed | None = None
    options: dict[str, str] = field(default_factory=dict)


class CreatedCombat(Wire):
    run_id: str
    combat_id: str
    invites: dict[str, str]
    spectator_token: str
    token: str | None = None


class Claim(Wire):
    invite: str
    claim_id: Name


class ClaimedSeat(Wire):
    seat_id: str
    token: str


class Action(Wire):
    type: Name
    payload: Json = field(default_factory=dict)


class Publication(Wire):
    """A whole pack, or one candidate's revision. With neither, every candidate."""

    pack: Json | None = None
    revision: Name | None = None


class PackSummary(Wire):
    pack_id: str
    revision: str
    display_name: str
    description: str
    modes: list[str]
    encounters: list[str]


class Packs(Wire):
    packs: list[PackSummary]

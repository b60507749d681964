"""The queries, bodies and answers of the routes that read a run's past."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta

from tiltyard_protocol.bodies import CreatedRun
from tiltyard_protocol.messages import Name, Resolution, WireStruct
from tiltyard_protocol.patch import Json

T = TypeVar("T")
Sequence = Annotated[int, Meta(ge=1, le=2**53)]


class PageQuery(WireStruct):
    after: Annotated[int, Meta(ge=0, le=2**53)] = 0
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class SequenceQuery(WireStruct):
    sequence: Sequence | None = None


class ScenarioQuery(SequenceQuery):
    scenario_id: str = "saved_position"


class StateQuery(WireStruct):
    # Asks for the live numbers of that moment.
    numbers: bool = False


class Page(WireStruct, Generic[T]):
    """`next` is the `after` of the next page, if there is one."""

    items: list[T]
    next: int | None = None


class TimelineItem(WireStruct):
    sequence: int
    step: int
    type: str
    # A seat, "$owner" or "$system".
    sender: str
    resolution_command_id: str
    hash: str
    combat_id: str | None = None
    round: int | None = None
    turn: int | None = None
    active_id: str | None = None


class JournalItem(WireStruct):
    """Only its sender gets a command's `payload`. `participants` are those that a combat began with."""

    sequence: int
    step: int
    type: str
    sender: str
    command_id: str
    initial_hash: str
    final_hash: str
    revision: str
    engine: int
    milliseconds: int
    combat_id: str | None = None
    payload: Json | None = None
    participants: list[Json] | None = None


class StoredResolution(Resolution, tag="resolution", kw_only=True):
    """`fingerprint` is the hash of the viewer's `[initialHash, frames, finalHash]`."""

    fingerprint: str


class Origin(WireStruct):
    """The state that a run began from, where that was not its mode's own start."""

    kind: Literal["branch", "import"]
    run_id: str | None = None
    sequence: int | None = None


class Provenance(WireStruct):
    run_id: str
    revision: str
    engine: int
    seed_commitment: str
    origin: Origin | None = None
    seed: str | None = None
    seed_salt: str | None = None


class DerivedRun(CreatedRun, kw_only=True):
    """A branch or an import. `token` is for the seat that asked for the branch."""

    origin: Origin


class CompareRequest(WireStruct):
    """The other run, and a token of it. By default each run is compared at its last sequence."""

    run_id: Name
    token: str
    sequence: Sequence | None = None
    other_sequence: Sequence | None = None


class RunSequence(WireStruct):
    run_id: str
    sequence: int


class Divergence(RunSequence):
    """The first command that the other run does not have."""

    type: str
    sender: str


class Difference(WireStruct):
    """The two runs' values at `path`. A run that has nothing there is left out."""

    path: list[str]
    this: Any = None
    other: Any = None


class Comparison(WireStruct):
    """`fork` is the last point that both runs come from. After it they may repeat `sameCommands` more."""

    sequence: int
    other_sequence: int
    differences: list[Difference]
    fork: RunSequence | None = None
    same_commands: int | None = None
    this_parts_at: Divergence | None = None
    other_parts_at: Divergence | None = None


class Verification(WireStruct):
    """When valid, `sequence` is the last that was checked; otherwise it is the first that differs."""

    valid: bool
    sequence: int
    # How many commands were executed again.
    executed: int
    row: str | None = None
    message: str | None = None

"""The rows of `state` with their fields named. A change here is a new `SAVE_FORMAT`."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Id, Number, Spec

SAVE_FORMAT = 2
MAX_ENTITIES = 10_000

Whole = Annotated[int, Meta(ge=0)]
# With room to count on, since ids are made of them.
Counter = Annotated[int, Meta(ge=0, le=2**48)]
# An object is a reference.
Option = bool | int | float | str | dict[Literal["$ref"], str]


class SavedPool(Spec, frozen=True):
    current: Number
    minimum: Number
    maximum: Number


class SavedIntent(Spec, frozen=True):
    action_id: str
    targets: tuple[str, ...]


class SavedActor(Spec, frozen=True):
    side: Id
    seat: bool
    automatic: bool
    policy: str
    row: int
    column: int
    alive: bool = True
    intent: SavedIntent | None = None
    last_action: str = ""


class SavedPending(Spec, frozen=True):
    type: str
    action: str
    scope: dict[str, Any]
    cost_option: str
    shown: dict[str, Any]


class SavedEntity(Spec, frozen=True):
    definition: str
    zone: str
    owner: str
    seen_by: str
    handle: str
    lasts_the_run: bool = False
    resources: dict[str, SavedPool] = {}
    attributes: dict[Id, Any] = {}
    actor: SavedActor | None = None
    tags: tuple[str, ...] | None = None
    uses: dict[str, tuple[str, Counter]] = {}
    stacks: Whole = 0
    duration: Annotated[int, Meta(ge=1)] | None = None
    pending: SavedPending | None = None
    bearer: str | None = None


class SavedOutcome(Spec, frozen=True):
    winners: tuple[Id, ...]
    losers: tuple[Id, ...]
    reason: str


class SavedFlow(Spec, frozen=True):
    encounter: str
    round: Counter = 0
    turn: Counter = 0
    activation: Counter = 0
    active: str = ""
    phase: str = ""
    queue: tuple[Id, ...] = ()
    actions_taken: Counter = 0
    window: tuple[Id, ...] = ()
    scores: dict[Id, Number] = {}
    gauges: dict[Id, Number] = {}
    ties: tuple[Id, ...] = ()
    extra_turns: tuple[Id, ...] = ()
    is_extra_turn: bool = False
    next_phase: str = ""
    outcome: SavedOutcome | None = None


class SavedRun(Spec, frozen=True):
    mode: str
    seed: Annotated[str, Meta(min_length=1, max_length=256)]
    options: dict[str, str]
    only_encounter: str = ""
    encounters: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    stage: Literal["", "map", "battle", "offers"] = ""
    path: tuple[str, ...] = ()
    choice: str = ""
    lingering: tuple[str, ...] = ()
    heroes: dict[str, SavedEntity] = {}
    statistics: dict[str, Counter] = {}
    outcome: SavedOutcome | None = None


class SavedChoice(Spec, frozen=True):
    text: str
    options: tuple[Option, ...]
    minimum: Whole
    maximum: Whole
    answer: tuple[Option, ...] | None = None


class SavedWork(Spec, frozen=True):
    """`agenda` holds each block of effects that is left, the index to go on from, and its variables."""

    agenda: tuple[tuple[str, Whole, dict[str, Any]], ...]
    choices: dict[str, SavedChoice]
    destroyed: tuple[str, ...]
    ageing: tuple[str, ...]
    outcome_in_doubt: bool


class Save(Spec, frozen=True, kw_only=True):
    """A run's whole state. `checksum` covers all that follows it."""

    format: int
    engine: Annotated[int, Meta(ge=1)]
    pack: Id
    revision: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
    checksum: Annotated[str, Meta(max_length=16)]
    run: SavedRun
    flow: SavedFlow | None = None
    work: SavedWork | None = None
    entities: Annotated[dict[str, SavedEntity], Meta(max_length=MAX_ENTITIES)]
    zones: dict[str, tuple[str, ...]]
    # Of the random streams, and of the ids given out.
    counters: dict[str, Counter]

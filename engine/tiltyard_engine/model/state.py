"""A run's state: a flat mapping of immutable rows. Stores keep these rows, so their shape is a format.

Keys: an actor's own id, a `Ref` for any other entity, "holder/zone" for a zone, and "$..." for the rest.
"""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from tiltyard_engine.model.references import Key

ENGINE_VERSION = 2

# Who sends a command or looks at a view, when it is not a seat.
OWNER = "$owner"
SYSTEM = "$system"
SPECTATOR = "$spectator"

# Who sees an entity, when it is not one actor alone.
EVERYONE = "*"
NOBODY = ""

TABLE = "table"
RUN = "$run"
FLOW = "$flow"
PENDING_EFFECTS = "$work"
ENTITY_COUNTER = "$ids"
ACTORS = "table/actors"
STACK = "table/stack"
# The statuses that are on cards, relics and abilities, in the order in which they came.
CARD_STATUSES = "$attached/statuses"
# A priority window that will open once the last action's effects are done, since they may change the stack.
WINDOW_REOPENS = (TABLE,)

Scope = dict[str, Any]
Task = tuple[str, int, Scope]
"""A block of effects, the index to go on from, and the variables."""


class StoredStruct(Struct, frozen=True, array_like=True, gc=False):
    pass


class Pool(StoredStruct, frozen=True):
    current: int | float
    minimum: int | float
    maximum: int | float


class Intent(StoredStruct, frozen=True):
    action_id: str
    targets: tuple[str, ...]


class Actor(StoredStruct, frozen=True):
    side: str
    # A seat stays one while the AI plays it.
    seat: bool
    automatic: bool
    policy: str
    row: int
    column: int
    alive: bool = True
    intent: Intent | None = None
    last_action: str = ""


class PendingAction(StoredStruct, frozen=True):
    """An action on the stack. `shown` holds the ids that everyone saw when it was proposed."""

    type: str
    action: str
    scope: Scope
    cost_option: str
    shown: dict[str, Any]


class Entity(StoredStruct, frozen=True, tag=0):
    definition: str
    # "" once destroyed. The row stays until the effects that may name it are done.
    zone: str
    owner: str
    seen_by: str
    # Its id on the wire, which changes whenever `seen_by` does.
    handle: str
    lasts_the_run: bool = False
    resources: dict[str, Pool] = {}
    # Only those that differ from the definition's.
    attributes: dict[str, Any] = {}
    actor: Actor | None = None
    tags: tuple[str, ...] | None = None
    # How often each limited rule or action was used, with the period in which it was.
    uses: dict[str, tuple[str, int]] = {}
    stacks: int = 0
    duration: int | None = None
    pending: PendingAction | None = None
    # Of a status in `CARD_STATUSES`: the entity that it is on.
    bearer: Key | None = None


class Zone(StoredStruct, frozen=True, tag=1):
    members: tuple[Key, ...]


class Outcome(StoredStruct, frozen=True):
    """Sides. A draw has neither winners nor losers."""

    winners: tuple[str, ...]
    losers: tuple[str, ...]
    reason: str


class Flow(StoredStruct, frozen=True, tag=2):
    """The current or last encounter."""

    encounter: str
    round: int = 0
    turn: int = 0
    # Counts extra turns too.
    activation: int = 0
    active: str = ""
    phase: str = ""
    # Who has yet to act in this round, in order.
    queue: tuple[str, ...] = ()
    actions_taken: int = 0
    # Who has yet to pass, the holder of priority first.
    window: tuple[str, ...] = ()
    scores: dict[str, int | float] = {}
    gauges: dict[str, int | float] = {}
    # The order in which equal scores act.
    ties: tuple[str, ...] = ()
    extra_turns: tuple[str, ...] = ()
    is_extra_turn: bool = False
    # A phase or a boundary that comes as soon as the effects and the stack are done.
    next_phase: str = ""
    outcome: Outcome | None = None


class Run(StoredStruct, frozen=True, tag=3):
    mode: str
    seed: str
    options: dict[str, str]
    # Set when the run is this one encounter, whatever map its mode has.
    only_encounter: str = ""
    encounters: int = 0
    # "map", "battle" or "offers" in a campaign.
    stage: str = ""
    path: tuple[str, ...] = ()
    # The story choice taken at the current node.
    choice: str = ""
    # The heroes who have not yet left the current node.
    lingering: tuple[str, ...] = ()
    # The heroes as the current battle found them.
    heroes: dict[str, Entity] = {}
    statistics: dict[str, int] = {}
    outcome: Outcome | None = None


class Choice(StoredStruct, frozen=True):
    text: str
    options: tuple[Any, ...]
    minimum: int
    maximum: int
    answer: tuple[Any, ...] | None = None


class PendingEffects(StoredStruct, frozen=True, tag=4):
    """What is left to do once the open choices are answered. It exists only while there are some."""

    agenda: tuple[Task, ...]
    choices: dict[str, Choice]
    destroyed: tuple[Key, ...]
    # The statuses that the current boundary will age.
    ageing: tuple[Key, ...]
    outcome_in_doubt: bool


# An int is a counter: of a random stream, or of the ids given out.
Row = Entity | Zone | Flow | Run | PendingEffects | int
State = dict[Key, Any]
"""Holds `Row`s. Never change one: `step` returns a new mapping that shares the rows that stayed."""


class Mutation(StoredStruct, frozen=True):
    mutation_id: str
    resource: str
    field: str
    operation: str
    value: int | float


class AppliedMutation(StoredStruct, frozen=True):
    """An accepted mutation."""

    mutation: Mutation
    before: Pool
    after: Pool


class Contribution(StoredStruct, frozen=True):
    bucket: str
    source_kind: str
    source_id: str
    handle: str
    seen_by: str
    value: int | float
    # The part of `value` that the bucket used.
    effective: int | float


class Calculation(StoredStruct, frozen=True):
    pipeline: str
    base: int | float
    value: int | float
    contributions: tuple[Contribution, ...]
    # Each bucket that did something, with its operation and its result.
    buckets: tuple[tuple[str, str, int | float], ...]


class Trace(StoredStruct, frozen=True):
    """How a number came about. The mutation's id names content, so only `seen_by` may read it."""

    record: AppliedMutation
    seen_by: str
    calculation: Calculation | None = None


class Frame(StoredStruct, frozen=True):
    """One thing that happened, with its audiences. Only `Views` may turn it into what a viewer gets."""

    type: str
    facts: dict[str, Any]
    # The rows that changed since the last frame for everyone; None for one that is gone.
    rows: dict[Key, Row | None] = {}
    # Further facts, by the one actor who may know them.
    secrets: dict[str, dict[str, Any]] = {}
    audience: str = EVERYONE
    trace: Trace | None = None


def apply_frames(state: State, frames: Iterable[Frame]) -> State:
    """Return the state after stored frames, using no rules."""
    rows = dict(state)
    for frame in frames:
        for key, row in frame.rows.items():
            if row is None:
                rows.pop(key, None)
            else:
                rows[key] = row
    return rows


def count_steps(frames: Iterable[Frame]) -> int:
    """How many of the frames a spectator gets."""
    return [frame.audience for frame in frames].count(EVERYONE)

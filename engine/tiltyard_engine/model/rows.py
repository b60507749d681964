"""The rows of a run's state. Stores and saves keep them, so their fields are a format."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, NewType

from msgspec import Meta, Struct

from tiltyard_content.schema.base import MAX_ID_LENGTH, Id
from tiltyard_engine.model.references import InSave, Key
from tiltyard_protocol.patch import Json
from tiltyard_protocol.results import Left

if TYPE_CHECKING:
    # mypy checks the fields that are given to this one, and not to msgspec's.
    from dataclasses import replace as replace
else:
    from msgspec.structs import replace as replace

ZoneKey = NewType("ZoneKey", str)
"""The key of a zone's row, as "holder/zone"."""
Name = Annotated[str, InSave(Id)]
# An actor that the table spawns has the side "", which is no id.
Side = Annotated[str, InSave(Annotated[str, Meta(max_length=MAX_ID_LENGTH)])]
NonNegativeInt = Annotated[int, InSave(Annotated[int, Meta(ge=0)])]
# A save must leave room to count on, since ids are made of these.
Counter = Annotated[int, InSave(Annotated[int, Meta(ge=0, le=2**48)])]
# An option of a choice. A save writes an entity as {"$ref": "#12"}.
Option = Annotated[Any, InSave(bool | int | float | str | dict[Literal["$ref"], str])]
Stage = Literal["", "map", "battle", "offers"]

Scope = dict[str, Any]
"""The variables of an effect or a formula."""
# In the scope of an action that is about to resolve, and in an action's event: the action's key.
ACTION = "$action"
Task = tuple[str, NonNegativeInt, Scope]
"""A block of effects, the index to go on from, and the variables."""


class StoredStruct(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class Pool(StoredStruct, frozen=True):
    current: int | float
    minimum: int | float
    maximum: int | float


class Intent(StoredStruct, frozen=True):
    action_id: str
    targets: tuple[str, ...]


class Actor(StoredStruct, frozen=True):
    side: Side
    # Whether a player can control it. That stays so while the AI does.
    seat: bool
    # Whether the AI controls it now, by the gambit that `policy` names. A unit's is its commander's.
    automatic: bool
    policy: str
    row: int
    column: int
    alive: bool = True
    intent: Intent | None = None
    last_action: str = ""
    takes_turns: bool = True
    on_field: bool = True
    # Its units in order, the defeated too.
    units: tuple[Name, ...] = ()
    # A commander is never a unit itself.
    commander: str = ""
    # The id of the card that spawned it.
    card: str = ""
    arrived_turn: Counter = 0
    # Whether it leaves the state once it is defeated.
    is_temporary: bool = False
    # The side to go back to, if it was not a unit before.
    former_side: Side | None = None
    # While its defeat waits to be judged: who brought it to a threshold.
    falling_to: str = ""
    # It is about to leave the state, and was never defeated.
    is_dismissed: bool = False


class PendingAction(StoredStruct, frozen=True):
    """An action on the stack, or a commit. `shown` holds the ids that its viewers saw when it was made."""

    type: str
    action: str
    scope: Scope
    cost_option: str
    shown: Json


class Entity(StoredStruct, frozen=True, tag=0):
    definition: str
    # "" once destroyed. The row stays until the effects that may name it are done.
    zone: ZoneKey
    owner: str
    # An actor, `EVERYONE` or `NOBODY`.
    seen_by: str
    # Its id on the wire, which changes whenever `seen_by` does.
    handle: str
    lasts_the_run: bool = False
    resources: dict[str, Pool] = {}
    # Only those that differ from the definition's.
    attributes: dict[Name, Any] = {}
    actor: Actor | None = None
    tags: tuple[str, ...] | None = None
    # How often each limited rule or action was used, with the period in which it was.
    uses: dict[str, tuple[str, Counter]] = {}
    stacks: NonNegativeInt = 0
    duration: Annotated[int, InSave(Annotated[int, Meta(ge=1)])] | None = None
    pending: PendingAction | None = None
    # Of a status in `CARD_STATUSES`: the entity that it is on.
    bearer: Key | None = None
    # Of a status.
    applied_by: str = ""
    # As they were last worked out from the other rows. Only `mechanics/stats.py` writes them.
    stats: dict[Name, int | float] = {}


class Zone(StoredStruct, frozen=True, tag=1):
    members: tuple[Key, ...]


class Outcome(StoredStruct, frozen=True):
    """Sides. A draw has neither winners nor losers."""

    winners: tuple[Side, ...]
    losers: tuple[Side, ...]
    reason: str


class Flow(StoredStruct, frozen=True, tag=2):
    """The current or last encounter."""

    encounter: str
    round: Counter = 0
    turn: Counter = 0
    # Counts extra turns too.
    activation: Counter = 0
    active: str = ""
    phase: str = ""
    # Who has yet to act in this round, in order.
    queue: tuple[Name, ...] = ()
    actions_taken: Counter = 0
    # Who has yet to pass, the holder of priority first.
    window: tuple[Name, ...] = ()
    scores: dict[Name, int | float] = {}
    gauges: dict[Name, int | float] = {}
    # The order in which equal scores act.
    ties: tuple[Name, ...] = ()
    extra_turns: tuple[Name, ...] = ()
    is_extra_turn: bool = False
    # A phase or a boundary that comes as soon as the effects and the stack are done.
    next_phase: str = ""
    outcome: Outcome | None = None
    # With simultaneous turns: who has yet to commit, and whose commit has yet to be played.
    committing: tuple[Name, ...] = ()
    committed: tuple[Name, ...] = ()


class Run(StoredStruct, frozen=True, tag=3):
    mode: str
    seed: Annotated[str, InSave(Annotated[str, Meta(min_length=1, max_length=256)])]
    options: dict[str, str]
    # Set when the run is this one encounter, whatever map its mode has.
    only_encounter: str = ""
    encounters: Annotated[int, InSave(Annotated[int, Meta(ge=0, le=1_000_000)])] = 0
    # "" outside a campaign.
    stage: Stage = ""
    path: tuple[str, ...] = ()
    # The story choice taken at the current node.
    choice: str = ""
    # The heroes who have not yet left the current node.
    lingering: tuple[str, ...] = ()
    # The heroes as the current battle found them.
    heroes: dict[str, Entity] = {}
    statistics: dict[str, Counter] = {}
    outcome: Outcome | None = None
    # The seats whose loadouts have not come yet. Nothing is dealt until there are none.
    awaiting_loadouts: tuple[Name, ...] = ()


class Choice(StoredStruct, frozen=True):
    text: str
    options: tuple[Option, ...]
    minimum: NonNegativeInt
    maximum: NonNegativeInt
    answer: tuple[Option, ...] | None = None


class Mutation(StoredStruct, frozen=True):
    mutation_id: str
    resource: str
    field: str
    operation: str
    value: int | float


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


class Attempt(StoredStruct, frozen=True):
    """Something that is about to happen. Rules with `before` hear its event, if it has one."""

    handler: str
    scope: Scope
    event: Scope = {}
    calculation: Calculation | None = None
    settlements: tuple[tuple[Key, Mutation], ...] = ()


class Interruption(StoredStruct, frozen=True):
    """An attempt that waits for a rule. A rule is named by its holder and its block."""

    attempt: Attempt
    # The rules that have acted on it. The last one is running.
    acted: tuple[tuple[Key, str], ...] = ()
    # Those that have heard it and did not fire.
    passed: tuple[tuple[Key, str], ...] = ()
    is_cancelled: bool = False
    # The later attempts of the same effect.
    queue: tuple[Attempt, ...] = ()
    # How many tasks the effect had scheduled. They run once it is done.
    held: NonNegativeInt = 0


class PendingEffects(StoredStruct, frozen=True, tag=4):
    """What is left to do once the open choices are answered. It exists only while there are some."""

    # A stack: the last task runs next.
    agenda: tuple[Task, ...]
    choices: dict[str, Choice]
    destroyed: tuple[Key, ...]
    # The statuses that the current boundary will age.
    ageing: tuple[Key, ...]
    # Whether something has happened that may have decided the encounter.
    outcome_in_doubt: bool
    interruptions: tuple[Interruption, ...] = ()


class DeckItem(StoredStruct, frozen=True):
    card: Name
    count: NonNegativeInt
    upgrade: NonNegativeInt = 0


class TeamMember(StoredStruct, frozen=True):
    definition: Name
    abilities: tuple[Name, ...] = ()
    relics: tuple[Name, ...] = ()


class Loadout(StoredStruct, frozen=True, tag=5):
    """What a seat has brought. Without a deck or a hero, its participant's definition decides."""

    seat: Name
    deck: tuple[DeckItem, ...] | None = None
    hero: Name | None = None
    relics: tuple[Name, ...] = ()
    team: tuple[TeamMember, ...] | None = None


class SeatRecord(StoredStruct, frozen=True, tag=6):
    """What a seat's result says beside who won. No viewer sees it."""

    left: Left | None = None
    ai_commands: Counter = 0
    has_forfeited: bool = False


class Commits(StoredStruct, frozen=True, tag=7):
    """What one commander and its units have committed. Only that commander sees it."""

    commander: Name
    by_actor: dict[Name, PendingAction]


# An int is a counter: of a random stream, or of the ids given out.
Row = Entity | Zone | Flow | Run | PendingEffects | Loadout | SeatRecord | Commits | int

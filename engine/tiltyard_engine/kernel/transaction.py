"""One command's transaction: a private copy of the rows, the work left to do, and the frames so far."""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from tiltyard_engine.kernel.recording import NamedEntities, Recording
from tiltyard_engine.model import randomness
from tiltyard_engine.model.budget import (
    BYTE_WORK,
    MAX_STATE_BYTES,
    MAX_WORK,
    SCAN_WORK,
    SEATS_PER_GROUP,
    STEP_WORK,
)
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.frames import Changes, Trace
from tiltyard_engine.model.references import Key, encode_rows
from tiltyard_engine.model.rows import (
    Actor,
    Choice,
    Entity,
    Flow,
    Interruption,
    PendingEffects,
    Row,
    Run,
    Scope,
    Task,
    Zone,
    ZoneKey,
    replace,
)
from tiltyard_engine.model.rules import Definition, Rules, Step
from tiltyard_engine.model.state import ACTORS, EVERYONE, FLOW, PENDING_EFFECTS, RUN, CounterKey, State
from tiltyard_engine.model.values import Number
from tiltyard_protocol.frames import EngineFrame
from tiltyard_protocol.patch import Json

T = TypeVar("T")
FaultListener = Callable[[str], None]
"""Gets each fault of content that refuses no command, such as one that makes a card unplayable.
The message may name a hidden card, so it is not for players."""
# A state of fewer rows than this, none of them larger, is too small to be worth measuring.
_FEW_ROWS = 512
_LARGE_ROW_BYTES = 2048

ENGINE_BLOCKS: dict[str, tuple[Step, ...]] = {}


# Its one step brings the stats up to date. `mechanics/stats.py` registers it.
UPDATE_STATS_BLOCK = "$stats"


def engine_block(name: str, *steps: Step) -> str:
    """Register engine steps as a block. Stored states hold the name."""
    ENGINE_BLOCKS[name] = steps
    return name


class Transaction:
    """Effects never call one another: they `schedule` blocks. So the work that is left is always plain data,
    and can be stored in the state while a choice is open."""

    __slots__ = (
        "ageing",
        "agenda",
        "changed",
        "choices",
        "destroyed",
        "fresh_stats",
        "has_grown",
        "hidden_stat_givers",
        "interruptions",
        "just_scheduled",
        "largest_row",
        "listeners",
        "max_bytes",
        "mode",
        "must_check_defeats",
        "must_check_outcome",
        "on_fault",
        "recording",
        "replaced_rows",
        "rows",
        "rules",
        "stat_reads",
        "steps_left",
        "task",
        "viewer_groups",
        "work_left",
    )

    # Whether the rows are all of the game, and not only what one viewer knows.
    has_all_rows = True

    def __init__(
        self, rules: Rules, state: State, record: bool = False, on_fault: FaultListener | None = None
    ) -> None:
        self.rules = rules
        self.on_fault = on_fault
        self.rows = state.copy()
        self.mode = rules.modes[state[RUN].mode]
        self.listeners = rules.listeners
        self.changed: Changes = {}
        self.recording = Recording() if record else None
        self.steps_left = self.mode.spec.max_automatic_steps
        self.work_left = MAX_WORK
        self.max_bytes = MAX_STATE_BYTES
        # Each group of seats multiplies the work of a change, since every seat has a view to update.
        self.viewer_groups = 1
        if len(state[ACTORS].members) > SEATS_PER_GROUP:
            self.count_seats()
        # `close` measures the state only if a row has grown, or the largest row written (in bytes) is large.
        self.has_grown = False
        self.largest_row = 0
        self.task: Task | None = None
        self.just_scheduled: list[Task] = []
        self.agenda: list[Task] = []
        self.choices: dict[str, Choice] = {}
        self.destroyed: list[Key] = []
        self.ageing: tuple[Key, ...] = ()
        self.interruptions: list[Interruption] = []
        self.must_check_outcome = self.must_check_defeats = False
        # In a pack with stats: what each changed row was when the stats were last known to be right; the
        # stats that have yet to be written to their rows; and what the formulas of stats in this game read.
        self.replaced_rows: dict[Key, Row | None] | None = {} if rules.stats else None
        self.fresh_stats: dict[Key, dict[str, Number]] = {}
        self.stat_reads: int | None = None
        # The hidden abilities and relics that change one of `fresh_stats` which everyone sees.
        self.hidden_stat_givers: Sequence[Key] = ()
        if PENDING_EFFECTS in state:
            pending = state[PENDING_EFFECTS]
            self.agenda = [(block, index, dict(scope)) for block, index, scope in pending.agenda]
            self.choices = dict(pending.choices)
            self.destroyed = list(pending.destroyed)
            self.ageing = pending.ageing
            self.interruptions = list(pending.interruptions)
            self.must_check_outcome, self.must_check_defeats = pending.outcome_in_doubt, True

    def count_seats(self) -> None:
        seats = sum([self.rows[actor].actor.seat for actor in self.actors])
        self.viewer_groups = max(1, -(-seats // SEATS_PER_GROUP))

    def charge(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OverBudget

    def lift_limits(self) -> None:
        """For the engine's own work, where no content runs."""
        self.steps_left = self.work_left = self.max_bytes = sys.maxsize

    def put(self, key: Key, row: Row) -> None:
        if self.replaced_rows is not None:
            self.replaced_rows.setdefault(key, self.rows.get(key))
        self.rows[key] = self.changed[key] = row
        # The sizes of the usual rows are estimated, which saves encoding them.
        if type(row) is Entity:
            if row.attributes or row.pending or row.uses or row.tags or row.stats:
                size = self.rules.definitions[row.definition].shown_bytes + len(encode_rows(row))
            else:
                size = self.rules.definitions[row.definition].shown_bytes + 48 + 24 * len(row.resources)
            if size > self.largest_row:
                self.largest_row = size
        elif type(row) is Zone:
            size = 8 + 3 * len(row.members) // 2
        elif type(row) is int:
            return
        elif (size := len(encode_rows(row))) > self.largest_row:
            self.largest_row = size
        self.work_left -= BYTE_WORK * size * self.viewer_groups
        if self.work_left < 0:
            raise OverBudget

    def put_actor(self, key: str, actor: Actor) -> None:
        self.put(key, replace(self.rows[key], actor=actor))

    @property
    def flow(self) -> Flow:
        return self.rows[FLOW]

    @flow.setter
    def flow(self, flow: Flow) -> None:
        self.put(FLOW, flow)

    @property
    def run(self) -> Run:
        return self.rows[RUN]

    @run.setter
    def run(self, run: Run) -> None:
        self.put(RUN, run)

    def remove(self, key: Key) -> None:
        if self.replaced_rows is not None:
            self.replaced_rows.setdefault(key, self.rows[key])
        del self.rows[key]
        self.changed[key] = None

    def is_gone(self, entity: Key) -> bool:
        """Whether the entity has left the state."""
        return entity not in self.rows

    @property
    def actors(self) -> tuple[str, ...]:
        """In seat order, the defeated too."""
        return self.rows[ACTORS].members

    def members(self, zone: ZoneKey) -> tuple[Key, ...]:
        row = self.rows.get(zone)
        return row.members if row else ()

    def definition(self, entity: Key) -> Definition:
        return self.rules.definitions[self.rows[entity].definition]

    def take_numbers(self, counter: CounterKey, count: int) -> range:
        """The next `count` numbers of a counter."""
        last = self.rows.get(counter, 0)
        self.put(counter, last + count)
        return range(last + 1, last + count + 1)

    @property
    def in_battle(self) -> bool:
        return FLOW in self.rows and self.rows[FLOW].outcome is None

    def draw_below(self, stream: str, bounds: Sequence[int]) -> list[int]:
        self.charge(4 * STEP_WORK + 3 * SCAN_WORK * len(bounds))
        key = CounterKey(f"$random:{stream}")
        draws, counter = randomness.draw_below(self.rows[RUN].seed, stream, self.rows.get(key, 0), bounds)
        self.put(key, counter)
        return draws

    def sample(self, stream: str, items: Sequence[T], count: int) -> list[T]:
        self.charge(len(items))
        if len(items) < 2 or count < 1:
            return list(items[: max(count, 0)])
        bounds = range(len(items), max(len(items) - count, 0), -1)
        return randomness.pick_by_draws(items, self.draw_below(stream, bounds))

    def roll_chance(self, stream: str, chance: float) -> bool:
        if not 0 < chance < 1:
            return chance >= 1
        return self.draw_below(stream, [2**53])[0] < chance * 2**53

    def add_frame(
        self,
        frame: EngineFrame,
        named: NamedEntities | None = None,
        about: Entity | None = None,
        trace: Trace | None = None,
    ) -> None:
        """Add a frame for those who see `about`. Each of `named` is named only to those who see it."""
        if self.recording is not None:
            facts: Json = frame  # type: ignore[assignment]
            audience = about.seen_by if about else EVERYONE
            self.recording.add(self.changed, facts.pop("type"), facts, named, audience, trace)

    def add_frame_for(self, audience: str, frame: EngineFrame, named: NamedEntities | None = None) -> None:
        if self.recording is not None:
            facts: Json = frame  # type: ignore[assignment]
            self.recording.add(self.changed, facts.pop("type"), facts, named, audience, None)

    def add_secret_facts(self, viewer: str, facts: Json) -> None:
        """Tell one viewer more in the last frame."""
        if self.recording is not None:
            self.recording.frames[-1].secrets.setdefault(viewer, {}).update(facts)

    def update_stats(self) -> None:
        if self.replaced_rows or self.fresh_stats:
            ENGINE_BLOCKS[UPDATE_STATS_BLOCK][0](self, {})

    def schedule(self, block: str, scope: Scope) -> None:
        """Run a block between the current step and the next. The caller must not use `scope` again."""
        self.charge(STEP_WORK + len(scope))
        self.just_scheduled.append((block, 0, scope))

    def spend_steps(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise ContentFault(f"more than {self.mode.spec.max_automatic_steps} steps in one command")
        self.work_left -= STEP_WORK * steps
        if self.work_left < 0:
            raise OverBudget

    @property
    def is_waiting(self) -> bool:
        return any(choice.answer is None for choice in self.choices.values())

    def run_tasks(self) -> None:
        """Run what is scheduled until nothing is left, or a choice is open."""
        agenda, just_scheduled, blocks = self.agenda, self.just_scheduled, self.rules.blocks
        has_stats = self.replaced_rows is not None
        while True:
            if has_stats:
                self.update_stats()
            while just_scheduled:
                agenda.append(just_scheduled.pop())
            if not agenda or (self.choices and self.is_waiting):
                return
            block, index, scope = self.task = agenda.pop()
            steps = blocks[block]
            # Each waiting task will cost a step, so a trigger that doubles is stopped long before they run.
            self.spend_steps(1 if len(agenda) < self.steps_left else len(agenda) + 1)
            while index < len(steps):
                self.work_left -= STEP_WORK
                if steps[index](self, scope):
                    break
                index += 1
                if has_stats:
                    self.update_stats()
                if just_scheduled:
                    if index < len(steps):
                        agenda.append((block, index, scope))
                    break

    def close(self, before: State) -> State:
        """Return the new state. `before` is the state that the transaction began with."""
        if self.choices:
            for task in self.agenda:
                # One at a time, since tasks can share a large value that each will store.
                self.charge(len(encode_rows(task)))
            pending = tuple(self.agenda), self.choices, tuple(self.destroyed), self.ageing
            self.charge(STEP_WORK * len(self.choices) * len(self.agenda))
            self.put(
                PENDING_EFFECTS, PendingEffects(*pending, self.must_check_outcome, tuple(self.interruptions))
            )
            self.has_grown = True
        else:
            for key in self.destroyed:
                self.remove(key)
            if PENDING_EFFECTS in self.rows:
                self.remove(PENDING_EFFECTS)
        if self.has_grown or len(self.rows) > len(before):
            self._check_size(before)
        if self.recording is not None:
            self.recording.close(self.changed)
        return self.rows

    def _check_size(self, before: State) -> None:
        """Measuring takes as long as the state is large, so a few more small rows do not set it off."""
        rows, earlier_rows = len(self.rows) * self.viewer_groups, len(before) * self.viewer_groups
        if (
            self.largest_row * self.viewer_groups > _LARGE_ROW_BYTES
            or rows // _FEW_ROWS > earlier_rows // _FEW_ROWS
            or (self.has_grown and rows > _FEW_ROWS)
        ):
            most, size = self.max_bytes // self.viewer_groups, state_bytes(self.rules, self.rows)
            # A game that an earlier release let grow past the limit may go on, if it grows no more.
            if size > most and size > state_bytes(self.rules, before):
                raise ContentFault(f"a state of more than {most} bytes")


def state_bytes(rules: Rules, state: State) -> int:
    """As it is stored, with the attributes that its entities take from their definitions."""
    definitions = rules.definitions
    shown = [definitions[row.definition].shown_bytes for row in state.values() if type(row) is Entity]
    return len(encode_rows(state)) + sum(shown)

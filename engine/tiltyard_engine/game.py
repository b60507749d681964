"""One command's transaction: a private copy of the rows, the work left to do, and the frames so far."""

from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from tiltyard_engine import randomness
from tiltyard_engine.errors import ContentFault
from tiltyard_engine.recording import Named, Recording
from tiltyard_engine.rules import Definition, Rules, Step
from tiltyard_engine.state import FLOW, RUN, WORK, Choice, Entity, Row, Scope, State, Task, Work, Workings

T = TypeVar("T")
MOST_LOOP_ITEMS = 1_000_000

ROUTINES: dict[str, tuple[Step, ...]] = {}


def routine(name: str, *steps: Step) -> str:
    """Register engine steps as a block. Stored states hold the name."""
    ROUTINES[name] = steps
    return name


class Game:
    """Effects never call one another: they schedule blocks with `then`. So whatever is left to do is
    plain data at any moment, and a choice can wait in the state."""

    __slots__ = (
        "ageing",
        "agenda",
        "changed",
        "choices",
        "destroyed",
        "listeners",
        "loop_items",
        "mode",
        "outcome_in_doubt",
        "recording",
        "rows",
        "rules",
        "steps",
        "task",
        "upcoming",
    )

    def __init__(self, rules: Rules, state: State, record: bool = False) -> None:
        self.rules = rules
        self.rows = state.copy()
        self.mode = rules.modes[state[RUN].mode]
        self.listeners = rules.listeners
        self.changed: dict[str, Row | None] = {}
        self.recording = Recording() if record else None
        self.steps = self.mode.spec.max_automatic_steps
        self.loop_items = MOST_LOOP_ITEMS
        self.task: Task | None = None
        self.upcoming: list[Task] = []
        self.agenda: list[Task] = []
        self.choices: dict[str, Choice] = {}
        self.destroyed: list[str] = []
        self.ageing: tuple[str, ...] = ()
        self.outcome_in_doubt = False
        if WORK in state:
            work: Work = state[WORK]
            self.agenda = [(block, index, dict(scope)) for block, index, scope in work.agenda]
            self.choices = dict(work.choices)
            self.destroyed = list(work.destroyed)
            self.ageing = work.ageing
            self.outcome_in_doubt = work.outcome_in_doubt

    def put(self, key: str, row: Row) -> None:
        self.rows[key] = self.changed[key] = row

    def update(self, key: str, **changes: Any) -> None:
        self.rows[key] = self.changed[key] = replace(self.rows[key], **changes)

    def update_actor(self, actor: str, **changes: Any) -> None:
        self.update(actor, actor=replace(self.rows[actor].actor, **changes))

    def remove(self, key: str) -> None:
        del self.rows[key]
        self.changed[key] = None

    def members(self, zone: str) -> tuple[str, ...]:
        row = self.rows.get(zone)
        return row.members if row else ()

    def definition(self, entity: str) -> Definition:
        return self.rules.definitions[self.rows[entity].definition]

    def count_off(self, counter: str, count: int) -> range:
        """The next `count` numbers of a counter."""
        last = self.rows.get(counter, 0)
        self.put(counter, last + count)
        return range(last + 1, last + count + 1)

    @property
    def in_battle(self) -> bool:
        return FLOW in self.rows and self.rows[FLOW].outcome is None

    def draw_below(self, stream: str, bounds: Sequence[int]) -> list[int]:
        key = f"$random:{stream}"
        draws, counter = randomness.draw_below(self.rows[RUN].seed, stream, self.rows.get(key, 0), bounds)
        self.put(key, counter)
        return draws

    def sample(self, stream: str, items: Sequence[T], count: int) -> list[T]:
        if len(items) < 2 or count < 1:
            return list(items[: max(count, 0)])
        bounds = range(len(items), max(len(items) - count, 0), -1)
        return randomness.take(items, self.draw_below(stream, bounds))

    def happens(self, stream: str, chance: float) -> bool:
        if not 0 < chance < 1:
            return chance >= 1
        return self.draw_below(stream, [2**53])[0] < chance * 2**53

    def tell(
        self,
        frame_type: str,
        facts: dict[str, Any],
        named: Named | None = None,
        about: Entity | None = None,
        workings: Workings | None = None,
    ) -> None:
        """Add a frame for those who see `about`. Each of `named` is named only to those who see it."""
        if self.recording is not None:
            self.recording.add(self.changed, frame_type, facts, named, about, workings)

    def then(self, block: str, scope: Scope) -> None:
        """Run a block when the current step is done, before the next one. It becomes the scope's owner."""
        self.upcoming.append((block, 0, scope))

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise ContentFault(f"more than {self.mode.spec.max_automatic_steps} steps in one command")

    @property
    def is_waiting(self) -> bool:
        return any(choice.answer is None for choice in self.choices.values())

    def work(self) -> None:
        """Run what is scheduled until nothing is left, or a choice is open."""
        agenda, upcoming, blocks = self.agenda, self.upcoming, self.rules.blocks
        while True:
            while upcoming:
                agenda.append(upcoming.pop())
            if not agenda or (self.choices and self.is_waiting):
                return
            block, index, scope = self.task = agenda.pop()
            steps = blocks[block]
            # Each waiting task will cost a step, so a trigger that doubles is stopped long before they run.
            self.spend(1 if len(agenda) < self.steps else len(agenda) + 1)
            while index < len(steps):
                if steps[index](self, scope):
                    break
                index += 1
                if upcoming:
                    if index < len(steps):
                        agenda.append((block, index, scope))
                    break

    def close(self) -> State:
        """Return the new state."""
        if self.choices:
            pending = tuple(self.agenda), self.choices, tuple(self.destroyed), self.ageing
            self.put(WORK, Work(*pending, self.outcome_in_doubt))
        else:
            for key in self.destroyed:
                self.remove(key)
            if WORK in self.rows:
                self.remove(WORK)
        if self.recording is not None:
            self.recording.close(self.changed)
        return self.rows

"""Plays a game on from what one viewer knows. Where that is not enough it guesses, and notes from when on.

A hidden card is guessed to be a blank one, and a roll to be the middle one.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tiltyard_content.schema.entities import Card
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import MAX_WORK, SCAN_WORK, STEP_WORK
from tiltyard_engine.model.errors import ContentFault, UnknownToViewer
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Actor, Entity, Row, Zone, ZoneKey, replace
from tiltyard_engine.model.rules import Definition, Rules
from tiltyard_engine.model.state import NOBODY, PENDING_EFFECTS, State
from tiltyard_engine.visibility.knowledge import ViewerTransaction

# For one viewer's numbers. A commit has many viewers, so each gets only a part of a command's budget.
MAX_NUMBERS_WORK = MAX_WORK // 8
_BLANK = Definition("card:$blank", "card", "", Card(card_id=""))


class Knowledge:
    """What one viewer knows of a state. All its simulations share one budget."""

    def __init__(self, rules: Rules, state: State, viewer: str) -> None:
        self.viewer = viewer
        # Publishing an intent may roll, and only those that are published already are of interest.
        definitions = rules.definitions | {_BLANK.key: _BLANK}
        self.rules = dataclasses.replace(rules, definitions=definitions, has_intents=False)
        self.rows = ViewerTransaction(rules, state, viewer).rows
        # The effects that wait for a choice may hold hidden values, so they are left out.
        self.is_choosing = self.rows.pop(PENDING_EFFECTS, None) is not None
        self.work_left = MAX_NUMBERS_WORK
        self.zones_of_hidden = {
            member: ZoneKey(str(key))
            for key, zone in self.rows.items()
            if type(zone) is Zone
            for member in zone.members
            if member not in self.rows
        }

    @contextmanager
    def simulate(self, tx: "Simulation") -> Iterator[None]:
        """A fault of content, or a read that cannot even be guessed, ends the block and sets `has_failed`."""
        tx.work_left -= STEP_WORK + SCAN_WORK * len(self.rows)
        try:
            yield
        except (ContentFault, UnknownToViewer):
            tx.has_failed = True
            tx.note_guess()
        self.work_left = tx.work_left


class _GuessedRows(State):
    guess_row: Callable[[Key], Row]

    def __missing__(self, key: Key) -> Row:
        return self.guess_row(key)


class Simulation(Transaction):
    __slots__ = ("_knowledge", "exact_frames", "frames", "has_failed")
    has_all_rows = False

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge.rules, knowledge.rows, record=True)
        assert self.recording is not None
        self.frames: list[Frame] = self.recording.frames
        # How many frames came before the first guess. It is None while there has been none.
        self.exact_frames: int | None = 0 if knowledge.is_choosing else None
        self.has_failed = False
        self.work_left = knowledge.work_left
        self._knowledge = knowledge
        rows = self.rows = _GuessedRows(self.rows)
        rows.guess_row = self._guess_row

    def note_guess(self) -> None:
        if self.exact_frames is None:
            self.exact_frames = len(self.frames)

    def is_exact_until(self, frame_count: int) -> bool:
        return self.exact_frames is None or frame_count <= self.exact_frames

    def is_gone(self, entity: Key) -> bool:
        if entity in self.rows:
            return False
        if type(entity) is not Ref and entity not in self._knowledge.rows.hidden_units:
            return True
        self._guess_row(entity)
        return False

    def remove(self, key: Key) -> None:
        if key in self.rows:
            super().remove(key)

    def draw_below(self, stream: str, bounds: Sequence[int]) -> list[int]:
        self.charge(SCAN_WORK * len(bounds))
        self.note_guess()
        return [bound // 2 for bound in bounds]

    def _guess_row(self, key: Key) -> Entity:
        if type(key) is not Ref and key not in self._knowledge.rows.hidden_units:
            raise KeyError(key)
        if not (zone := self._knowledge.zones_of_hidden.get(key)):
            raise UnknownToViewer("hidden")
        self.note_guess()
        return Entity(_BLANK.key, zone, zone.partition("/")[0], NOBODY, "")


class SimulationWithoutDefeat(Simulation):
    """Players stay standing, so that the blows after a lethal one still get their numbers."""

    __slots__ = ()

    def put_actor(self, key: str, actor: Actor) -> None:
        if actor.seat and not actor.alive:
            self.note_guess()
            actor = replace(actor, alive=True)
        super().put_actor(key, actor)

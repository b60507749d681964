"""A game in this process, with no server."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard_bots.arenas import Arena
from tiltyard_engine import (
    Rules,
    Views,
    awaited_seats,
    is_unattended,
    legal_actions,
    new_run,
    run_status,
    seats,
    step,
)
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import FLOW, OWNER, RUN, SPECTATOR, SYSTEM, State
from tiltyard_protocol.commands import ADVANCE, START_ENCOUNTER
from tiltyard_protocol.frames import Frame as WireFrame
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import Outcome, View


class Command(NamedTuple):
    seat: str
    type: str
    payload: Json


class Match:
    """One moment of a game. It never changes: `step` returns the next, so keeping one is cloning it."""

    def __init__(self, arena: Arena, state: State, records: bool, log: Iterable[Command] = ()) -> None:
        self.arena = arena
        # Holds every secret. A policy gets `view` instead.
        self.state = state
        # The frames of the last step, before redaction.
        self.recorded: list[Frame] = []
        self._records = records
        self._before = state
        # Linked from the newest back, so that branches share their past.
        self._log: tuple[Any, ...] = ()
        for command in log:
            self._log = command, self._log

    @classmethod
    def opening(cls, arena: Arena, seed: int | str, frames: bool = False) -> Match:
        """The run as it is created, before any command."""
        state, _ = new_run(arena.rules, arena.mode_id, str(seed), arena.options, arena.encounter_id)
        return cls(arena, state, frames)

    @classmethod
    def start(cls, arena: Arena, seed: int | str, frames: bool = False) -> Match:
        return cls.opening(arena, seed, frames).proceed()

    @property
    def rules(self) -> Rules:
        return self.arena.rules

    @property
    def seats(self) -> list[str]:
        return seats(self.state)

    @property
    def awaited(self) -> tuple[str, ...]:
        """The seats that the game waits for. Empty once it is over."""
        return awaited_seats(self.state)

    @property
    def outcome(self) -> Outcome | None:
        """The winning and losing sides and the reason, once the run is over."""
        return run_status(self.state).run_outcome

    @property
    def commands(self) -> list[Command]:
        commands, link = [], self._log
        while link:
            command, link = link
            commands.append(command)
        return commands[::-1]

    @property
    def due(self) -> Command | None:
        """The command that a server or the run's owner would send now."""
        if FLOW not in self.state and not self.state[RUN].stage and not self.state[RUN].outcome:
            return Command(OWNER, START_ENCOUNTER, {})
        return Command(SYSTEM, ADVANCE, {}) if is_unattended(self.state) else None

    def reward(self, seat: str) -> int:
        """1 once the seat has won, -1 once it has lost, and 0 otherwise."""
        outcome, side = self.state[RUN].outcome, self.state[seat].actor.side
        return int(side in outcome.winners) - int(side in outcome.losers) if outcome else 0

    def view(self, viewer: str = SPECTATOR) -> View:
        """What a socket of this seat would hold. Do not change it."""
        return self._views.view(viewer)

    def hash(self, viewer: str = SPECTATOR) -> str:
        return self._views.hash(viewer)

    def legal_actions(self, seat: str) -> list[LegalAction]:
        return legal_actions(self.rules, self.state, seat)

    def frames(self, viewer: str = SPECTATOR) -> list[WireFrame]:
        """What the last step would have sent this viewer."""
        if not self._records:
            raise ValueError("this match keeps no frames; start it with frames=True")
        return Views(self.rules, self._before).advance(self.recorded).frames(viewer)

    def step(self, seat: str, action: LegalAction) -> Match:
        """Take an action, and play on until a seat must decide. Raises `Rejection`."""
        return self.obey(Command(seat, action["type"], action.get("payload", {}))).proceed()

    def obey(self, command: Command) -> Match:
        """Carry out exactly one command."""
        state, frames = step(self.rules, self.state, *command, record=self._records)
        following = Match(self.arena, state, self._records)
        following.recorded, following._before, following._log = frames, self.state, (command, self._log)
        return following

    def proceed(self) -> Match:
        """Carry out all that is `due`, as part of the last step."""
        match, frames = self, list(self.recorded)
        while command := match.due:
            match = match.obey(command)
            frames += match.recorded
        if match is not self:
            match.recorded, match._before = frames, self._before
        return match

    @cached_property
    def _views(self) -> Views:
        return Views(self.rules, self.state)

    def __reduce__(self) -> tuple[Any, ...]:
        last_step = {"recorded": self.recorded, "_before": self._before}
        return Match, (self.arena, self.state, self._records, self.commands), last_step

    def __deepcopy__(self, memo: object) -> Match:
        return self

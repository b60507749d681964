"""A game in this process, with no server."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard_bots.evaluation import result_for
from tiltyard_bots.loading import Arena
from tiltyard_engine import (
    Rules,
    Views,
    awaited_seats,
    is_unattended,
    legal_actions,
    missing_loadouts,
    new_run,
    run_status,
    seats,
    step,
)
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import FLOW, OWNER, RUN, SPECTATOR, SYSTEM, State
from tiltyard_protocol.commands import ADVANCE, SET_LOADOUT, START_ENCOUNTER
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

    def __init__(
        self, arena: Arena, state: State, keeps_frames: bool, commands: Iterable[Command] = ()
    ) -> None:
        self.arena = arena
        # The state includes hidden cards, so a policy gets `view` instead.
        self.state = state
        # The frames of the last step, before redaction.
        self.raw_frames: list[Frame] = []
        self._keeps_frames = keeps_frames
        self._previous_state = state
        # A linked list of commands, the newest first, so that branches share their common past.
        self._history: tuple[Any, ...] = ()
        for command in commands:
            self._history = command, self._history

    @classmethod
    def create(cls, arena: Arena, seed: int | str, frames: bool = False) -> Match:
        """The run as it is created, before any command."""
        state, _ = new_run(arena.rules, arena.mode_id, str(seed), arena.options, arena.encounter_id)
        return cls(arena, state, frames)

    @classmethod
    def start(cls, arena: Arena, seed: int | str, frames: bool = False) -> Match:
        return cls.create(arena, seed, frames).apply_automatic_commands()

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
        return run_status(self.state).run_outcome if self.state[RUN].outcome else None

    @property
    def commands(self) -> list[Command]:
        commands, link = [], self._history
        while link:
            command, link = link
            commands.append(command)
        return commands[::-1]

    @property
    def automatic_command(self) -> Command | None:
        """The command that a server or the run's owner would send now."""
        if missing := missing_loadouts(self.state):
            seat = missing[0]
            return Command(
                SYSTEM, SET_LOADOUT, {"seatId": seat, "loadout": self.arena.loadouts.get(seat, {})}
            )
        if FLOW not in self.state and not self.state[RUN].stage and not self.state[RUN].outcome:
            return Command(OWNER, START_ENCOUNTER, {})
        return Command(SYSTEM, ADVANCE, {}) if is_unattended(self.state) else None

    def reward(self, seat: str) -> int:
        """1 once the seat has won, -1 once it has lost, and 0 otherwise."""
        return result_for(self.state[seat].actor.side, self.state[RUN].outcome)

    def view(self, viewer: str = SPECTATOR) -> View:
        """What a socket of this seat would hold. Do not change it."""
        return self._views.view(viewer)

    def hash(self, viewer: str = SPECTATOR) -> str:
        return self._views.hash(viewer)

    def legal_actions(self, seat: str) -> list[LegalAction]:
        return legal_actions(self.rules, self.state, seat)

    def frames(self, viewer: str = SPECTATOR) -> list[WireFrame]:
        """What the last step would have sent this viewer."""
        if not self._keeps_frames:
            raise ValueError("this match keeps no frames; start it with frames=True")
        return Views(self.rules, self._previous_state).advance(self.raw_frames).frames(viewer)

    def step(self, seat: str, action: LegalAction) -> Match:
        """Take an action, and play on until a seat must decide. Raises `Rejection`."""
        return self.apply(Command(seat, action["type"], action.get("payload", {}))).apply_automatic_commands()

    def apply(self, command: Command) -> Match:
        """Apply exactly one command."""
        state, frames = step(self.rules, self.state, *command, record=self._keeps_frames)
        next_match = Match(self.arena, state, self._keeps_frames)
        next_match.raw_frames, next_match._previous_state, next_match._history = (
            frames,
            self.state,
            (command, self._history),
        )
        return next_match

    def apply_automatic_commands(self) -> Match:
        """Apply each `automatic_command`. Their frames count as part of the last step."""
        match, frames = self, list(self.raw_frames)
        while command := match.automatic_command:
            match = match.apply(command)
            frames += match.raw_frames
        if match is not self:
            match.raw_frames, match._previous_state = frames, self._previous_state
        return match

    @cached_property
    def _views(self) -> Views:
        return Views(self.rules, self.state)

    def __reduce__(self) -> tuple[Any, ...]:
        last_step = {"raw_frames": self.raw_frames, "_previous_state": self._previous_state}
        return Match, (self.arena, self.state, self._keeps_frames, self.commands), last_step

    def __deepcopy__(self, memo: object) -> Match:
        return self

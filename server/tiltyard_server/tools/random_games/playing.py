"""Plays one seeded game with random legal moves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from tiltyard_bots.moves import PASSING_COMMANDS
from tiltyard_client import complete
from tiltyard_engine import (
    Rejection,
    Rules,
    Views,
    awaited_seats,
    is_unattended,
    legal_actions,
    missing_loadouts,
    new_run,
    step,
)
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, RUN, SYSTEM, State
from tiltyard_engine.replays import Position, Replay, append_command
from tiltyard_protocol.commands import ADVANCE, SET_LOADOUT, START_ENCOUNTER
from tiltyard_protocol.patch import Json
from tiltyard_server.tools.random_games.loadouts import random_loadout

MAX_COMMANDS = 2000
# The weight of ending a turn or passing, where any other move has 1. A player who passes less sees more.
_PASSING_WEIGHT = 0.2

Command = tuple[str, str, Json]


class Opening(NamedTuple):
    """One encounter or, without one, a whole run of the mode."""

    mode_id: str
    encounter_id: str | None = None

    def __str__(self) -> str:
        return f"encounter {self.encounter_id}" if self.encounter_id else f"mode {self.mode_id}"


def openings_of(rules: Rules) -> list[Opening]:
    """A mode with neither a map nor an opening encounter is played only through its encounters."""
    modes = [id for id, mode in rules.modes.items() if mode.spec.map_id or mode.spec.opening_encounter_id]
    return [*(Opening(one.spec.mode_id, id) for id, one in rules.encounters.items()), *map(Opening, modes)]


@dataclass
class RandomGame:
    rules: Rules
    opening: Opening
    seed: str
    options: dict[str, str] = field(default_factory=dict)
    # If a command failed, it is the last.
    commands: list[Command] = field(default_factory=list)
    failure: str = ""
    is_over: bool = False
    # The faults that kept a move from being offered.
    move_faults: list[str] = field(default_factory=list)

    def play(self, on_state: Callable[[State], None]) -> None:
        dice, (mode_id, encounter_id) = Random(self.seed), self.opening
        self.options = {
            one.option_id: dice.choice(one.values) for one in self.rules.modes[mode_id].spec.options
        }
        try:
            state, _ = new_run(self.rules, mode_id, self.seed, self.options, encounter_id, self._note_fault)
            while not state[RUN].outcome and len(self.commands) < MAX_COMMANDS:
                on_state(state)
                self.commands.append(self._next_command(state, dice))
                state, _ = step(self.rules, state, *self.commands[-1], False, self._note_fault)
            on_state(state)
            self.is_over = state[RUN].outcome is not None
        except Rejection as rejection:
            self.failure = rejection.detail
        except Exception as error:
            self.failure = f"a bug of the engine caused {error!r}"

    def replay(self) -> Replay:
        """It names no revision and has no hashes, so it plays through once the pack is mended."""
        mode_id, encounter_id = self.opening
        replay = Replay(
            seed=self.seed,
            pack=self.rules.pack.pack_id,
            mode=mode_id,
            encounter=encounter_id,
            options=self.options,
            engine=ENGINE_VERSION,
            actions=[],
        )
        if self.commands:
            state, _ = new_run(self.rules, mode_id, self.seed, self.options, encounter_id)
            position = Position(self.rules, state, Views(self.rules, state))
            for command in self.commands[:-1]:
                append_command(replay, position, *command)
                position = position.after(*command)
            append_command(replay, position, *self.commands[-1])
        return replay

    def _note_fault(self, fault: str) -> None:
        if fault not in self.move_faults:
            self.move_faults.append(fault)

    def _next_command(self, state: State, dice: Random) -> Command:
        for seat in missing_loadouts(state):
            loadout = random_loadout(self.rules, self.opening.mode_id, self.options, dice)
            return SYSTEM, SET_LOADOUT, {"seatId": seat, "loadout": loadout}
        if not (waiting := awaited_seats(state)):
            return (SYSTEM, ADVANCE, {}) if is_unattended(state) else (OWNER, START_ENCOUNTER, {})
        seat = dice.choice(waiting)
        actions = legal_actions(self.rules, state, seat, self._note_fault)
        if not actions:
            raise Rejection("illegal", f"the game waits for {seat}, who has no legal move")
        weights = [_PASSING_WEIGHT if action["type"] in PASSING_COMMANDS else 1 for action in actions]
        action = complete(dice.choices(actions, weights)[0], dice)
        return seat, action["type"], action["payload"]

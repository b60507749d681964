"""A seeded random player, and every game of the shipped packs that it can be set to play."""

from functools import cache
from itertools import islice
from random import Random
from typing import NamedTuple

from tiltyard_content.loader import load_pack
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import (
    awaited_seats,
    compile_pack,
    is_unattended,
    legal_actions,
    loadout_faults,
    missing_loadouts,
    new_run,
    run_status,
    step,
)
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import OWNER, RUN, SYSTEM, State

PACKS = {folder.name: folder for folder in shipped_packs()}
COMMANDS_OF_AN_ENCOUNTER = 150
COMMANDS_OF_A_MODE = 400


class Command(NamedTuple):
    seat: str
    type: str
    payload: dict


class Moment(NamedTuple):
    """One accepted command."""

    before: State
    command: Command
    after: State
    frames: list[Frame]


class Opening(NamedTuple):
    """A way to begin a run: one encounter or, without one, all that the mode has."""

    pack: str
    mode: str
    encounter: str | None = None

    def __str__(self):
        return f"{self.pack}:{self.encounter or f'mode:{self.mode}'}"

    @property
    def rules(self):
        return shipped_rules(self.pack)

    def begin(self, seed, rules=None):
        """The run's first state. The seed also picks the mode's options."""
        rules, dice = rules or self.rules, Random(seed)
        options = {o.option_id: dice.choice(o.values) for o in rules.modes[self.mode].spec.options}
        return new_run(rules, self.mode, f"secret-seed-{seed}", options, self.encounter)[0]

    def play(self, seed):
        return play(self.rules, self.begin(seed), seed)


@cache
def shipped_rules(pack):
    return compile_pack(load_pack(PACKS[pack]).pack)


def shipped_openings():
    """Every encounter, and every mode that has a map or an opening encounter."""
    openings = []
    for name, folder in PACKS.items():
        pack = load_pack(folder).pack
        openings += [Opening(name, e.mode_id, e.encounter_id) for e in pack.encounters]
        openings += [Opening(name, m.mode_id) for m in pack.modes if m.map_id or m.opening_encounter_id]
    return openings


def filled(action, dice):
    """The payload of a legal action, with its `choose` filled in at random."""
    return action["payload"] | {
        form["field"]: dice.sample(form["options"], dice.randint(form["min"], form["max"]))
        for form in action.get("choose", ())
    }


def random_command(rules, state, dice):
    """Any legal action with equal chance, or what the server or the owner would send. None at the end."""
    if run_status(state).run_outcome:
        return None
    for seat in missing_loadouts(state):
        legal = [id for id in rules.presets if not loadout_faults(rules, state[RUN].mode, Loadout(id))]
        return Command(
            SYSTEM,
            "SET_LOADOUT",
            {"seatId": seat, "loadout": {"presetId": dice.choice(legal)} if legal else {}},
        )
    if waiting := awaited_seats(state):
        seat = dice.choice(waiting)
        action = dice.choice(legal_actions(rules, state, seat))
        return Command(seat, action["type"], filled(action, dice))
    return Command(SYSTEM, "ADVANCE", {}) if is_unattended(state) else Command(OWNER, "START_ENCOUNTER", {})


def play(rules, state, seed):
    """Yield each `Moment` of a random game from `state` to the end of its run."""
    dice = Random(seed)
    while command := random_command(rules, state, dice):
        after, frames = step(rules, state, *command)
        yield Moment(state, command, after, frames)
        state = after


@cache
def sample_games(opening):
    """Games from seed 1 on, the last cut short, that have a fixed number of commands between them."""
    games, left = [], COMMANDS_OF_AN_ENCOUNTER if opening.encounter else COMMANDS_OF_A_MODE
    while left:
        games.append(list(islice(opening.play(len(games) + 1), left)))
        left -= len(games[-1])
    return games

"""The engine alone: commands per CPU-second in each game, and how the cost grows with a game's size.

Usage: python bench/engine.py [units]

It exits with 1 if a full field of minions misses a target. With `units`, it measures only that.
"""

import json
import sys
from collections.abc import Callable
from math import inf
from random import Random
from time import process_time

from msgspec.structs import replace

from tiltyard_bots.loading import Arena, load_arena
from tiltyard_bots.match import Match
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema import Pack
from tiltyard_content.schema.effects import Heal
from tiltyard_content.schema.entities import Copies, Relic, Rule
from tiltyard_content.schema.modes import Participant
from tiltyard_engine import Views, awaited_seats, prompt, seats, step
from tiltyard_server.process import tune_garbage_collector

COMMANDS = 2000
REPEATS = 7
# One side's minions. The drummer's aura reaches its neighbours, and the sergeant's the whole line.
LINE = ("turnip_knight", "camp_drummer", "quarry_ox", "colour_sergeant", "tin_fencer", "ditch_rat", "levy")
COMMANDS_OF_A_FULL_FIELD = 200
MOST_TIMES_A_DUEL = 3
MOST_GROWTH = 12

Game = tuple[Arena, int, list[tuple[str, str, dict[str, object]]]]


def record(
    arena: Arena, pick: Callable[[Random, list[dict]], dict], least: int = COMMANDS, longest: float = inf
) -> list[Game]:
    """Games worked out beforehand, so that choosing a command is not timed. Together they have `least`
    commands or more, and each is cut off at `longest`."""
    games: list[Game] = []
    while sum(len(commands) for _, _, commands in games) < least:
        seed = len(games)
        match, dice = Match.start(arena, seed), Random(seed)
        while match.awaited and len(match.commands) < longest:
            seat = match.awaited[0]
            action = pick(dice, match.legal_actions(seat))
            picks = {c["field"]: dice.sample(c["options"], c["max"]) for c in action.get("choose", ())}
            match = match.step(seat, action | {"payload": action["payload"] | picks})
        games.append((arena, seed, list(match.commands)))
    return games


def bare(arena: Arena, seed: int, commands: list) -> None:
    rules, state = arena.rules, Match.create(arena, seed).state
    for seat, type, payload in commands:
        state, _ = step(rules, state, seat, type, payload, record=False)


def served(arena: Arena, seed: int, commands: list) -> None:
    """All that a server asks of the engine: frames, every seat's patches and hash, and the prompt."""
    rules, state = arena.rules, Match.create(arena, seed).state
    views = Views(rules, state)
    for command in commands:
        state, frames = step(rules, state, *command)
        telling = views.advance(frames)
        for seat in seats(state):
            telling.frames(seat)
            views.hash(seat)
        for seat in awaited_seats(state):
            prompt(rules, state, seat)


def microseconds(play: Callable[..., None], games: list[Game]) -> float:
    """A command's share of the median run, the games' set-up included."""
    times = []
    for _ in range(REPEATS):
        started = process_time()
        for game in games:
            play(*game)
        times.append(process_time() - started)
    return sorted(times)[REPEATS // 2] * 1e6 / sum(len(commands) for _, _, commands in games)


def report(name: str, games: list[Game]) -> float:
    """Return the microseconds of a served command."""
    without, with_all = microseconds(bare, games), microseconds(served, games)
    figures = {
        "commands_per_cpu_s": round(1e6 / without),
        "bare_us": round(without, 1),
        "served_us": round(with_all, 1),
    }
    print(json.dumps({"engine": name, **figures}), flush=True)
    return with_all


def more_cards(pack: Pack) -> Pack:
    deck = (Copies("strike", 100), Copies("defend", 100))
    return replace(pack, entities=(replace(pack.entities[0], deck=deck),))


def with_rules(pack: Pack, count: int) -> Pack:
    """Each fighter holds one of `count` relics, which all listen to the same event."""
    rule = Rule((Heal(target_resource="energy", amount=0),), on="damage.taken")
    relics = tuple(Relic(f"relic_{number}", rules=(rule,)) for number in range(count))
    return replace(pack, relics=relics, entities=(replace(pack.entities[0], relics=("relic_0",)),))


def more_actors(pack: Pack) -> Pack:
    (encounter,) = pack.encounters
    cast = tuple(
        replace(p, instance_id=f"{p.side_id}_{n}") for n in range(10) for p in encounter.participants
    )
    modes = (replace(pack.modes[0], max_seats=len(cast)),)
    return replace(pack, modes=modes, encounters=(replace(encounter, participants=cast),))


def with_full_field(pack: Pack, lines: int) -> Pack:
    """Each side starts with `LINE` so many times. Nobody falls, so every command meets all the minions."""
    (encounter,), (mode,), size = pack.encounters, pack.modes, lines * len(LINE)
    minions = tuple(
        Participant(f"{hero.instance_id}_{name}_{place}", name, commander=hero.instance_id)
        for hero in encounter.participants
        for place, name in enumerate(LINE * lines)
    )
    return replace(
        pack,
        entities=tuple(replace(one, stats=one.stats | {"maxHealth": 10_000}) for one in pack.entities),
        modes=(replace(mode, max_units=size, values=mode.values | {"line": size}),),
        encounters=(replace(encounter, participants=encounter.participants + minions),),
    )


def full_field_games(lines: int) -> list[Game]:
    """A larger field gets fewer commands, so that it takes about as long."""
    pack = with_full_field(load_arena("warband").rules.pack, lines)
    return record(
        Arena(encode_pack(pack), "warband"), Random.choice, COMMANDS // lines, COMMANDS_OF_A_FULL_FIELD
    )


def compare_units() -> bool:
    """Return whether both targets are met."""
    # As in a server. With Python's defaults, the collector would go over a long prompt many times.
    tune_garbage_collector()
    duel_us = report("tiltyard, duel", record(load_arena("duel"), Random.choice))
    few, many = (
        report(f"tiltyard, warband with {2 * lines * len(LINE)} minions", full_field_games(lines))
        for lines in (1, 10)
    )
    ratios = {"times_a_duel": round(few / duel_us, 2), "growth_for_ten_times": round(many / few, 2)}
    print(json.dumps({"units": "warband", **ratios}))
    return few <= MOST_TIMES_A_DUEL * duel_us and many <= MOST_GROWTH * few


def first(dice: Random, actions: list[dict]) -> dict:
    return actions[0]


def measure_other_games() -> None:
    duel = load_arena("bench-duel")
    report("tiltyard, bench-duel", record(duel, first))
    for name in ("warband", "crypt", "warlords", "clover"):
        report(f"tiltyard, {name}", record(load_arena(name), Random.choice))
    pack = duel.rules.pack
    for name, larger in {
        "200 cards a deck": more_cards(pack),
        "100 rules": with_rules(pack, 100),
        "1,000 rules": with_rules(pack, 1000),
        "20 actors": more_actors(pack),
    }.items():
        report(f"tiltyard, bench-duel with {name}", record(Arena(encode_pack(larger), "bench-duel"), first))


if __name__ == "__main__":
    if sys.argv[1:] != ["units"]:
        measure_other_games()
    sys.exit(0 if compare_units() else 1)

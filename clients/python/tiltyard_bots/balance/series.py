"""A series of games, spread over the cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Thread

from tiltyard_bots.arenas import Arena
from tiltyard_bots.balance.games import Fixture, Record, play_game
from tiltyard_bots.match import Match
from tiltyard_bots.naming import find_policy

# ProcessPoolExecutor refuses more.
_MOST_WORKERS_ON_WINDOWS = 61

_arena: Arena


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def schedule(arena: Arena, bots: Sequence[str], games: int, seed: int | str) -> list[Fixture]:
    """Different bots play each seed once for each of them, moving on by one seat every time."""
    for bot in bots:
        find_policy(bot)
    seats = Match.start(arena, seed).seats
    rotations = len(bots) if len(set(bots)) > 1 else 1
    return [
        Fixture(
            number,
            f"{seed}-{number // rotations}",
            {seat: bots[(place + number) % len(bots)] for place, seat in enumerate(seats)},
        )
        for number in range(games)
    ]


def play_series(arena: Arena, fixtures: Sequence[Fixture], workers: int = 1) -> Iterator[Record]:
    """The records come in order, and are the same for any number of workers."""
    workers = min(workers, len(fixtures))
    if sys.platform == "win32":
        workers = min(workers, _MOST_WORKERS_ON_WINDOWS)
    if workers <= 1:
        yield from (play_game(arena, fixture) for fixture in fixtures)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _settle_in, (arena,))
    try:
        yield from pool.map(_play, fixtures)
    finally:
        pool.shutdown(cancel_futures=True)


def _settle_in(arena: Arena) -> None:
    global _arena
    _arena = arena
    # Ctrl-C reaches the workers too, and they have nothing to say about it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A pool's worker would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play(fixture: Fixture) -> Record:
    return play_game(_arena, fixture)

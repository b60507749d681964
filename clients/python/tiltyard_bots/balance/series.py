"""A series of games, spread over the cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Thread

from tiltyard_bots.balance.games import play_game
from tiltyard_bots.balance.records import GameRecord, ScheduledGame
from tiltyard_bots.loading import Arena
from tiltyard_bots.match import Match
from tiltyard_bots.registry import find_policy

# ProcessPoolExecutor refuses more workers there.
_MAX_WORKERS_ON_WINDOWS = 61

_worker_arena: Arena


def count_cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def schedule_games(
    arena: Arena, bots: Sequence[str], game_count: int, seed: int | str
) -> list[ScheduledGame]:
    """If the bots differ, each seed is played once for each bot, and the bots rotate through the seats."""
    for bot in bots:
        find_policy(bot)
    seats = Match.start(arena, seed).seats
    rotations = len(bots) if len(set(bots)) > 1 else 1
    return [
        ScheduledGame(
            number,
            f"{seed}-{number // rotations}",
            {seat: bots[(position + number) % len(bots)] for position, seat in enumerate(seats)},
        )
        for number in range(game_count)
    ]


def play_series(arena: Arena, games: Sequence[ScheduledGame], workers: int = 1) -> Iterator[GameRecord]:
    """The records come in order, and are the same for any number of workers."""
    workers = min(workers, len(games))
    if sys.platform == "win32":
        workers = min(workers, _MAX_WORKERS_ON_WINDOWS)
    if workers <= 1:
        yield from (play_game(arena, game) for game in games)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _init_worker, (arena,))
    try:
        yield from pool.map(_play_in_worker, games)
    finally:
        pool.shutdown(cancel_futures=True)


def _init_worker(arena: Arena) -> None:
    global _worker_arena
    _worker_arena = arena
    # Ctrl-C reaches the workers too. They should exit without printing a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Without this, a worker would wait for ever after its parent is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_in_worker(game: ScheduledGame) -> GameRecord:
    return play_game(_worker_arena, game)

"""A series of games, spread over the cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, combinations_with_replacement, cycle, islice
from threading import Thread

from tiltyard_bots.balance.games import play_game
from tiltyard_bots.balance.records import GameRecord, ScheduledGame
from tiltyard_bots.loading import Arena
from tiltyard_bots.loadouts import check_presets
from tiltyard_bots.match import Match
from tiltyard_bots.registry import find_policy

# ProcessPoolExecutor refuses more workers there.
_MAX_WORKERS_ON_WINDOWS = 61

_worker_arena: Arena


def count_cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def schedule_games(
    arena: Arena, bots: Sequence[str], game_count: int, seed: int | str, presets: Sequence[str] = ()
) -> list[ScheduledGame]:
    """If the bots differ, each seed is played once for each bot, and the bots rotate through the seats.

    `presets` meet each other in turn, and rotate likewise. A seat that has a loadout keeps it.
    """
    for bot in bots:
        find_policy(bot)
    seats = Match.start(arena, seed).seats
    free_seats = [seat for seat in seats if seat not in arena.loadouts] if presets else []
    if presets and not free_seats:
        raise ValueError("no seat is left for the presets")
    ids = check_presets(arena, presets) if presets else []
    choose = combinations if len(ids) >= len(free_seats) else combinations_with_replacement
    bot_shifts = range(len(bots) if len(set(bots)) > 1 else 1)
    games = (
        (f"{seed}-{number}", _rotate(bots, seats, bot_shift), _rotate(meeting, free_seats, preset_shift))
        for number, meeting in enumerate(cycle(choose(ids, len(free_seats))))
        for preset_shift in range(len(meeting) if len(set(meeting)) > 1 else 1)
        for bot_shift in bot_shifts
    )
    return [ScheduledGame(number, *game) for number, game in enumerate(islice(games, game_count))]


def _rotate(items: Sequence[str], seats: list[str], shift: int) -> dict[str, str]:
    return {seat: items[(position + shift) % len(items)] for position, seat in enumerate(seats)}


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

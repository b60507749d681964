"""The clock and the sources of randomness. Tests replace them, so that a simulation repeats exactly."""

import asyncio
import secrets
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol


class Timer(Protocol):
    def when(self) -> float: ...

    def cancel(self) -> None: ...


class GameClock(Protocol):
    """The part of an event loop that games' deadlines and delays run on."""

    def time(self) -> float: ...

    def call_later(self, delay: float, callback: Callable[[], object], /) -> Timer: ...


@dataclass(frozen=True)
class Environment:
    # Seconds since the epoch.
    now: Callable[[], float] = time.time
    game_clock: Callable[[], GameClock] = asyncio.get_running_loop
    new_id: Callable[[], str] = lambda: str(uuid.uuid4())
    new_seed: Callable[[], str] = lambda: secrets.token_hex(32)

    async def sleep(self, seconds: float) -> None:
        """On the games' clock."""
        is_due = asyncio.Event()
        timer = self.game_clock().call_later(seconds, is_due.set)
        try:
            await is_due.wait()
        finally:
            timer.cancel()

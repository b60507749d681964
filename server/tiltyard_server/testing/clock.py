"""A clock for games that moves only when a test moves it."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

# Each step goes this much further, so that no rounding error leaves a deadline just ahead.
MARGIN_SECONDS = 1e-6


@dataclass(eq=False)
class _Timer:
    due: float
    callback: Callable[[], object]
    pending: list["_Timer"]

    def when(self) -> float:
        return self.due

    def cancel(self) -> None:
        if self in self.pending:
            self.pending.remove(self)


class ManualClock:
    """A `GameClock`."""

    def __init__(self) -> None:
        self._started_at = int(time.time())
        self._seconds = 0.0
        self._timers: list[_Timer] = []

    def now(self) -> float:
        """Seconds since the epoch."""
        return self._started_at + self._seconds

    def time(self) -> float:
        return self._seconds

    def call_later(self, delay: float, callback: Callable[[], object], /) -> _Timer:
        self._timers.append(timer := _Timer(self._seconds + delay, callback, self._timers))
        return timer

    async def advance(self, seconds: float, finish_work: Callable[[], Awaitable[None]]) -> None:
        """It stops at each timer until `finish_work` returns, since that work may set the next."""
        if not 0 <= seconds < float("inf"):
            raise ValueError(f"the clock moves forward by a finite time, unlike {seconds}")
        end = self._seconds + seconds + MARGIN_SECONDS
        await finish_work()
        while (timer := min(self._timers, key=_Timer.when, default=None)) and timer.due <= end:
            self._seconds = max(self._seconds, timer.due) + MARGIN_SECONDS
            end += MARGIN_SECONDS
            timer.cancel()
            timer.callback()
            await finish_work()
        self._seconds = end

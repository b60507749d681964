"""Schedules work that takes longer than a command, so that live games never wait long for it."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Hashable
from time import perf_counter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

from tiltyard_server.limits.long_reads import LongReads

T = TypeVar("T")

# The time slice that all long jobs share in one iteration of the event loop.
SLICE_SECONDS = 0.002
# The pause between two slices. SQLite's thread needs the GIL for each row that it reads, and without a
# pause it would wait a whole slice for each.
PAUSE_SECONDS = 0.001
# How many jobs compete for the next slice, in all and from one group. The others sleep.
MAX_CONTENDERS, MAX_CONTENDERS_PER_GROUP = 16, 2
# Few, since each thread competes with the event loop for the GIL.
MAX_THREADS = 2
# While a thread works, the loop waits this long for the GIL after each system call. The default is 5 ms.
SWITCH_INTERVAL_SECONDS = 0.0005


class LongJobs:
    """Shares time slices and threads among the long jobs of one node."""

    def __init__(self, max_long_reads: int = 1) -> None:
        self.long_reads = LongReads(max_long_reads)
        self._slice_end = 0.0
        self._iteration_has_had_slice = False
        self._contenders = asyncio.Semaphore(MAX_CONTENDERS)
        self._groups: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._threads = CapacityLimiter(MAX_THREADS)
        self._running: dict[Hashable, asyncio.Future[Any]] = {}

    async def yield_to_games(self, group: Hashable) -> None:
        """Wait for a time slice. Call it before each step. Many jobs of one `group` starve no other group."""
        if perf_counter() < self._slice_end:
            return
        group_contenders = self._groups.setdefault(group, asyncio.Semaphore(MAX_CONTENDERS_PER_GROUP))
        async with group_contenders, self._contenders:
            while True:
                is_pausing = self._slice_end <= perf_counter() < self._slice_end + PAUSE_SECONDS
                await asyncio.sleep(PAUSE_SECONDS if is_pausing else 0)
                if not self._iteration_has_had_slice and perf_counter() >= self._slice_end + PAUSE_SECONDS:
                    self._start_slice()
                    return
                if perf_counter() < self._slice_end:
                    return

    async def run_in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        """For work that cannot be cut into steps."""
        sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
        return await to_thread.run_sync(work, *arguments, limiter=self._threads)

    async def run_shared(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """Run `work` once for all concurrent callers with the same `key`. They must not change the result.

        It runs in the first caller's task, so that its time is charged to that caller's address.
        """
        while running := self._running.get(key):
            await asyncio.wait([running])
            if not running.cancelled():
                # Otherwise all the waiting callers would resume in the same iteration of the loop.
                await self.yield_to_games(key)
                result: T = running.result()
                return result
        running = self._running[key] = asyncio.get_running_loop().create_future()
        try:
            running.set_result(await work())
        except Exception as error:
            running.set_exception(error)
        finally:
            # If this caller was cancelled, the next one does the work.
            running.cancel()
            del self._running[key]
        own_result: T = running.result()
        return own_result

    def _start_slice(self) -> None:
        self._slice_end, self._iteration_has_had_slice = perf_counter() + SLICE_SECONDS, True
        asyncio.get_running_loop().call_soon(self._end_iteration)

    def _end_iteration(self) -> None:
        self._iteration_has_had_slice = False

"""Work that takes longer than a command. It is done once for all who want it, and the games go first."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Hashable
from time import perf_counter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

T = TypeVar("T")

# How much of one turn of the event loop all long jobs may take together.
SLICE_SECONDS = 0.002
# Between two slices. The embedded store's thread needs the interpreter's lock again for each row that it
# reads, and beside a loop that never rests it would wait a slice for each.
REST_SECONDS = 0.001
# How many jobs try for each slice, and how many of those may be of one group.
CONTENDERS, CONTENDERS_A_GROUP = 16, 2
# Each thread competes with the event loop for the interpreter's lock.
THREADS = 2
# How long the loop waits for that lock after each system call while a thread works. Python's default is 5 ms.
SWITCH_SECONDS = 0.0005


class LongJobs:
    """One for each node."""

    def __init__(self) -> None:
        self._slice_end = 0.0
        self._has_turn_had_slice = False
        self._contenders = asyncio.Semaphore(CONTENDERS)
        self._groups: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._threads = CapacityLimiter(THREADS)
        self._running: dict[Hashable, asyncio.Future[Any]] = {}

    async def give_way(self, group: Hashable) -> None:
        """Call it before each step of a job. A crowd in one `group` does not hold up another group's jobs."""
        if perf_counter() < self._slice_end:
            return
        async with self._groups.setdefault(group, asyncio.Semaphore(CONTENDERS_A_GROUP)), self._contenders:
            while True:
                is_resting = self._slice_end <= perf_counter() < self._slice_end + REST_SECONDS
                await asyncio.sleep(REST_SECONDS if is_resting else 0)
                if not self._has_turn_had_slice and perf_counter() >= self._slice_end + REST_SECONDS:
                    self._open_slice()
                    return
                if perf_counter() < self._slice_end:
                    return

    async def in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        """For work that cannot be cut into steps."""
        sys.setswitchinterval(SWITCH_SECONDS)
        return await to_thread.run_sync(work, *arguments, limiter=self._threads)

    async def shared(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """Do `work`, or wait for the caller who is doing that of the same `key`. Do not change the result.

        It runs in the first caller's task, so that its time is charged to that caller's address.
        """
        while running := self._running.get(key):
            await asyncio.wait([running])
            if not running.cancelled():
                # Otherwise all who waited would go on in the same turn of the loop.
                await self.give_way(key)
                found: T = running.result()
                return found
        running = self._running[key] = asyncio.get_running_loop().create_future()
        try:
            running.set_result(await work())
        except Exception as error:
            running.set_exception(error)
        finally:
            # If this caller was cancelled, the next does the work.
            running.cancel()
            del self._running[key]
        done: T = running.result()
        return done

    def _open_slice(self) -> None:
        self._slice_end, self._has_turn_had_slice = perf_counter() + SLICE_SECONDS, True
        asyncio.get_running_loop().call_soon(self._end_turn)

    def _end_turn(self) -> None:
        self._has_turn_had_slice = False

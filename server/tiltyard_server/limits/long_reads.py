"""Limits how many verifications, replays, comparisons and imports run at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class LongReads:
    """`async with` waits for a slot, which the current task then holds."""

    def __init__(self, slots: int) -> None:
        self._slots = asyncio.Semaphore(slots)
        self._holders: set[object] = set()

    @property
    def has_slot(self) -> bool:
        return asyncio.current_task() in self._holders

    async def __aenter__(self) -> None:
        await self._slots.acquire()
        self._holders.add(asyncio.current_task())

    async def __aexit__(self, *error: object) -> None:
        if self.has_slot:
            self._holders.remove(asyncio.current_task())
            self._slots.release()

    @asynccontextmanager
    async def without_slot(self) -> AsyncIterator[None]:
        """Lets another read use the slot during a wait, such as for the archive. A failure forfeits it."""
        await self.__aexit__()
        yield
        await self.__aenter__()

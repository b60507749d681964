"""Reads a store that may be in trouble. An outage is retried and then raised, and never taken for damage."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from tiltyard_server.journal.integrity import Damage
from tiltyard_server.stores.base import StoreDamaged, StoreUnavailable

T = TypeVar("T")

# Long enough for a reconnection, or for a small slot to migrate.
RETRY_PAUSES_SECONDS = 0.1, 0.2, 0.4, 0.8, 1.6


async def read_with_retries(read: Callable[[], Awaitable[T]]) -> T:
    """Raises `Damage`, or `StoreUnavailable` if the last attempt fails too."""
    pauses = iter(RETRY_PAUSES_SECONDS)
    while True:
        try:
            return await read()
        except StoreDamaged as damage:
            raise Damage(str(damage)) from None
        except StoreUnavailable:
            if (pause := next(pauses, None)) is None:
                raise
        await asyncio.sleep(pause)


async def gather_to_the_end(work: Iterable[Awaitable[T]]) -> list[T]:
    """As `asyncio.gather`, but a failure is raised only after the rest have ended, so none outlives it."""
    results = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results

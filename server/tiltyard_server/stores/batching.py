"""Group commit: the commits that are ready together share one round trip and one fsync."""

import asyncio
from collections.abc import Awaitable, Callable

from tiltyard_server.stores.base import Commit, StoreUnavailable, Verdict

MAX_BATCH = 512


class Batcher:
    def __init__(self, write: Callable[[list[Commit]], Awaitable[list[Verdict]]]) -> None:
        self._write = write
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[Commit, asyncio.Future[Verdict]]] = []
        self._writer: asyncio.Task[None] | None = None

    def submit(self, commit: Commit) -> asyncio.Future[Verdict]:
        verdict: asyncio.Future[Verdict] = self._loop.create_future()
        self._waiting.append((commit, verdict))
        if self._writer is None:
            self._writer = self._loop.create_task(self._write_all())
        return verdict

    async def finish(self) -> None:
        if self._writer:
            await self._writer

    async def _write_all(self) -> None:
        while batch := self._waiting[:MAX_BATCH]:
            del self._waiting[:MAX_BATCH]
            try:
                verdicts = await self._write([commit for commit, _ in batch])
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(StoreUnavailable(str(error)))
            else:
                for (_, future), verdict in zip(batch, verdicts, strict=True):
                    if not future.done():
                        future.set_result(verdict)
        self._writer = None

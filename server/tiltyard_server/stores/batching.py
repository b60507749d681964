"""Group commit: the requests that are ready together share one round trip and one fsync."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from tiltyard_server.stores.base import CannotWrite, StoreUnavailable

Request = TypeVar("Request")
Reply = TypeVar("Reply")

MAX_BATCH_SIZE = 512
GATHERING_ITERATIONS = 3


class Batcher(Generic[Request, Reply]):
    def __init__(self, send: Callable[[list[Request]], Awaitable[Sequence[Reply | Exception]]]) -> None:
        self._send = send
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._sender: asyncio.Task[None] | None = None

    def submit(self, request: Request) -> asyncio.Future[Reply]:
        reply: asyncio.Future[Reply] = self._loop.create_future()
        self._waiting.append((request, reply))
        if self._sender is None:
            self._sender = self._loop.create_task(self._send_all())
        return reply

    async def finish(self) -> None:
        if self._sender:
            await self._sender

    async def _send_all(self) -> None:
        while batch := self._waiting[:MAX_BATCH_SIZE]:
            del self._waiting[:MAX_BATCH_SIZE]
            try:
                replies = await self._send([request for request, _ in batch])
            except Exception as error:
                # The waiting requests fail too: they would only time out in turn, and none may overtake a
                # write whose outcome is unknown.
                batch, self._waiting = batch + self._waiting, []
                kind = CannotWrite if isinstance(error, CannotWrite) else StoreUnavailable
                replies = [kind(str(error)) for _ in batch]
            for (_, future), reply in zip(batch, replies, strict=True):
                if future.done():
                    continue
                if isinstance(reply, Exception):
                    future.set_exception(reply)
                else:
                    future.set_result(reply)
            # A lone request goes at once. Under load, a few iterations of the loop fill the next batch.
            for _ in range(GATHERING_ITERATIONS if len(batch) > 1 else 0):
                await asyncio.sleep(0)
        self._sender = None

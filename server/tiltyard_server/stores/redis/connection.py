"""One connection to Redis. redis-py opens it, with TLS and authentication, and hiredis does the protocol.

redis-py's own sending and reading are not used, since they cost a lone commit as much as its rules do.
"""

import asyncio
from typing import Any, Self, cast

import hiredis
from redis.asyncio.connection import AbstractConnection, DefaultParser
from redis.exceptions import RedisError, ResponseError

from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.redis.errors import as_store_error
from tiltyard_server.stores.redis.scripts import RedisCommand

_CLOSED = "the connection to Redis has been closed"
_INCOMPLETE = object()


class Connection(asyncio.Protocol):
    """It makes one round trip at a time. After any failure it is closed for good."""

    _transport: asyncio.Transport

    def __init__(self, opener: AbstractConnection, timeout_seconds: float) -> None:
        """The timeout is for opening it, and then for each round trip."""
        self._opener = opener
        self._opening: asyncio.Timeout | None = None
        # It is kept because a writer closes its transport when it is freed.
        self._writer: asyncio.StreamWriter | None = None
        self._is_closed = False
        self._reader = hiredis.Reader(replyError=DefaultParser.parse_error, notEnoughData=_INCOMPLETE)
        self._loop = asyncio.get_running_loop()
        self._timeout_seconds = timeout_seconds
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = 0.0
        self._result: asyncio.Future[list[Any]] | None = None
        self._replies: list[Any] = []
        self._expected_replies = 0

    async def open(self) -> Self:
        try:
            async with asyncio.timeout(self._timeout_seconds) as self._opening:
                await self._opener.connect()  # type: ignore[no-untyped-call]
            if self._is_closed or not self._opener._writer:
                raise OSError(_CLOSED)
            # redis-py has no public way to hand over its socket. Without its writer, it leaves that open.
            self._writer, self._opener._writer = self._opener._writer, None
            self._transport = cast(asyncio.Transport, self._writer.transport)
            self._transport.set_protocol(self)
        except (RedisError, OSError) as error:
            raise as_store_error(error) from None
        finally:
            self._opening = None
            await self._opener.disconnect(nowait=True)
        return self

    @property
    def is_ready(self) -> bool:
        return self._writer is not None and not (self._result or self._transport.is_closing())

    def round_trip(self, commands: list[RedisCommand]) -> asyncio.Future[list[Any]]:
        """A command that Redis refuses has its `ResponseError` as its reply."""
        if not self.is_ready:
            raise StoreUnavailable(_CLOSED)
        self._transport.write(b"".join(map(hiredis.pack_command, commands)))
        self._result, self._expected_replies = self._loop.create_future(), len(commands)
        self._deadline = self._loop.time() + self._timeout_seconds
        # One timer serves many round trips, since setting one costs more than sending.
        self._timer = self._timer or self._loop.call_at(self._deadline, self._check_deadline)
        return self._result

    def close(self, cause: Exception | None = None) -> None:
        """It also ends an `open` or a round trip that is under way."""
        self._is_closed = True
        if self._opening and not self._opening.expired():
            self._opening.reschedule(self._loop.time())
        if self._writer:
            self._transport.abort()
        if self._timer:
            self._timer.cancel()
        result, self._result = self._result, None
        if result and not result.done():
            result.set_exception(as_store_error(cause or OSError(_CLOSED)))

    def data_received(self, data: bytes) -> None:
        self._reader.feed(data)
        try:
            while (reply := self._reader.gets()) is not _INCOMPLETE:
                # Such as that Redis is still loading its data, or has too many clients.
                if isinstance(reply, RedisError) and not isinstance(reply, ResponseError):
                    raise reply
                self._replies.append(reply)
        except (RedisError, hiredis.ProtocolError) as error:
            self.close(error)
            return
        if not self._result or len(self._replies) > self._expected_replies:
            self.close()
        elif len(self._replies) == self._expected_replies:
            result, replies, self._result, self._replies = self._result, self._replies, None, []
            if not result.done():
                result.set_result(replies)

    def connection_lost(self, exc: Exception | None) -> None:
        self.close(exc)

    def _check_deadline(self) -> None:
        self._timer = None
        if self._result and self._loop.time() >= self._deadline:
            self.close(TimeoutError())
        elif self._result:
            self._timer = self._loop.call_at(self._deadline, self._check_deadline)

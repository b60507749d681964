"""Leases and messages between nodes, on Redis's sharded pub/sub."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from redis.exceptions import RedisError

from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.redis_primary import TIMEOUT_SECONDS, Command, Primary, evaluation
from tiltyard_server.stores.redis_scripts import LEASE, list_key
from tiltyard_server.stores.redis_topology import Topology

LEASES = "leases"
PING_SECONDS = 0.5

Hear = Callable[[bytes | None], None]


def _channel(name: str) -> bytes:
    return f"tiltyard:{{{name}}}:channel".encode()


class Subscriber:
    """The subscriptions at one primary. When anything is amiss it ends them all, and is not used again."""

    def __init__(self, primary: Primary, topology: Topology) -> None:
        self.listeners: dict[bytes, Hear] = {}
        self.is_over = False
        self._primary = primary
        self._topology = topology
        self._connection = primary.connect()
        self._unconfirmed: deque[tuple[Hear, asyncio.Future[bool]]] = deque()
        self._unsent: asyncio.Queue[Command | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._heard_at = self._loop.time()
        self.task = self._loop.create_task(self._run())

    async def subscribe(self, channel: bytes, hear: Hear) -> None:
        confirmed: asyncio.Future[bool] = self._loop.create_future()
        self._unconfirmed.append((hear, confirmed))
        self._unsent.put_nowait(("SSUBSCRIBE", channel))
        if not await asyncio.shield(confirmed):
            raise StoreUnavailable("Redis did not confirm a subscription")

    def unsubscribe(self, channel: bytes) -> None:
        if self.listeners.pop(channel, None):
            self._unsent.put_nowait(("SUNSUBSCRIBE", channel))

    def end(self) -> None:
        self.is_over = True
        self._unsent.put_nowait(None)
        listeners, self.listeners = self.listeners, {}
        while self._unconfirmed:
            self._unconfirmed.pop()[1].set_result(False)
        for hear in listeners.values():
            hear(None)

    async def _run(self) -> None:
        reader = None
        with suppress(RedisError, OSError):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._connection.connect()  # type: ignore[no-untyped-call]
            reader = self._loop.create_task(self._read())
            self._ping()
            while (command := await self._unsent.get()) and not self.is_over:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._connection.send_command(*command, check_health=False)
        self.end()
        if reader:
            reader.cancel()
            await asyncio.wait([reader])
        await self._connection.disconnect(nowait=True)

    async def _read(self) -> None:
        with suppress(RedisError, OSError):
            while not self.is_over:
                reply = await self._connection.read_response()
                self._heard_at = self._loop.time()
                if type(reply) is not list or self.is_over:
                    continue
                kind, channel = reply[:2]
                if kind == b"ssubscribe":
                    self.listeners[channel], confirmed = self._unconfirmed.popleft()
                    confirmed.set_result(True)
                elif kind == b"smessage" and (hear := self.listeners.get(channel)):
                    hear(reply[2])
                elif kind == b"sunsubscribe" and channel in self.listeners:
                    # The channel's slot has moved.
                    break
        self.end()

    def _ping(self) -> None:
        is_silent = self._loop.time() - self._heard_at > TIMEOUT_SECONDS
        if self.is_over or is_silent or self._primary not in self._topology.primaries.values():
            self.end()
        else:
            self._unsent.put_nowait(("PING",))
            self._loop.call_later(PING_SECONDS, self._ping)


class RedisBus:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._subscribers: dict[Primary, Subscriber] = {}

    async def lease(self, node: str, seconds: float, *, new: bool = False) -> set[str]:
        command = evaluation(LEASE, [list_key(LEASES)], node, round(seconds * 1000), int(new))
        return {holder.decode() for holder in await self._topology.primary(LEASES).signals.submit(command)}

    async def subscribe(self, channel: str, hear: Hear) -> None:
        primary = self._topology.primary(channel)
        subscriber = self._subscribers.get(primary)
        if not subscriber or subscriber.is_over:
            subscriber = self._subscribers[primary] = Subscriber(primary, self._topology)
        await subscriber.subscribe(_channel(channel), hear)

    def unsubscribe(self, channel: str) -> None:
        for subscriber in self._subscribers.values():
            subscriber.unsubscribe(_channel(channel))

    def publish(self, channel: str, message: bytes) -> asyncio.Future[bool]:
        heard: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

        def report(sent: asyncio.Future[int]) -> None:
            reached = not sent.exception() and sent.result() > 0
            if not heard.done():
                heard.set_result(reached)

        try:
            signals = self._topology.primary(channel).signals
            signals.submit(("SPUBLISH", _channel(channel), message)).add_done_callback(report)
        except StoreUnavailable:
            heard.set_result(False)
        return heard

    async def close(self) -> None:
        for subscriber in self._subscribers.values():
            subscriber.listeners.clear()
            subscriber.end()
        await asyncio.gather(*(subscriber.task for subscriber in self._subscribers.values()))

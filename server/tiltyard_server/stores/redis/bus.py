"""Leases and messages between nodes, on Redis's sharded pub/sub."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from redis.crc import key_slot
from redis.exceptions import MovedError, RedisError

from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.redis.errors import as_store_error
from tiltyard_server.stores.redis.primary import TIMEOUT_SECONDS, Command, Primary, evaluation
from tiltyard_server.stores.redis.scripts import LEASE, channel_key, list_key
from tiltyard_server.stores.redis.topology import Topology

LEASES = "leases"
PING_SECONDS = 0.5

Hear = Callable[[bytes | None], None]


def _channel(name: str) -> bytes:
    return channel_key(name).encode()


class Subscriber:
    """The subscriptions at one primary. When its connection fails it ends them all, and is not used again."""

    def __init__(self, primary: Primary, topology: Topology) -> None:
        self.listeners: dict[bytes, Hear] = {}
        self.is_over = False
        self._primary = primary
        self._topology = topology
        self._connection = primary.connect()
        self._unconfirmed: deque[tuple[bytes, Hear, asyncio.Future[StoreUnavailable | None]]] = deque()
        self._unsent: asyncio.Queue[Command | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._heard_at = self._loop.time()
        self.task = self._loop.create_task(self._run())

    async def subscribe(self, channel: bytes, hear: Hear) -> None:
        answer: asyncio.Future[StoreUnavailable | None] = self._loop.create_future()
        self._unconfirmed.append((channel, hear, answer))
        self._unsent.put_nowait(("SSUBSCRIBE", channel))
        if failure := await asyncio.shield(answer):
            raise failure

    def unsubscribe(self, channel: bytes) -> None:
        if self.listeners.pop(channel, None):
            self._unsent.put_nowait(("SUNSUBSCRIBE", channel))

    def end(self, cause: str = "Redis did not confirm a subscription") -> None:
        self.is_over = True
        self._unsent.put_nowait(None)
        listeners, self.listeners = self.listeners, {}
        while self._unconfirmed:
            self._unconfirmed.pop()[2].set_result(StoreUnavailable(cause))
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
        while not self.is_over:
            try:
                reply = await self._connection.read_response()
            except MovedError as moved:
                if self._unconfirmed and key_slot(self._unconfirmed[0][0]) == moved.slot_id:
                    self._unconfirmed.popleft()[2].set_result(as_store_error(moved))
            except (RedisError, OSError) as error:
                self.end(str(as_store_error(error)))
            else:
                self._heard_at = self._loop.time()
                if type(reply) is list and not self.is_over:
                    self._take(*reply)

    def _take(self, kind: bytes, channel: bytes, message: bytes | None = None) -> None:
        if kind == b"ssubscribe":
            _, self.listeners[channel], answer = self._unconfirmed.popleft()
            answer.set_result(None)
        elif kind == b"smessage" and (hear := self.listeners.get(channel)):
            hear(message)
        elif kind == b"sunsubscribe" and (hear := self.listeners.pop(channel, None)):
            # The channel's slot has moved.
            hear(None)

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
        return {holder.decode() for holder in await self._topology.ask(LEASES, command, durably=False)}

    async def subscribe(self, channel: str, hear: Hear) -> None:
        await self._topology.at_primary(
            channel, lambda primary: self._subscriber(primary).subscribe(_channel(channel), hear)
        )

    def unsubscribe(self, channel: str) -> None:
        for subscriber in self._subscribers.values():
            subscriber.unsubscribe(_channel(channel))

    def publish(self, channel: str, message: bytes) -> asyncio.Future[bool | None]:
        heard: asyncio.Future[bool | None] = asyncio.get_running_loop().create_future()
        try:
            primary, name = self._topology.primary(channel), _channel(channel)
        except StoreUnavailable:
            heard.set_result(None)
            return heard
        own = self._subscribers.get(primary)
        own_listener = own.listeners.get(name) if own else None

        def report(sent: asyncio.Future[int]) -> None:
            reached = None if sent.exception() else sent.result() > 0
            if reached is False and own and own_listener and own.listeners.get(name) is own_listener:
                # This node should have heard it, so the address has led its subscriber to another server.
                own.end()
            if not heard.done():
                heard.set_result(reached)

        primary.signals.submit(("SPUBLISH", name, message)).add_done_callback(report)
        return heard

    async def close(self) -> None:
        for subscriber in self._subscribers.values():
            subscriber.listeners.clear()
            subscriber.end()
        await asyncio.gather(*(subscriber.task for subscriber in self._subscribers.values()))

    def _subscriber(self, primary: Primary) -> Subscriber:
        subscriber = self._subscribers.get(primary)
        if not subscriber or subscriber.is_over:
            subscriber = self._subscribers[primary] = Subscriber(primary, self._topology)
            primary.on_demotion = subscriber.end
        return subscriber

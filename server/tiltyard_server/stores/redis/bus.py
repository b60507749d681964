"""Leases and messages between nodes, on Redis's sharded pub/sub.

redis-py's `PubSub` is not used. It subscribes again by itself after a broken connection, and a listener
here must learn that it may have missed messages.
"""

import asyncio
from collections import deque
from contextlib import suppress

from redis.crc import key_slot
from redis.exceptions import MovedError, RedisError

from tiltyard_server.stores.base import Listener, StoreUnavailable
from tiltyard_server.stores.redis.errors import as_store_error
from tiltyard_server.stores.redis.primary import TIMEOUT_SECONDS, Primary
from tiltyard_server.stores.redis.scripts import (
    LEASE,
    RedisCommand,
    channel_key,
    eval_command,
    sorted_set_key,
)
from tiltyard_server.stores.redis.topology import Topology

LEASES = "leases"
PING_SECONDS = 0.5


def _channel_name(name: str) -> bytes:
    return channel_key(name).encode()


class Subscriptions:
    """The subscriptions at one primary. When its connection fails it ends them all, and is not used again."""

    def __init__(self, primary: Primary, topology: Topology) -> None:
        self.listeners: dict[bytes, Listener] = {}
        self.has_ended = False
        self._primary = primary
        self._topology = topology
        self._connection = primary.new_connection()
        self._unconfirmed: deque[tuple[bytes, Listener, asyncio.Future[StoreUnavailable | None]]] = deque()
        self._unsent: asyncio.Queue[RedisCommand | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._last_reply_at = self._loop.time()
        self.task = self._loop.create_task(self._run())

    async def subscribe(self, channel: bytes, listener: Listener) -> None:
        confirmation: asyncio.Future[StoreUnavailable | None] = self._loop.create_future()
        self._unconfirmed.append((channel, listener, confirmation))
        self._unsent.put_nowait(("SSUBSCRIBE", channel))
        if failure := await asyncio.shield(confirmation):
            raise failure

    def unsubscribe(self, channel: bytes) -> None:
        if self.listeners.pop(channel, None):
            self._unsent.put_nowait(("SUNSUBSCRIBE", channel))

    def end(self, cause: str = "Redis did not confirm a subscription") -> None:
        self.has_ended = True
        self._unsent.put_nowait(None)
        listeners, self.listeners = self.listeners, {}
        while self._unconfirmed:
            self._unconfirmed.pop()[2].set_result(StoreUnavailable(cause))
        for listener in listeners.values():
            listener(None)

    async def _run(self) -> None:
        reader = None
        with suppress(RedisError, OSError):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._connection.connect()  # type: ignore[no-untyped-call]
            reader = self._loop.create_task(self._read())
            self._ping()
            while (command := await self._unsent.get()) and not self.has_ended:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._connection.send_command(*command, check_health=False)
        self.end()
        if reader:
            reader.cancel()
            await asyncio.wait([reader])
        await self._connection.disconnect(nowait=True)

    async def _read(self) -> None:
        while not self.has_ended:
            try:
                reply = await self._connection.read_response()
            except MovedError as moved:
                if self._unconfirmed and key_slot(self._unconfirmed[0][0]) == moved.slot_id:
                    self._unconfirmed.popleft()[2].set_result(as_store_error(moved))
            except (RedisError, OSError) as error:
                self.end(str(as_store_error(error)))
            else:
                self._last_reply_at = self._loop.time()
                if type(reply) is list and not self.has_ended:
                    self._handle_reply(*reply)

    def _handle_reply(self, kind: bytes, channel: bytes, message: bytes | None = None) -> None:
        if kind == b"ssubscribe":
            _, self.listeners[channel], confirmation = self._unconfirmed.popleft()
            confirmation.set_result(None)
        elif kind == b"smessage" and (listener := self.listeners.get(channel)):
            listener(message)
        elif kind == b"sunsubscribe" and (listener := self.listeners.pop(channel, None)):
            # The channel's slot has moved.
            listener(None)

    def _ping(self) -> None:
        is_silent = self._loop.time() - self._last_reply_at > TIMEOUT_SECONDS
        if self.has_ended or is_silent or self._primary not in self._topology.primaries.values():
            self.end()
        else:
            self._unsent.put_nowait(("PING",))
            self._loop.call_later(PING_SECONDS, self._ping)


class RedisBus:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._subscriptions: dict[Primary, Subscriptions] = {}

    async def lease(self, node: str, seconds: float, *, new: bool = False) -> set[str]:
        command = eval_command(LEASE, [sorted_set_key(LEASES)], node, round(seconds * 1000), int(new))
        return {holder.decode() for holder in await self._topology.call(LEASES, command, durably=False)}

    async def subscribe(self, channel: str, listener: Listener) -> None:
        await self._topology.at_primary(
            channel,
            lambda primary: self._subscriptions_at(primary).subscribe(_channel_name(channel), listener),
        )

    def unsubscribe(self, channel: str) -> None:
        for subscriptions in self._subscriptions.values():
            subscriptions.unsubscribe(_channel_name(channel))

    def publish(self, channel: str, message: bytes) -> asyncio.Future[bool | None]:
        has_receiver: asyncio.Future[bool | None] = asyncio.get_running_loop().create_future()
        try:
            primary, name = self._topology.primary_for(channel), _channel_name(channel)
        except StoreUnavailable:
            has_receiver.set_result(None)
            return has_receiver
        own = self._subscriptions.get(primary)
        own_listener = own.listeners.get(name) if own else None

        def report(sent: asyncio.Future[int]) -> None:
            was_received = None if sent.exception() else sent.result() > 0
            if was_received is False and own and own_listener and own.listeners.get(name) is own_listener:
                # This node is subscribed itself, so its subscriptions must be on another server: the
                # address has moved to a new primary.
                own.end()
            if not has_receiver.done():
                has_receiver.set_result(was_received)

        primary.non_durable_requests.submit(("SPUBLISH", name, message)).add_done_callback(report)
        return has_receiver

    async def close(self) -> None:
        for subscriptions in self._subscriptions.values():
            subscriptions.listeners.clear()
            subscriptions.end()
        await asyncio.gather(*(subscriptions.task for subscriptions in self._subscriptions.values()))

    def _subscriptions_at(self, primary: Primary) -> Subscriptions:
        subscriptions = self._subscriptions.get(primary)
        if not subscriptions or subscriptions.has_ended:
            subscriptions = self._subscriptions[primary] = Subscriptions(primary, self._topology)
            primary.on_demotion = subscriptions.end
        return subscriptions

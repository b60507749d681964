"""Which primary holds a key: the one Redis, the one that Sentinel names, or a shard of a cluster.

redis-py's `Sentinel` finds the primary. Its `RedisCluster` cannot do the same job for a cluster:
- Its pipeline follows a redirect after the batch's `WAIT`, so no replica would be known to have that write.
- Its map of slots drops the hostnames that TLS needs, and each refresh stops every game for some 4 ms.
- It sends a command again after a lost reply, unless all its retries are off.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Any, TypeVar

from redis.asyncio import ConnectionPool, Redis, Sentinel
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.sentinel import MasterNotFoundError
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import RedisError

from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.redis.connection import Connection
from tiltyard_server.stores.redis.errors import Redirected, as_store_error
from tiltyard_server.stores.redis.primary import TIMEOUT_SECONDS, Primary
from tiltyard_server.stores.redis.scripts import RedisCommand
from tiltyard_server.stores.redis.url import Address, RedisUrl

T = TypeVar("T")

REFRESH_SECONDS = 0.5
DISCOVERY_TIMEOUT_SECONDS = 1
HASH_TAGS_PER_PRIMARY = 4
LAST_SLOT = REDIS_CLUSTER_HASH_SLOTS - 1

# The first slot, the last, and their primary.
Shard = tuple[int, int, Address]


class Topology:
    def __init__(self, url: str) -> None:
        self.primaries: dict[Address, Primary] = {}
        self.url = RedisUrl(url)
        self._is_cluster = self.url.is_cluster
        self._replicas: int | None = None
        self._shards: list[Shard] = []
        self._slots: list[Primary | None] = []
        self._sentinel = _new_sentinel(self.url) if self.url.service else None
        # The servers that can be asked for the cluster's layout, best first, and the connection to the first.
        self._members = list(self.url.addresses)
        self._discovery_connection: Connection | None = None
        self._hostnames: dict[Address, str] = {}
        # The primaries that an ASK redirect has named, and those that no longer serve any slot.
        self._importers: dict[Address, Primary] = {}
        self._retired: list[Primary] = []
        self._refreshing = asyncio.Lock()
        self._refresher: asyncio.Task[None] | None = None

    async def connect(self, replicas: int | None) -> None:
        if not (self._sentinel or self._is_cluster):
            info = await self._ask_any_member("INFO", "cluster", seconds=TIMEOUT_SECONDS)
            self._is_cluster = b"cluster_enabled:1" in info
        if replicas is None and self._is_cluster:
            replicas = int(
                b"slave" in await self._ask_any_member("CLUSTER", "NODES", seconds=TIMEOUT_SECONDS)
            )
        # Later questions have a shorter timeout.
        self._close_discovery_connection()
        self._replicas = 1 if replicas is None and self._sentinel else replicas
        if self._sentinel or self._is_cluster:
            await self._refresh()
            self._refresher = asyncio.create_task(self._keep_refreshing())
        else:
            self._set_shards([(0, LAST_SLOT, self._members[0])])

    def primary_for(self, tag: str) -> Primary:
        """The primary of the keys and channels that have this hash tag."""
        if primary := self._slots[key_slot(f"{{{tag}}}".encode()) if self._is_cluster else 0]:
            return primary
        raise StoreUnavailable("the cluster has slots that no primary serves")

    async def at_primary(self, tag: str, send: Callable[[Primary], Awaitable[T]]) -> T:
        """Send to the tag's primary and, if the slot turns out to have moved, to its new one."""
        primary = self.primary_for(tag)
        try:
            return await send(primary)
        except Redirected as redirected:
            if not redirected.has_moved:
                raise
            async with self._refreshing:
                if self.primary_for(tag) is primary:
                    # The new primary knows of the move before the other members do.
                    self._close_discovery_connection()
                    self._members = [*dict.fromkeys([self._with_host(redirected.address), *self._members])]
                    await self._refresh()
        return await send(self.primary_for(tag))

    def call(self, tag: str, command: RedisCommand, *, durably: bool = True) -> Awaitable[Any]:
        """Run a command on the tag's keys, even while their slot is being moved."""

        def send(primary: Primary) -> asyncio.Future[Any]:
            return (primary.requests if durably else primary.non_durable_requests).submit(command)

        return self._call_in_cluster(tag, command, send) if self._is_cluster else send(self.primary_for(tag))

    async def _call_in_cluster(
        self, tag: str, command: RedisCommand, send: Callable[[Primary], Awaitable[Any]]
    ) -> Any:
        try:
            return await self.at_primary(tag, send)
        except Redirected as redirected:
            address = self._with_host(redirected.address)
        if address not in self._importers:
            self._importers[address] = self._new_primary(address)
        return await self._importers[address].imports.submit((tag, command))

    async def close(self) -> None:
        if self._refresher:
            # A cancellation can be swallowed while redis-py sends.
            while not self._refresher.done():
                self._refresher.cancel()
                await asyncio.wait([self._refresher], timeout=0.1)
        self._close_discovery_connection()
        if self._sentinel:
            await self._sentinel.aclose()
        known = *self.primaries.values(), *self._importers.values(), *self._retired
        await asyncio.gather(*(primary.close() for primary in known))

    async def _keep_refreshing(self) -> None:
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            with suppress(StoreUnavailable):
                async with self._refreshing:
                    await self._refresh()
            while self._retired:
                await self._retired[0].close()
                del self._retired[0]

    async def _refresh(self) -> None:
        if self._sentinel:
            try:
                self._set_shards([(0, LAST_SLOT, await self._sentinel.discover_master(self.url.service))])
            except MasterNotFoundError:
                # redis-py's own message is a dump of each sentinel's client.
                sentinels = ", ".join(f"{host}:{port}" for host, port in self.url.addresses)
                raise StoreUnavailable(
                    f"no sentinel at {sentinels} could name a working primary for {self.url.service!r}"
                ) from None
            except RedisError as error:
                raise as_store_error(error) from None
            return
        shards = []
        for first, last, *members in await self._ask_any_member("CLUSTER", "SLOTS"):
            addresses = [self._record_member(*member) for member in members]
            shards.append((first, last, addresses[0]))
        self._set_shards(sorted(shards))

    def _record_member(self, host: bytes | None, port: int, _id: bytes, details: Any = ()) -> Address:
        address = self._with_host(((host or b"").decode(), port))
        if address not in self._members:
            self._members.append(address)
        named = dict(zip(details[::2], details[1::2], strict=True))
        self._hostnames[address] = named.get(b"hostname", b"").decode()
        return address

    def _with_host(self, address: Address) -> Address:
        """A member that announces no host is on the host of the member that was asked."""
        return address[0] or self._members[0][0], address[1]

    def _new_primary(self, address: Address) -> Primary:
        return Primary(partial(self._connection, address), self._replicas)

    def _connection(self, address: Address) -> AbstractConnection:
        return self.url.connection(address, self._hostnames.get(address, ""))

    def _set_shards(self, shards: list[Shard]) -> None:
        if shards == self._shards:
            return
        earlier, self.primaries = self.primaries, {}
        self._shards, self._slots = shards, [None] * REDIS_CLUSTER_HASH_SLOTS
        for first, last, address in shards:
            if address not in self.primaries:
                known = earlier.pop(address, None)
                self.primaries[address] = known or self._new_primary(address)
            self._slots[first : last + 1] = [self.primaries[address]] * (last + 1 - first)
        self._retired += earlier.values()
        for primary in self.primaries.values() if self._is_cluster else ():
            tags = (str(n) for n in count() if self._slots[key_slot(b"%d" % n)] is primary)
            primary.hash_tags = deque(islice(tags, HASH_TAGS_PER_PRIMARY))

    async def _ask_any_member(self, *command: object, seconds: float = DISCOVERY_TIMEOUT_SECONDS) -> Any:
        """Ask the member that answered last, or else each of the others."""
        for _ in tuple(self._members):
            try:
                if not self._discovery_connection:
                    opener = self._connection(self._members[0])
                    self._discovery_connection = await Connection(opener, seconds).open()
                (reply,) = await self._discovery_connection.round_trip([command])
            except StoreUnavailable as error:
                failure = error
            else:
                if reply and not isinstance(reply, Exception):
                    return reply
                failure = as_store_error(reply) if reply else StoreUnavailable("the cluster has no slots")
            self._close_discovery_connection()
            self._members.append(self._members.pop(0))
        raise failure

    def _close_discovery_connection(self) -> None:
        connection, self._discovery_connection = self._discovery_connection, None
        if connection:
            connection.close()


def _new_sentinel(url: RedisUrl) -> Sentinel:
    timeouts: dict[str, Any] = dict.fromkeys(
        ("socket_timeout", "socket_connect_timeout"), DISCOVERY_TIMEOUT_SECONDS
    )
    sentinel = Sentinel([])
    pools = (ConnectionPool(**url.sentinel_options(address) | timeouts) for address in url.addresses)
    sentinel.sentinels = [Redis.from_pool(pool) for pool in pools]
    return sentinel

"""Which primary holds a key: the one Redis, the one that Sentinel names, or a shard of a cluster."""

import asyncio
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio.connection import AbstractConnection, Connection, parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.redis_primary import TIMEOUT_SECONDS, Command, Primary, exchange

SURVEY_SECONDS = 0.5
INFORMANT_SECONDS = 1
FORMS = "redis://HOST:PORT, redis+sentinel://HOST:PORT,HOST:PORT/NAME or redis+cluster://HOST:PORT,HOST:PORT"

Address = tuple[str, int]
# The first slot, the last, and their primary.
Shard = tuple[int, int, Address]


class Topology:
    # The name that Sentinel knows the primary by, if it is asked.
    _service: str
    _clustered: bool

    def __init__(self, url: str) -> None:
        try:
            self._read(url)
        except (ValueError, TypeError) as error:
            raise CannotStart(f"--redis takes a URL such as {FORMS}: {error}") from None
        self.primaries: dict[Address, Primary] = {}
        self.replicas = 0
        self._shards: list[Shard] = []
        self._slots: list[Primary | None] = []
        self._has_replicas = False
        self._informant: AbstractConnection | None = None
        self._retired: list[Primary] = []
        self._watcher: asyncio.Task[None] | None = None

    async def connect(self, replicas: int | None) -> None:
        if not (self._service or self._clustered):
            info = await self._consult("INFO", "cluster", "replication", seconds=TIMEOUT_SECONDS)
            self._clustered = b"cluster_enabled:1" in info
            self._has_replicas = b"connected_slaves:0" not in info
        if self._clustered:
            self._has_replicas = b"slave" in await self._consult("CLUSTER", "NODES", seconds=TIMEOUT_SECONDS)
        self.replicas = int(self._has_replicas or bool(self._service)) if replicas is None else replicas
        if self._service or self._clustered:
            await self._survey()
            self._watcher = asyncio.create_task(self._watch())
        else:
            self._adopt([(0, REDIS_CLUSTER_HASH_SLOTS - 1, self._informants[0])])
            await self._dismiss()

    def primary(self, tag: str) -> Primary:
        """The primary of the keys and channels that have this hash tag."""
        if primary := self._slots[key_slot(f"{{{tag}}}".encode()) if self._clustered else 0]:
            return primary
        raise StoreUnavailable("the cluster has slots that no primary serves")

    async def close(self) -> None:
        if self._watcher:
            # A cancellation can be swallowed while redis-py sends.
            while not self._watcher.done():
                self._watcher.cancel()
                await asyncio.wait([self._watcher], timeout=0.1)
        await self._dismiss()
        await asyncio.gather(*(primary.close() for primary in (*self.primaries.values(), *self._retired)))

    def _read(self, url: str) -> None:
        parts = urlsplit(url)
        scheme, _, kind = parts.scheme.partition("+")
        if kind not in ("", "sentinel", "cluster"):
            raise ValueError(f"there is no scheme {parts.scheme}")
        credentials, at, hosts = parts.netloc.rpartition("@")
        self._clustered, self._service, path = kind == "cluster", "", parts.path
        if kind == "sentinel":
            self._service, _, database = path.lstrip("/").partition("/")
            path = f"/{database}"
            if not self._service:
                raise ValueError("the name that Sentinel knows the primary by is missing")
        self._informants: list[Address] = []
        for host in hosts.split(","):
            options: dict[str, Any] = dict(
                parse_url(f"{scheme}://{credentials}{at}{host}{path}?{parts.query}")
            )
            port = options.pop("port", 26379 if self._service else 6379)
            self._informants.append((options.pop("host", "localhost"), port))
        self._sentinel_login = {"username": None, "password": options.pop("sentinel_password", None), "db": 0}
        self._connection_class = options.pop("connection_class", Connection)
        self._options = options | {"protocol": 2, "retry": Retry(NoBackoff(), 0), "socket_timeout": None}
        self._connection(self._informants[0])

    def _connection(self, address: Address, **overrides: Any) -> AbstractConnection:
        place = {} if "path" in self._options else {"host": address[0], "port": address[1]}
        connection: AbstractConnection = self._connection_class(**self._options | place | overrides)
        return connection

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(SURVEY_SECONDS)
            with suppress(StoreUnavailable):
                await self._survey()
            while self._retired:
                await self._retired[-1].close()
                self._retired.pop()

    async def _survey(self) -> None:
        if self._service:
            host, port = await self._consult("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._service)
            self._adopt([(0, REDIS_CLUSTER_HASH_SLOTS - 1, (host.decode(), int(port)))])
            return
        shards = []
        for first, last, *members in await self._consult("CLUSTER", "SLOTS"):
            addresses = [
                ((host or b"").decode() or self._informants[0][0], port) for host, port, *_ in members
            ]
            self._informants += [address for address in addresses if address not in self._informants]
            shards.append((first, last, addresses[0]))
        self._adopt(sorted(shards))

    def _adopt(self, shards: list[Shard]) -> None:
        if shards == self._shards:
            return
        earlier, self.primaries = self.primaries, {}
        self._shards, self._slots = shards, [None] * REDIS_CLUSTER_HASH_SLOTS
        for first, last, address in shards:
            if address not in self.primaries:
                connect = partial(self._connection, address)
                primary = earlier.pop(address, None) or Primary(connect, self.replicas, None)
                if self._clustered:
                    primary.tag = next(str(n) for n in count() if first <= key_slot(b"%d" % n) <= last)
                self.primaries[address] = primary
            self._slots[first : last + 1] = [self.primaries[address]] * (last + 1 - first)
        self._retired += earlier.values()

    async def _consult(self, *command: object, seconds: float = INFORMANT_SECONDS) -> Any:
        """Ask the server that answered last, or else each of the others."""
        question: Command = command
        for _ in tuple(self._informants):
            login = self._sentinel_login if self._service else {}
            self._informant = self._informant or self._connection(self._informants[0], **login)
            try:
                (reply,) = await exchange(self._informant, [question], seconds)
            except StoreUnavailable as error:
                reply = error
            if reply and not isinstance(reply, Exception):
                return reply
            await self._dismiss()
            self._informants.append(self._informants.pop(0))
        raise StoreUnavailable(str(reply or f"no server knows of the primary {self._service}".strip()))

    async def _dismiss(self) -> None:
        informant, self._informant = self._informant, None
        if informant:
            await informant.disconnect(nowait=True)

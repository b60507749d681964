"""The Redis store, on one Redis, Sentinel or a cluster."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from tiltyard_server.stores.base import Commit, Head, Verdict
from tiltyard_server.stores.redis.bus import RedisBus
from tiltyard_server.stores.redis.primary import evaluation
from tiltyard_server.stores.redis.requirements import require_durability, require_permissions
from tiltyard_server.stores.redis.scripts import (
    COMMIT,
    HEAD,
    PUT,
    SWAP,
    TAKE,
    list_key,
    pairs,
    run_keys,
    shelf_key,
)
from tiltyard_server.stores.redis.topology import Topology

RUNS = "runs"


class RedisStore:
    def __init__(self, url: str) -> None:
        self._topology = Topology(url)
        self.bus = RedisBus(self._topology)

    async def connect(self, replicas: int | None) -> None:
        """`replicas` must have whatever the store returns. None is one, if the Redis has any."""
        await self._topology.connect(replicas)

    async def require_fitness(self, *, durable: bool) -> None:
        """Raise `CannotStart` unless every primary can serve a node."""
        for primary in list(self._topology.primaries.values()):
            await require_permissions(primary)
            if durable:
                await require_durability(primary)

    def commit(self, commit: Commit) -> Awaitable[Verdict]:
        if commit.sequence == 1:
            return self._create(commit)
        return self._topology.primary(commit.run_id).commits.submit(commit)

    async def take(self, run_id: str, owner: str, replacing: str = "") -> Head | None:
        return _head(await self._ask(run_id, *evaluation(TAKE, run_keys(run_id), owner, replacing)))

    async def head(self, run_id: str) -> Head | None:
        return _head(await self._ask(run_id, *evaluation(HEAD, run_keys(run_id))))

    async def runs(self, after: str, limit: int) -> list[str]:
        return await self.listed(RUNS, after, limit)

    async def delete(self, run_id: str) -> None:
        await self._ask(run_id, "UNLINK", *run_keys(run_id))
        await self.delist(RUNS, run_id)

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        fields = [f"e{sequence}" for sequence in range(first, last + 1)]
        found = await self._ask(run_id, "HMGET", run_keys(run_id)[0], *fields) if fields else []
        return [entry for entry in found if entry is not None]

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None:
        return await self._bytes(run_id, "HGET", run_keys(run_id)[0], f"c{sequence}")

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        sequence = await self._bytes(run_id, "HGET", run_keys(run_id)[0], f"r{receipt}")
        return int(sequence) if sequence else None

    async def put_note(
        self, run_id: str, name: str, value: bytes, *, replace: bool = True, owner: str = ""
    ) -> bytes | None:
        verb = "HSET" if replace else "HSETNX"
        return await self._bytes(run_id, *evaluation(PUT, run_keys(run_id), verb, name, value, owner))

    async def put(self, shelf: str, name: str, value: bytes, *, replace: bool = True) -> bytes:
        verb = "HSET" if replace else "HSETNX"
        return await self._bytes(shelf, *evaluation(PUT, [shelf_key(shelf)], verb, name, value)) or b""

    async def swap(self, shelf: str, name: str, expected: bytes | None, value: bytes) -> bool:
        values = (name, value) if expected is None else (name, value, expected)
        return bool(await self._ask(shelf, *evaluation(SWAP, [shelf_key(shelf)], *values)))

    async def get(self, shelf: str, name: str) -> bytes | None:
        return await self._bytes(shelf, "HGET", shelf_key(shelf), name)

    async def get_all(self, shelf: str) -> dict[str, bytes]:
        return pairs(await self._ask(shelf, "HGETALL", shelf_key(shelf)))

    async def remove(self, shelf: str, name: str) -> None:
        await self._ask(shelf, "HDEL", shelf_key(shelf), name)

    async def enlist(self, list_name: str, item: str) -> None:
        await self._ask(list_name, "ZADD", list_key(list_name), 0, item)

    async def delist(self, list_name: str, item: str) -> None:
        await self._ask(list_name, "ZREM", list_key(list_name), item)

    async def listed(self, list_name: str, after: str, limit: int) -> list[str]:
        span = f"({after}", "+", "BYLEX", "LIMIT", 0, limit
        return [item.decode() for item in await self._ask(list_name, "ZRANGE", list_key(list_name), *span)]

    async def check(self) -> None:
        nothing, primaries = evaluation(COMMIT, []), self._topology.primaries.values()
        await asyncio.gather(*(primary.requests.submit(nothing) for primary in primaries))

    async def close(self) -> None:
        await asyncio.gather(self.bus.close(), self._topology.close())

    async def _create(self, commit: Commit) -> Verdict:
        # The list may be on another shard, so it comes first: no run exists that it lacks.
        await self.enlist(RUNS, commit.run_id)
        return await self._topology.primary(commit.run_id).commits.submit(commit)

    def _ask(self, tag: str, *command: object) -> Awaitable[Any]:
        return self._topology.ask(tag, command)

    def _bytes(self, tag: str, *command: object) -> Awaitable[bytes | None]:
        return self._ask(tag, *command)


def _head(reply: list[Any] | None) -> Head | None:
    return Head(int(reply[0]), pairs(reply[1]), reply[2].decode()) if reply else None

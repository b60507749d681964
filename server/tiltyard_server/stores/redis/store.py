"""`Store` on Redis. Each method is one command or script, sent to the primary that has its keys."""

import asyncio
import re
from collections.abc import Awaitable
from typing import Any

from tiltyard_server.stores.base import (
    Commit,
    CommitResult,
    Head,
    IsPacked,
    Location,
    LooseJournal,
    PackedJournal,
    StoreDamaged,
    last_sequence_of,
    require_matching,
)
from tiltyard_server.stores.contents import Map, SortedSet
from tiltyard_server.stores.redis.bus import RedisBus
from tiltyard_server.stores.redis.requirements import require_durability, require_permissions
from tiltyard_server.stores.redis.scripts import (
    APPEND,
    COMMIT,
    COMPARE_AND_SET,
    HEAD,
    PACK,
    PUT,
    REMOVE_BEFORE,
    TAKE,
    UNPACK,
    decode_pairs,
    eval_command,
    map_key,
    run_keys,
    sorted_set_key,
)
from tiltyard_server.stores.redis.topology import Topology

# The sorted set of the runs' ids.
RUN_INDEX = "runs"
KEYS_PER_SCAN = 1000


class RedisStore:
    def __init__(self, url: str) -> None:
        self._topology = Topology(url)
        self.bus = RedisBus(self._topology)

    async def connect(self, replicas: int | None) -> None:
        """`replicas` is how many must have a write before it counts. None is one, if there are any."""
        await self._topology.connect(replicas)

    async def require_configuration(self, *, durable: bool) -> None:
        """Raise `CannotStart` unless every primary can serve a node."""
        for primary in list(self._topology.primaries.values()):
            await require_permissions(primary)
            if durable:
                await require_durability(primary)

    def commit(self, commit: Commit) -> Awaitable[CommitResult]:
        if commit.sequence == 1 or commit.members:
            return self._add_members_and_commit(commit)
        return self._topology.primary_for(commit.run_id).commits.submit(commit)

    async def take_ownership(self, run_id: str, owner: str, replacing: str = "") -> Head | None:
        return _decode_head(await self._call(run_id, *eval_command(TAKE, run_keys(run_id), owner, replacing)))

    async def head(self, run_id: str) -> Head | None:
        return _decode_head(await self._call(run_id, *eval_command(HEAD, run_keys(run_id))))

    async def run_ids(self, after: str, limit: int) -> list[str]:
        return await self.members(RUN_INDEX, after, limit)

    async def salvage_head(self, run_id: str) -> Head | None:
        journal, notes = [decode_pairs(await self._call(run_id, "HGETALL", key)) for key in run_keys(run_id)]
        sequences = [int(field[1:]) for field in journal if re.fullmatch("e[0-9]+", field)]
        packed = journal.get("packed", b"").decode(errors="replace")
        last = max(sequences, default=last_sequence_of(packed))
        return Head(last, notes, "", packed) if last else None

    async def scan_run_ids(self) -> set[str]:
        pattern, _ = run_keys("*")
        prefix, _, suffix = pattern.partition("*")
        keys: set[bytes] = set()
        for primary in list(self._topology.primaries.values()):
            cursor = None
            while cursor != b"0":
                scan = "SCAN", cursor or 0, "MATCH", pattern, "COUNT", KEYS_PER_SCAN
                cursor, found = await primary.requests.submit(scan)
                keys.update(found)
        return {key.decode(errors="replace").removeprefix(prefix).removesuffix(suffix) for key in keys}

    async def delete(self, run_id: str) -> None:
        await self._call(run_id, "UNLINK", *run_keys(run_id))
        await self.remove_member(RUN_INDEX, run_id)

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        found = await self._read_loose(run_id, *(f"e{sequence}" for sequence in range(first, last + 1)))
        return [entry for entry in found if entry is not None]

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None:
        (checkpoint,) = await self._read_loose(run_id, f"c{sequence}")
        return checkpoint

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        (sequence,) = await self._read_loose(run_id, f"r{receipt}")
        if sequence and not sequence.isdigit():
            raise StoreDamaged("a receipt cannot be read")
        return int(sequence) if sequence else None

    async def packed(self, run_id: str) -> PackedJournal | None:
        name, data, summary = await self._call(
            run_id, "HMGET", run_keys(run_id)[0], "packed", "data", "summary"
        )
        return PackedJournal(name.decode(errors="replace"), data or b"", summary or b"") if name else None

    async def rewrite(self, run_id: str, head: Head, journal: LooseJournal | PackedJournal) -> bool:
        fields: list[object]
        if isinstance(journal, PackedJournal):
            script, fields = PACK, ["packed", journal.name]
            fields += ("data", journal.data) if journal.data else ("summary", journal.summary)
        else:
            script, fields = UNPACK, []
            for sequence, (entry, receipt) in enumerate(
                zip(journal.entries, journal.receipts, strict=True), 1
            ):
                fields += f"e{sequence}", entry, f"r{receipt}", sequence
            for sequence, checkpoint in journal.checkpoints.items():
                fields += f"c{sequence}", checkpoint
        command = eval_command(script, run_keys(run_id)[:1], head.owner, head.sequence, head.packed, *fields)
        return bool(await self._call(run_id, *command))

    async def put_note(
        self, run_id: str, name: str, value: bytes, *, replace: bool = True, owner: str = ""
    ) -> bytes | None:
        verb = "HSET" if replace else "HSETNX"
        return await self._call_for_bytes(
            run_id, *eval_command(PUT, run_keys(run_id), verb, name, value, owner)
        )

    async def remove_note(self, run_id: str, name: str) -> None:
        await self._call(run_id, "HDEL", run_keys(run_id)[1], name)

    async def put(self, map: Map, key: str, value: bytes, *, replace: bool = True) -> bytes:
        verb = "HSET" if replace else "HSETNX"
        return await self._call_for_bytes(map, *eval_command(PUT, [map_key(map)], verb, key, value)) or b""

    async def compare_and_set(self, map: Map, key: str, expected: bytes | None, value: bytes) -> bool:
        values = (key, value) if expected is None else (key, value, expected)
        return bool(await self._call(map, *eval_command(COMPARE_AND_SET, [map_key(map)], *values)))

    async def get(self, map: Map, key: str) -> bytes | None:
        return await self._call_for_bytes(map, "HGET", map_key(map), key)

    async def get_all(self, map: Map) -> dict[str, bytes]:
        return decode_pairs(await self._call(map, "HGETALL", map_key(map)))

    async def remove(self, map: Map, key: str) -> None:
        await self._call(map, "HDEL", map_key(map), key)

    async def add_member(self, sorted_set: str, member: str) -> None:
        await self._call(sorted_set, "ZADD", sorted_set_key(sorted_set), 0, member)

    async def remove_member(self, sorted_set: str, member: str) -> None:
        await self._call(sorted_set, "ZREM", sorted_set_key(sorted_set), member)

    async def append_members(self, sorted_set: SortedSet, texts: list[str]) -> None:
        await self._call(sorted_set, *eval_command(APPEND, [sorted_set_key(sorted_set)], *texts))

    async def remove_members_before(self, sorted_set: SortedSet, bound: str) -> None:
        await self._call(sorted_set, *eval_command(REMOVE_BEFORE, [sorted_set_key(sorted_set)], bound))

    async def members(self, sorted_set: str, after: str, limit: int) -> list[str]:
        span = f"({after}", "+", "BYLEX", "LIMIT", 0, limit
        return [
            member.decode(errors="replace")
            for member in await self._call(sorted_set, "ZRANGE", sorted_set_key(sorted_set), *span)
        ]

    async def locate(self) -> Location:
        url = self._topology.url
        info = await self._topology.call(Map.SERVER, ("INFO", "server"), durably=False)
        process = re.search(rb"^run_id:(\w+)", info, re.MULTILINE)
        return Location(url.names, f"{process[1].decode()}/{url.database}" if process else "")

    async def require_writable(self) -> None:
        empty_commit, primaries = eval_command(COMMIT, []), self._topology.primaries.values()
        await asyncio.gather(*(primary.requests.submit(empty_commit) for primary in primaries))

    async def check_file(self) -> None:
        """Redis checks its own files when it loads them."""

    async def close(self) -> None:
        await asyncio.gather(self.bus.close(), self._topology.close())

    async def _add_members_and_commit(self, commit: Commit) -> CommitResult:
        # The sets may be on other shards. They are written first, so that they lack no run.
        members = [*commit.members, (RUN_INDEX, commit.run_id)] if commit.sequence == 1 else commit.members
        by_set: dict[str, list[object]] = {}
        for name, member in members:
            by_set.setdefault(name, []).extend((0, member))
        await asyncio.gather(
            *[self._call(name, "ZADD", sorted_set_key(name), *by_set[name]) for name in by_set]
        )
        return await self._topology.primary_for(commit.run_id).commits.submit(commit)

    async def _read_loose(self, run_id: str, *fields: str) -> list[bytes | None]:
        packed, *values = await self._call(run_id, "HMGET", run_keys(run_id)[0], "packed", *fields)
        if packed:
            raise IsPacked(packed.decode(errors="replace"))
        return list(values)

    def _call(self, tag: str, *command: object) -> Awaitable[Any]:
        return self._topology.call(tag, command)

    def _call_for_bytes(self, tag: str, *command: object) -> Awaitable[bytes | None]:
        return self._call(tag, *command)


def _decode_head(reply: list[Any] | bytes | None) -> Head | None:
    if isinstance(reply, bytes):
        raise StoreDamaged(reply.decode())
    if not reply:
        return None
    sequence, notes, owner, packed = reply
    return require_matching(
        Head(
            int(sequence),
            decode_pairs(notes),
            owner.decode(errors="replace"),
            packed.decode(errors="replace"),
        )
    )

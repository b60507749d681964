"""The Redis store. Nothing is ever sent twice: a lost reply is reported as `StoreUnavailable`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from redis.asyncio import BlockingConnectionPool
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, RedisError, ResponseError

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import Commit, Head, StoreUnavailable, Verdict
from tiltyard_server.stores.batching import Batcher
from tiltyard_server.stores.redis_scripts import COMMIT, PUT, TAKE, Script, run_keys, shelf_key

TIMEOUT_SECONDS = 5
DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
VERDICTS = tuple(Verdict)

Ask = Callable[..., Awaitable[Any]]


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            self._pool = BlockingConnectionPool.from_url(
                url, max_connections=16, protocol=2, retry=Retry(NoBackoff(), 0), socket_timeout=None
            )
            self._commit_link = self._pool.make_connection()  # type: ignore[no-untyped-call]
        except (ValueError, TypeError) as error:
            raise CannotStart(f"--redis takes a URL such as redis://127.0.0.1:6379: {error}") from None
        self._batcher = Batcher(self._write)

    async def require_durability(self) -> None:
        """Raise `CannotStart` unless Redis confirms that it keeps every commit."""
        way_out = "or accept that commits may be lost with --allow-weak-durability"
        try:
            found = _pairs(await self._ask("CONFIG", "GET", *DURABLE))
        except StoreUnavailable as error:
            if not isinstance(error.__cause__, ResponseError):
                raise
            wanted = ", ".join(f"`{name} {value}`" for name, value in DURABLE.items())
            raise CannotStart(
                f"cannot confirm that Redis has {wanted} ({error}). Allow CONFIG GET, {way_out}."
            ) from None
        if wrong := [
            f"`{name} {value}`" for name, value in DURABLE.items() if found.get(name) != value.encode()
        ]:
            raise CannotStart(
                f"this Redis may lose commits. Set {', '.join(wrong)} in redis.conf, {way_out}."
            )

    def commit(self, commit: Commit) -> Awaitable[Verdict]:
        return self._batcher.submit(commit)

    async def take(self, run_id: str, owner: str) -> Head | None:
        head = await _evaluate(self._ask, TAKE, run_keys(run_id), [owner])
        return Head(int(head[0]), _pairs(head[1])) if head else None

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        fields = [f"e{sequence}" for sequence in range(first, last + 1)]
        found = await self._ask("HMGET", run_keys(run_id)[0], *fields) if fields else []
        return [entry for entry in found if entry is not None]

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None:
        return await self._field(run_keys(run_id)[0], f"c{sequence}")

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        sequence = await self._field(run_keys(run_id)[0], f"r{receipt}")
        return int(sequence) if sequence else None

    async def put_note(self, run_id: str, name: str, value: bytes, *, replace: bool = True) -> bytes | None:
        return await self._put(run_keys(run_id), name, value, replace)

    async def put(self, shelf: str, name: str, value: bytes, *, replace: bool = True) -> bytes:
        return await self._put([shelf_key(shelf)], name, value, replace) or b""

    async def get(self, shelf: str, name: str) -> bytes | None:
        return await self._field(shelf_key(shelf), name)

    async def get_all(self, shelf: str) -> dict[str, bytes]:
        return _pairs(await self._ask("HGETALL", shelf_key(shelf)))

    async def remove(self, shelf: str, name: str) -> None:
        await self._ask("HDEL", shelf_key(shelf), name)

    async def check(self) -> None:
        await _evaluate(self._ask, COMMIT, [], [])

    async def close(self) -> None:
        await self._batcher.finish()
        await self._commit_link.disconnect()
        await self._pool.disconnect()

    async def _write(self, batch: list[Commit]) -> list[Verdict]:
        keys: list[str] = []
        values: list[object] = []
        for commit in batch:
            keys += run_keys(commit.run_id)
            values += commit.owner, commit.sequence, commit.receipt, commit.entry, commit.checkpoint
            values.append(len(commit.notes))
            for note in commit.notes.items():
                values += note
        return [VERDICTS[verdict] for verdict in await _evaluate(self._ask_to_commit, COMMIT, keys, values)]

    async def _put(self, keys: Sequence[str], name: str, value: bytes, replace: bool) -> bytes | None:
        held: bytes | None = await _evaluate(
            self._ask, PUT, keys, ["HSET" if replace else "HSETNX", name, value]
        )
        return held

    async def _field(self, key: str, field: str) -> bytes | None:
        value: bytes | None = await self._ask("HGET", key, field)
        return value

    def _ask_to_commit(self, *command: object) -> Awaitable[Any]:
        return self._ask(*command, link=self._commit_link)

    async def _ask(self, *command: object, link: Any = None) -> Any:
        """One round trip, on a pooled connection unless `link` is given. An interrupted one disconnects."""
        pooled = None
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                if link is None:
                    link = pooled = await self._pool.get_connection()  # type: ignore[no-untyped-call]
                await link.send_command(*command)
                return await link.read_response()
        except (RedisError, OSError) as error:
            raise StoreUnavailable(str(error) or "Redis did not answer in time") from error
        finally:
            if pooled:
                await self._pool.release(pooled)


async def _evaluate(ask: Ask, script: Script, keys: Sequence[str], values: Sequence[object]) -> Any:
    try:
        return await ask("EVALSHA", script.sha, len(keys), *keys, *values)
    except StoreUnavailable as error:
        if not isinstance(error.__cause__, NoScriptError):
            raise
    return await ask("EVAL", script.text, len(keys), *keys, *values)


def _pairs(flat: list[bytes]) -> dict[str, bytes]:
    return {name.decode(): value for name, value in zip(flat[::2], flat[1::2], strict=True)}

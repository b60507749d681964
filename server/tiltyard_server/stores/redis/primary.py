"""The connections to one Redis primary. Nothing is ever sent twice: a lost reply is `StoreUnavailable`.

redis-py's pool and pipelines are not used:
- A pipeline with scripts asks SCRIPT EXISTS first, which is a second round trip for each batch.
- A pool keeps a connection that answers READONLY, so it would never reach a managed Redis's new primary.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ResponseError

from tiltyard_server.stores.base import Commit, CommitResult, StoreDamaged, StoreUnavailable
from tiltyard_server.stores.batching import Batcher
from tiltyard_server.stores.redis.connection import Connection
from tiltyard_server.stores.redis.errors import Redirected, as_store_error, error_code
from tiltyard_server.stores.redis.scripts import (
    COMMIT,
    MARK,
    SCRIPTS,
    RedisCommand,
    eval_command,
    mark_key,
    run_keys,
)

TIMEOUT_SECONDS = 4
REPLICA_MILLISECONDS = 2000
COMMIT_RESULTS = tuple(CommitResult)


class Primary:
    """Each kind of traffic has a connection, so that no long read or wait for replicas holds up the rest."""

    def __init__(self, new_connection: Callable[[], AbstractConnection], replicas: int | None) -> None:
        """`replicas` is how many must have a write before it counts. None is one, if there are any."""
        self.new_connection = new_connection
        self.replicas = replicas
        # In a cluster, the hash tags of a few of this primary's slots. `MARK` is written to the first.
        self.hash_tags: deque[str] = deque()
        # Called when the address turns out to lead to a replica.
        self.on_demotion: Callable[[], None] = lambda: None
        self._has_been_primary = False
        # By kind of traffic.
        self._connections: dict[str, Connection] = {}
        # The kinds that need not connect and load the scripts again. Trouble on any connection clears it.
        self._ready: set[str] = set()
        self.commits: Batcher[Commit, CommitResult] = Batcher(self._commit)
        self.requests: Batcher[RedisCommand, Any] = Batcher(partial(self._send_durably, "requests"))
        # Leases and published messages, which need not survive a failover and so wait for no replica.
        self.non_durable_requests: Batcher[RedisCommand, Any] = Batcher(partial(self._send, "signals"))
        # Commands, each with its hash tag, for slots that are migrating to this primary.
        self.imports: Batcher[tuple[str, RedisCommand], Any] = Batcher(self._send_imports)

    async def close(self) -> None:
        # The first pass ends the batches under way, and the second what they have connected again.
        self._disconnect()
        for batcher in self.commits, self.requests, self.non_durable_requests, self.imports:
            await batcher.finish()
        self._disconnect()

    def _disconnect(self) -> None:
        for connection in self._connections.values():
            connection.close()

    async def _commit(self, batch: list[Commit]) -> list[CommitResult | Exception]:
        # In a cluster all of a script's keys must be in one slot, so each commit is a call of its own.
        groups = [[commit] for commit in batch] if self.hash_tags else [batch]
        replies = await self._send_durably("commits", [_commit_command(group) for group in groups])
        results: list[CommitResult | Exception] = []
        for group, reply in zip(groups, replies, strict=True):
            if isinstance(reply, StoreDamaged):
                # One run's damage has stopped the script halfway, so each commit's outcome is unknown.
                results += [StoreUnavailable(str(reply))] * len(group)
            elif isinstance(reply, Exception):
                results += [reply] * len(group)
            else:
                results += [COMMIT_RESULTS[number] for number in reply]
        return results

    async def _send_durably(self, traffic: str, commands: list[RedisCommand]) -> list[Any]:
        """Return only once the replicas have all that the commands wrote or read."""
        if self.replicas == 0:
            return await self._send(traffic, commands)
        if not self._has_been_primary:
            return await self._send_and_learn_role(traffic, commands)
        *replies, marked, confirmed = await self._send(traffic, commands + self._wait_commands())
        await self._confirm(traffic, marked, confirmed)
        return replies

    async def _confirm(self, traffic: str, marked: Any, confirmed: Any) -> None:
        for _ in range(1, len(self.hash_tags)) if isinstance(marked, Redirected) else ():
            # The mark's own slot is migrating. Any other slot of this primary serves as well.
            self.hash_tags.rotate()
            marked, confirmed = await self._wait_for_replicas(traffic)
            if not isinstance(marked, Redirected):
                break
        self._require_replicas(marked, confirmed)

    async def _wait_for_replicas(self, traffic: str) -> list[Any]:
        """A new connection might reach another server, whose replicas say nothing of what this one sent."""
        return await self._send(traffic, self._wait_commands(), may_connect=False)

    async def _send_and_learn_role(self, traffic: str, commands: list[RedisCommand]) -> list[Any]:
        """A node may be started on a replica, which it can read and where there is nothing to wait for."""
        *replies, info = await self._send(traffic, [*commands, ("INFO", "replication")])
        if isinstance(info, Exception):
            raise info
        if b"role:master" in info:
            if self.replicas is None:
                self.replicas = int(b"connected_slaves:0" not in info)
            self._has_been_primary = True
            if self.replicas:
                await self._confirm(traffic, *await self._wait_for_replicas(traffic))
        return replies

    async def _send_imports(self, batch: list[tuple[str, RedisCommand]]) -> list[Any]:
        commands = [part for _, command in batch for part in (("ASKING",), command)]
        # This primary may have no slot of its own yet, so the mark goes to one that it is importing.
        wait = [("ASKING",), *self._wait_commands(batch[-1][0])] if self.replicas else []
        replies = await self._send("imports", commands + wait)
        if wait:
            self._require_replicas(*replies[-2:])
        return replies[1 : len(commands) : 2]

    def _wait_commands(self, hash_tag: str = "") -> list[RedisCommand]:
        mark = mark_key(hash_tag or (self.hash_tags[0] if self.hash_tags else "0"))
        return [eval_command(MARK, [mark]), ("WAIT", self.replicas, REPLICA_MILLISECONDS)]

    def _require_replicas(self, marked: Any, confirmed: Any) -> None:
        """Takes the replies to `_wait_commands`."""
        for reply in marked, confirmed:
            if isinstance(reply, Exception):
                # The batch's own commands did run, so the caller must not redirect them and run them again.
                raise StoreUnavailable(str(reply)) if isinstance(reply, Redirected) else reply
        if confirmed < self.replicas:
            raise StoreUnavailable(f"{confirmed} of the {self.replicas} replicas needed have answered")

    async def _send(
        self, traffic: str, commands: list[RedisCommand], *, may_connect: bool = True
    ) -> list[Any]:
        """Errors among the replies become the store's. Some of them make every connection start anew."""
        try:
            if may_connect and not (traffic in self._ready and self._connections[traffic].is_ready):
                await self._connect(traffic)
            replies = await self._connections[traffic].round_trip(commands)
        except StoreUnavailable:
            self._ready.clear()
            raise
        for index, reply in enumerate(replies):
            if isinstance(reply, ResponseError):
                replies[index] = self._note_error(reply)
        return replies

    async def _connect(self, traffic: str) -> None:
        if earlier := self._connections.get(traffic):
            earlier.close()
        connection = self._connections[traffic] = Connection(self.new_connection(), TIMEOUT_SECONDS)
        await connection.open()
        self._ready.add(traffic)
        for loaded in await connection.round_trip([("SCRIPT", "LOAD", script.text) for script in SCRIPTS]):
            if isinstance(loaded, ResponseError):
                raise self._note_error(loaded)

    def _note_error(self, error: ResponseError) -> StoreUnavailable:
        if error_code(error) == "NOSCRIPT":
            self._ready.clear()
        elif error_code(error) in ("READONLY", "MASTERDOWN"):
            # A managed Redis keeps its address, and sends only new connections to the new primary.
            self._ready.clear()
            self.on_demotion()
        return as_store_error(error)


def _commit_command(commits: list[Commit]) -> RedisCommand:
    keys: list[str] = []
    values: list[object] = []
    for commit in commits:
        keys += run_keys(commit.run_id)
        values += commit.owner, commit.sequence, commit.receipt, commit.entry, commit.checkpoint
        values.append(len(commit.notes))
        for note in commit.notes.items():
            values += note
    return eval_command(COMMIT, keys, *values)

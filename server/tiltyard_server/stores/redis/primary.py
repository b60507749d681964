"""The connections to one Redis primary. Nothing is ever sent twice: a lost reply is `StoreUnavailable`."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisError, ResponseError

from tiltyard_server.stores.base import Commit, StoreUnavailable, Verdict
from tiltyard_server.stores.batching import Batcher
from tiltyard_server.stores.redis.errors import Redirected, as_store_error, code_of
from tiltyard_server.stores.redis.scripts import COMMIT, MARK, SCRIPTS, Script, mark_key, run_keys

TIMEOUT_SECONDS = 4
REPLICA_MILLISECONDS = 2000
# Redis's shortest `timeout` is a second.
IDLE_SECONDS = 0.5
VERDICTS = tuple(Verdict)

Command = tuple[Any, ...]


def evaluation(script: Script, keys: Sequence[str], *values: object) -> Command:
    return "EVALSHA", script.sha, len(keys), *keys, *values


async def exchange(connection: AbstractConnection, commands: list[Command], seconds: float) -> list[Any]:
    """One round trip. A command that Redis refuses has the error as its reply."""
    replies: list[Any] = []
    try:
        async with asyncio.timeout(seconds):
            await connection.send_packed_command(connection.pack_commands(commands), check_health=False)
            for _ in commands:
                try:
                    replies.append(await connection.read_response())
                except ResponseError as error:
                    replies.append(error)
    except (RedisError, OSError) as error:
        await connection.disconnect(nowait=True)
        raise as_store_error(error) from None
    return replies


class Primary:
    """Each kind of traffic has a connection, so that no long read or wait for replicas holds up the rest."""

    def __init__(self, connect: Callable[[], AbstractConnection], replicas: int | None) -> None:
        """`replicas` must have whatever is returned. None is one, if the primary has any."""
        self.connect = connect
        self.replicas = replicas
        # In a cluster, hash tags of a few of its slots.
        self.tags: deque[str] = deque()
        # Called when the address turns out to lead to a replica.
        self.on_demotion: Callable[[], None] = lambda: None
        self._has_been_primary = False
        self._lines = committing, asking, signalling, importing = [connect() for _ in range(4)]
        # The lines that have connected, and loaded the scripts, since any line last had trouble, and
        # when each was last used.
        self._fresh: dict[AbstractConnection, float] = {}
        self.commits: Batcher[Commit, Verdict] = Batcher(lambda batch: self._commit(committing, batch))
        self.requests: Batcher[Command, Any] = Batcher(lambda batch: self._send_durably(asking, batch))
        # What need not outlive the primary.
        self.signals: Batcher[Command, Any] = Batcher(lambda batch: self._send(signalling, batch))
        # Hash tags and commands, of slots that are on their way to this primary.
        self.imports: Batcher[tuple[str, Command], Any] = Batcher(
            lambda batch: self._send_imports(importing, batch)
        )

    async def close(self) -> None:
        for line in self._lines:
            await line.disconnect(nowait=True)
        for batcher in self.commits, self.requests, self.signals, self.imports:
            await batcher.finish()
        for line in self._lines:
            await line.disconnect(nowait=True)

    async def _commit(self, line: AbstractConnection, batch: list[Commit]) -> list[Verdict | Exception]:
        # A cluster wants all of a script's keys in one slot.
        groups = [[commit] for commit in batch] if self.tags else [batch]
        replies = await self._send_durably(line, [_committing(group) for group in groups])
        verdicts: list[Verdict | Exception] = []
        for group, reply in zip(groups, replies, strict=True):
            verdicts += [reply] * len(group) if isinstance(reply, Exception) else [VERDICTS[v] for v in reply]
        return verdicts

    async def _send_durably(self, line: AbstractConnection, commands: list[Command]) -> list[Any]:
        """Return only once the replicas have all that the commands wrote or read."""
        if self.replicas == 0:
            return await self._send(line, commands)
        if not self._has_been_primary:
            return await self._send_and_learn_role(line, commands)
        *replies, marked, confirmed = await self._send(line, commands + self._waiting())
        for _ in range(1, len(self.tags)) if isinstance(marked, Redirected) else ():
            # The mark's own slot is moving, and any other slot of this primary's serves as well.
            self.tags.rotate()
            marked, confirmed = self._checked(await exchange(line, self._waiting(), TIMEOUT_SECONDS))
            if not isinstance(marked, Redirected):
                break
        self._require_replicas(marked, confirmed)
        return replies

    async def _send_and_learn_role(self, line: AbstractConnection, commands: list[Command]) -> list[Any]:
        """A node may be started on a replica, which it can read and where there is nothing to wait for."""
        *replies, info = await self._send(line, [*commands, ("INFO", "replication")])
        if isinstance(info, Exception):
            raise info
        if b"role:master" in info:
            if self.replicas is None:
                self.replicas = int(b"connected_slaves:0" not in info)
            self._has_been_primary = True
            if self.replicas:
                await self._send_durably(line, [])
        return replies

    async def _send_imports(self, line: AbstractConnection, batch: list[tuple[str, Command]]) -> list[Any]:
        commands = [one for _, command in batch for one in (("ASKING",), command)]
        # This primary may have no slot of its own yet, so the mark goes to one that it is importing.
        waiting = [("ASKING",), *self._waiting(batch[-1][0])] if self.replicas else []
        replies = await self._send(line, commands + waiting)
        if waiting:
            self._require_replicas(*replies[-2:])
        return replies[1 : len(commands) : 2]

    def _waiting(self, tag: str = "") -> list[Command]:
        mark = mark_key(tag or (self.tags[0] if self.tags else "0"))
        return [evaluation(MARK, [mark]), ("WAIT", self.replicas, REPLICA_MILLISECONDS)]

    def _require_replicas(self, marked: Any, confirmed: Any) -> None:
        for reply in marked, confirmed:
            if isinstance(reply, Exception):
                # The batch's own commands did run, so they must not be taken for redirected.
                raise StoreUnavailable(str(reply)) if isinstance(reply, Redirected) else reply
        if confirmed < self.replicas:
            raise StoreUnavailable(f"{confirmed} of the {self.replicas} replicas needed have answered")

    async def _send(self, line: AbstractConnection, commands: list[Command]) -> list[Any]:
        now = monotonic()
        used_at, self._fresh[line] = self._fresh.get(line), now
        try:
            if used_at is None or (now - used_at > IDLE_SECONDS and not await _is_open(line)):
                return await self._reconnect_and_send(line, commands)
            return self._checked(await exchange(line, commands, TIMEOUT_SECONDS))
        except StoreUnavailable:
            self._fresh.clear()
            raise

    async def _reconnect_and_send(self, line: AbstractConnection, commands: list[Command]) -> list[Any]:
        await line.disconnect(nowait=True)
        loads: list[Command] = [("SCRIPT", "LOAD", script.text) for script in SCRIPTS]
        replies = self._checked(await exchange(line, loads + commands, TIMEOUT_SECONDS))
        for loaded in replies[: len(loads)]:
            if isinstance(loaded, Exception):
                raise loaded
        return replies[len(loads) :]

    def _checked(self, replies: list[Any]) -> list[Any]:
        """Turn Redis's errors into the store's, and connect again after those that call for it."""
        for index, reply in enumerate(replies):
            if isinstance(reply, ResponseError):
                if code_of(reply) == "NOSCRIPT":
                    self._fresh.clear()
                elif code_of(reply) in ("READONLY", "MASTERDOWN"):
                    # A managed Redis keeps its address, and sends only new connections to the new primary.
                    self._fresh.clear()
                    self.on_demotion()
                replies[index] = as_store_error(reply)
        return replies


async def _is_open(line: AbstractConnection) -> bool:
    """Redis closes a connection that has been idle for its `timeout`."""
    with suppress(RedisError):
        return not await line.can_read()
    return False


def _committing(commits: list[Commit]) -> Command:
    keys: list[str] = []
    values: list[object] = []
    for commit in commits:
        keys += run_keys(commit.run_id)
        values += commit.owner, commit.sequence, commit.receipt, commit.entry, commit.checkpoint
        values.append(len(commit.notes))
        for note in commit.notes.items():
            values += note
    return evaluation(COMMIT, keys, *values)

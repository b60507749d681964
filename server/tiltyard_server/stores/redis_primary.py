"""The connections to one Redis primary. Nothing is ever sent twice: a lost reply is `StoreUnavailable`."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import NoScriptError, RedisError, ResponseError

from tiltyard_server.stores.base import Commit, StoreUnavailable, Verdict
from tiltyard_server.stores.batching import Batcher
from tiltyard_server.stores.redis_scripts import COMMIT, MARK, SCRIPTS, Script, run_keys

TIMEOUT_SECONDS = 4
REPLICA_MILLISECONDS = 2000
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
        raise StoreUnavailable(str(error) or "Redis did not answer in time") from error
    return replies


class Primary:
    """It has three lines, so that neither a long read nor a wait for replicas holds up the rest.

    In a cluster, `tag` is a hash tag of this primary's.
    """

    def __init__(self, connect: Callable[[], AbstractConnection], replicas: int, tag: str | None) -> None:
        self.connect = connect
        self.replicas = replicas
        self.tag = tag
        self._lines = committing, asking, signalling = connect(), connect(), connect()
        # The lines that have loaded the scripts since any line last broke.
        self._fresh: set[AbstractConnection] = set()
        self.commits: Batcher[Commit, Verdict] = Batcher(lambda batch: self._commit(committing, batch))
        self.requests: Batcher[Command, Any] = Batcher(lambda batch: self._send_durably(asking, batch))
        # What need not outlive the primary.
        self.signals: Batcher[Command, Any] = Batcher(lambda batch: self._send(signalling, batch))

    async def close(self) -> None:
        for line in self._lines:
            await line.disconnect(nowait=True)
        for batcher in self.commits, self.requests, self.signals:
            await batcher.finish()
        for line in self._lines:
            await line.disconnect(nowait=True)

    async def _commit(self, line: AbstractConnection, batch: list[Commit]) -> list[Verdict | Exception]:
        # A cluster wants all of a script's keys in one slot.
        groups = [batch] if self.tag is None else [[commit] for commit in batch]
        replies = await self._send_durably(line, [_committing(group) for group in groups])
        verdicts: list[Verdict | Exception] = []
        for group, reply in zip(groups, replies, strict=True):
            verdicts += [reply] * len(group) if isinstance(reply, Exception) else [VERDICTS[v] for v in reply]
        return verdicts

    async def _send_durably(self, line: AbstractConnection, commands: list[Command]) -> list[Any]:
        """Return only once the replicas have all that the commands wrote or read."""
        if not self.replicas:
            return await self._send(line, commands)
        mark = evaluation(MARK, [f"tiltyard:{{{self.tag or 0}}}:mark"])
        wait = "WAIT", self.replicas, REPLICA_MILLISECONDS
        *replies, marked, confirmed = await self._send(line, [*commands, mark, wait])
        for reply in marked, confirmed:
            if isinstance(reply, Exception):
                raise StoreUnavailable(str(reply))
        if confirmed < self.replicas:
            raise StoreUnavailable(f"{confirmed} of the {self.replicas} replicas needed have answered")
        return replies

    async def _send(self, line: AbstractConnection, commands: list[Command]) -> list[Any]:
        loads: list[Command] = []
        if line not in self._fresh:
            await line.disconnect(nowait=True)
            self._fresh.add(line)
            loads = [("SCRIPT", "LOAD", script.text) for script in SCRIPTS]
        try:
            replies = await exchange(line, loads + commands, TIMEOUT_SECONDS)
        except StoreUnavailable:
            self._fresh.clear()
            raise
        if NoScriptError in map(type, replies):
            self._fresh.clear()
        return replies[len(loads) :]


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

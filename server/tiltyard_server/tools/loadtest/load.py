"""Combats full of random players, who move on a fixed schedule whether or not the server keeps up.

A command's latency counts from when it was due, so a server that stalls cannot hide it by slowing the load.
"""

import asyncio
import uuid
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from time import perf_counter
from typing import NamedTuple

import httpx
import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus

from tiltyard_client import Api, complete
from tiltyard_protocol.messages import Command, Hello
from tiltyard_protocol.parts import PartJoiner, encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal

OPENING_AT_ONCE = 12
# How long after the end of the schedule an answer may still come.
PATIENCE_SECONDS = 5
UNREACHABLE = (OSError, httpx.HTTPError, InvalidHandshake, ConnectionClosed)


class Plan(NamedTuple):
    url: str
    encounter: str
    combats: int
    spectators: int
    rate: float
    seconds: float
    key: str | None = None

    @property
    def commands(self) -> int:
        return max(1, round(self.rate * self.seconds))


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)
    sockets: int = 0
    finished: int = 0
    seconds: float = 0


@dataclass(eq=False)
class Table:
    sockets: list[ClientConnection] = field(default_factory=list)
    # The last message of each socket that is prompted.
    prompted: dict[ClientConnection, Json] = field(default_factory=dict)
    sequence: int = 0
    # The id of the command under way, and when it was due.
    pending: tuple[str, float] | None = None
    is_queued: bool = False
    is_over: bool = False


class Load:
    def __init__(self, plan: Plan, api: Api) -> None:
        self.tally = Tally()
        self._plan = plan
        self._api = api
        self._random = Random(0)
        self._tables: set[Table] = set()
        self._ready: asyncio.Queue[Table] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()

    async def fill(self, advance: Callable[[], None]) -> None:
        left = deque(range(self._plan.combats))

        async def open_tables() -> None:
            while left:
                left.pop()
                await self._open()
                advance()

        async with asyncio.TaskGroup() as openers:
            for _ in range(OPENING_AT_ONCE):
                openers.create_task(open_tables())
        self.tally.sockets = sum(len(table.sockets) for table in self._tables)

    async def play(self, advance: Callable[[], None]) -> None:
        plan, began, sent = self._plan, perf_counter(), 0
        with suppress(TimeoutError):
            async with asyncio.timeout(plan.seconds + PATIENCE_SECONDS):
                while sent < plan.commands:
                    due = began + sent / plan.rate
                    while (early := due - perf_counter()) > 0:
                        await asyncio.sleep(max(early, 0.001))
                    if await self._move(await self._ready.get(), due):
                        sent += 1
                        advance()
                while any(table.pending for table in self._tables):
                    await asyncio.sleep(0.005)
        self.tally.seconds = max(perf_counter() - began, plan.seconds)
        unanswered = sum(bool(table.pending) for table in self._tables)
        self.tally.failures += Counter(unsent=plan.commands - sent, unanswered=unanswered)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for table in self._tables:
            _hang_up(table)

    async def _open(self) -> None:
        # It is not offered until everyone has joined.
        api, table = self._api, Table(is_queued=True)
        self._tables.add(table)
        combat = await api.create_combat(self._plan.encounter)
        tokens = [(await api.claim(combat.run_id, invite)).token for invite in combat.invites.values()]
        if not tokens:
            raise Refusal("illegal", f"the encounter {self._plan.encounter!r} has no seat")
        for token in tokens + [combat.spectator_token] * self._plan.spectators:
            socket = await open_socket(api.url, combat.run_id, token)
            table.sockets.append(socket)
            messages = _messages(socket)
            if (first := await anext(messages))["kind"] == "rejected":
                raise Refusal(first["code"], first["message"])
            self._take(table, socket, first)
            self._keep(asyncio.create_task(self._listen(table, socket, messages)))
        table.is_queued = False
        self._offer(table)

    async def _listen(self, table: Table, socket: ClientConnection, messages: AsyncIterator[Json]) -> None:
        with suppress(ConnectionClosed):
            async for message in messages:
                self._take(table, socket, message)
                self._offer(table)
        if not table.is_over:
            self.tally.failures["disconnected"] += 1
            self._replace(table)

    def _take(self, table: Table, socket: ClientConnection, message: Json) -> None:
        if table.pending and table.pending[0] == message.get("commandId"):
            if message["kind"] == "rejected":
                self.tally.failures[message["code"]] += 1
                table.pending = None
            elif socket in table.prompted:
                self.tally.latencies.append(perf_counter() - table.pending[1])
                table.pending = None
        if "sequence" in message:
            table.sequence = max(table.sequence, message["sequence"])
            table.prompted.pop(socket, None)
            if "prompt" in message:
                table.prompted[socket] = message
            if "runOutcome" in message and not table.pending and not table.is_over:
                self.tally.finished += 1
                self._replace(table)

    def _offer(self, table: Table) -> None:
        if table.prompted and not (table.pending or table.is_queued or table.is_over):
            table.is_queued = True
            self._ready.put_nowait(table)

    async def _move(self, table: Table, due: float) -> bool:
        table.is_queued = False
        for socket, head in table.prompted.items():
            if head["sequence"] == table.sequence and not table.is_over:
                action = complete(self._random.choice(head["prompt"]["legalActions"]), self._random)
                command = Command(
                    str(uuid.uuid4()), head["sequence"], head["step"], action["type"], action["payload"]
                )
                table.pending = command.command_id, due
                with suppress(ConnectionClosed):
                    await socket.send(encode(command), text=True)
                return True
        return False

    def _replace(self, table: Table) -> None:
        async def reopen() -> None:
            while True:
                try:
                    return await self._open()
                except (Refusal, *UNREACHABLE) as error:
                    code = error.code if isinstance(error, Refusal) else "unavailable"
                    self.tally.failures[f"{code} at creation"] += 1
                    if code not in RETRYABLE_CODES:
                        return None
                    await asyncio.sleep(1)

        self._tables.discard(table)
        _hang_up(table)
        self._keep(asyncio.create_task(reopen()))

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


@asynccontextmanager
async def open_load(plan: Plan) -> AsyncIterator[Load]:
    async with Api(plan.url, plan.key) as api:
        load = Load(plan, api)
        try:
            yield load
        finally:
            await load.close()


async def open_socket(url: str, run_id: str, token: str) -> ClientConnection:
    """One that has said `hello`."""
    address = f"{url.replace('http', 'ws', 1)}/api/v1/runs/{run_id}/ws"
    try:
        socket = await connect(address, proxy=None, compression=None, ping_interval=None, max_size=None)
    except InvalidStatus as refused:
        raise Refusal("unavailable", f"{refused}: {refused.response.body.decode(errors='replace')}") from None
    await socket.send(encode(Hello(token)), text=True)
    return socket


async def _messages(socket: ClientConnection) -> AsyncIterator[Json]:
    joiner = PartJoiner()
    while True:
        if message := joiner.add(msgspec.json.decode(await socket.recv(decode=False))):
            yield message


def _hang_up(table: Table) -> None:
    table.is_over = True
    for socket in table.sockets:
        socket.transport.abort()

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
from tiltyard_protocol.messages import Command, Hello, Rejected, Resolution, ServerMessage, Snapshot
from tiltyard_protocol.parts import PartJoiner, encode
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal

MAX_OPENING_AT_ONCE = 12
# How long after the end of the schedule an answer may still come.
LATE_ANSWER_SECONDS = 5
CONNECTION_ERRORS = (OSError, httpx.HTTPError, InvalidHandshake, ConnectionClosed)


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
class Results:
    latencies: list[float] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)
    sockets: int = 0
    finished: int = 0
    seconds: float = 0


class PendingCommand(NamedTuple):
    id: str
    # When the schedule had it sent.
    due: float


@dataclass(eq=False)
class LiveCombat:
    sockets: list[ClientConnection] = field(default_factory=list)
    # The last message of each socket that has a prompt.
    prompted: dict[ClientConnection, Snapshot | Resolution] = field(default_factory=dict)
    sequence: int = 0
    pending: PendingCommand | None = None
    is_queued: bool = False
    is_over: bool = False


class Load:
    def __init__(self, plan: Plan, api: Api) -> None:
        self.results = Results()
        self._plan = plan
        self._api = api
        self._random = Random(0)
        self._combats: set[LiveCombat] = set()
        self._ready: asyncio.Queue[LiveCombat] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()

    async def open_combats(self, on_progress: Callable[[], None]) -> None:
        left = deque(range(self._plan.combats))

        async def open_while_any_left() -> None:
            while left:
                left.pop()
                await self._open_combat()
                on_progress()

        async with asyncio.TaskGroup() as openers:
            for _ in range(MAX_OPENING_AT_ONCE):
                openers.create_task(open_while_any_left())
        self.results.sockets = sum(len(combat.sockets) for combat in self._combats)

    async def play(self, on_progress: Callable[[], None]) -> None:
        plan, began, sent = self._plan, perf_counter(), 0
        with suppress(TimeoutError):
            async with asyncio.timeout(plan.seconds + LATE_ANSWER_SECONDS):
                while sent < plan.commands:
                    due = began + sent / plan.rate
                    while (early := due - perf_counter()) > 0:
                        await asyncio.sleep(max(early, 0.001))
                    if await self._send_move(await self._ready.get(), due):
                        sent += 1
                        on_progress()
                while any(combat.pending for combat in self._combats):
                    await asyncio.sleep(0.005)
        self.results.seconds = max(perf_counter() - began, plan.seconds)
        unanswered = sum(bool(combat.pending) for combat in self._combats)
        self.results.failures += Counter(unsent=plan.commands - sent, unanswered=unanswered)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for combat in self._combats:
            _abort_sockets(combat)

    async def _open_combat(self) -> None:
        # It counts as queued until everyone has joined, so that no move is sent before.
        api, combat = self._api, LiveCombat(is_queued=True)
        self._combats.add(combat)
        created = await api.create_combat(self._plan.encounter)
        tokens = [(await api.claim(created.run_id, invite)).token for invite in created.invites.values()]
        if not tokens:
            raise Refusal("illegal", f"the encounter {self._plan.encounter!r} has no seat")
        for token in tokens + [created.spectator_token] * self._plan.spectators:
            socket = await open_socket(api.url, created.run_id, token)
            combat.sockets.append(socket)
            messages = _messages(socket)
            if isinstance(first := await anext(messages), Rejected):
                raise Refusal(first.code, first.message)
            self._handle_message(combat, socket, first)
            self._track_task(asyncio.create_task(self._listen(combat, socket, messages)))
        combat.is_queued = False
        self._queue_if_ready(combat)

    async def _listen(
        self, combat: LiveCombat, socket: ClientConnection, messages: AsyncIterator[ServerMessage]
    ) -> None:
        with suppress(ConnectionClosed):
            async for message in messages:
                self._handle_message(combat, socket, message)
                self._queue_if_ready(combat)
        if not combat.is_over:
            self.results.failures["disconnected"] += 1
            self._replace(combat)

    def _handle_message(self, combat: LiveCombat, socket: ClientConnection, message: ServerMessage) -> None:
        pending = combat.pending
        if pending and isinstance(message, Resolution | Rejected) and message.command_id == pending.id:
            if isinstance(message, Rejected):
                self.results.failures[message.code] += 1
                combat.pending = None
            elif socket in combat.prompted:
                self.results.latencies.append(perf_counter() - pending.due)
                combat.pending = None
        if isinstance(message, Snapshot | Resolution):
            combat.sequence = max(combat.sequence, message.sequence)
            combat.prompted.pop(socket, None)
            if message.prompt:
                combat.prompted[socket] = message
            if message.run_outcome and not combat.pending and not combat.is_over:
                self.results.finished += 1
                self._replace(combat)

    def _queue_if_ready(self, combat: LiveCombat) -> None:
        if combat.prompted and not (combat.pending or combat.is_queued or combat.is_over):
            combat.is_queued = True
            self._ready.put_nowait(combat)

    async def _send_move(self, combat: LiveCombat, due: float) -> bool:
        combat.is_queued = False
        for socket, message in combat.prompted.items():
            if message.prompt and message.sequence == combat.sequence and not combat.is_over:
                action = complete(self._random.choice(message.prompt["legalActions"]), self._random)
                command = Command(
                    str(uuid.uuid4()), message.sequence, message.step, action["type"], action["payload"]
                )
                combat.pending = PendingCommand(command.command_id, due)
                with suppress(ConnectionClosed):
                    await socket.send(encode(command), text=True)
                return True
        return False

    def _replace(self, combat: LiveCombat) -> None:
        async def reopen() -> None:
            while True:
                try:
                    return await self._open_combat()
                except (Refusal, *CONNECTION_ERRORS) as error:
                    code = error.code if isinstance(error, Refusal) else "unavailable"
                    self.results.failures[f"{code} at creation"] += 1
                    if code not in RETRYABLE_CODES:
                        return None
                    await asyncio.sleep(1)

        self._combats.discard(combat)
        _abort_sockets(combat)
        self._track_task(asyncio.create_task(reopen()))

    def _track_task(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


@asynccontextmanager
async def open_load(plan: Plan) -> AsyncIterator[Load]:
    # With no patience, a request that fails is counted and not repeated.
    async with Api(plan.url, plan.key, patience=0) as api:
        load = Load(plan, api)
        try:
            yield load
        finally:
            await load.close()


async def open_socket(url: str, run_id: str, token: str) -> ClientConnection:
    """Return a socket that has said `hello`."""
    address = f"{url.replace('http', 'ws', 1)}/api/v1/runs/{run_id}/ws"
    try:
        socket = await connect(address, proxy=None, compression=None, ping_interval=None, max_size=None)
    except InvalidStatus as refused:
        raise Refusal("unavailable", f"{refused}: {refused.response.body.decode(errors='replace')}") from None
    await socket.send(encode(Hello(token)), text=True)
    return socket


async def _messages(socket: ClientConnection) -> AsyncIterator[ServerMessage]:
    joiner = PartJoiner()
    while True:
        if message := joiner.add(msgspec.json.decode(await socket.recv(decode=False))):
            yield msgspec.convert(message, ServerMessage)


def _abort_sockets(combat: LiveCombat) -> None:
    combat.is_over = True
    for socket in combat.sockets:
        socket.transport.abort()

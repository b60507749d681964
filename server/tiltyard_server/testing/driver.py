"""Drives a server and its clients, which run in a thread of their own, from a test's thread."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from inspect import iscoroutinefunction, ismethod
from typing import Any, ParamSpec, TypeVar

from anyio.from_thread import BlockingPortal
from websockets.exceptions import ConnectionClosed

from tiltyard_client import Connection, Disconnected, Refusal
from tiltyard_protocol.clocks import ClockReading
from tiltyard_server.delivery.delay import last_visible_sequence
from tiltyard_server.node import Node

T = TypeVar("T")
P = ParamSpec("P")


class DrivenConnection(Connection):
    """Its times are on the games' clock, and a callback's exception is kept for the test."""

    def __init__(self, driver: "Driver", run_id: str, token: str) -> None:
        super().__init__(driver.url, run_id, token, details=True, numbers=True)
        self._now = driver.now
        self._callback_errors = driver.callback_errors

    def update_times(self, clocks: dict[str, ClockReading] | None, join_deadline: float | None) -> None:
        """The server sends nothing when only time has passed. What it has not shown this viewer stays out."""
        if self.clocks:
            self.clocks = clocks or {}
        if self._join_deadline is not None:
            self._join_deadline = join_deadline

    def _notify(self, callback: Callable[[T], object], news: T) -> None:
        try:
            callback(news)
        # `pytest.fail` raises no `Exception`.
        except BaseException as error:
            self._callback_errors.append(error)

    async def catch_up(self, sequence: int) -> None:
        await self.until(lambda: self.head.sequence >= sequence)
        # A presence has no sequence. The pong comes after all that the server has sent.
        if self._socket:
            with suppress(ConnectionClosed):
                await (await self._socket.ping())


class Driver:
    def __init__(self, portal: BlockingPortal, node: Node, url: str) -> None:
        self.url = url
        self.now = node.environment.now
        self.callback_errors: list[BaseException] = []
        self._portal = portal
        self._node = node
        # Each with its run's id and its holder.
        self._connections: dict[DrivenConnection, tuple[str, str]] = {}

    def run(self, work: Callable[P, Awaitable[T]], *arguments: P.args, **options: P.kwargs) -> T:
        """Return once the work is done, and every seat has seen all that follows from it."""

        async def work_and_settle() -> T:
            result = await work(*arguments, **options)
            await self.finish_work()
            await self._node.outbox.flush()
            await self._catch_up()
            return result

        result = self._portal.call(work_and_settle)
        if errors := self.callback_errors[:]:
            self.callback_errors.clear()
            raise errors[0]
        return result

    async def seats(self, run_id: str) -> list[str]:
        return list((await self._node.runs.load(run_id)).seats)

    def blocking(self, member: Any) -> Any:
        """A member of a client, in a form that needs no `await` and no `async for`."""
        if iscoroutinefunction(member):
            return partial(self.run, member)
        if not ismethod(member):
            return member

        def call(*arguments: Any, **options: Any) -> Any:
            result = member(*arguments, **options)
            return self._iterate(result) if isinstance(result, AsyncIterator) else result

        return call

    async def connect(self, connection: DrivenConnection, run_id: str, holder: str) -> None:
        self._connections[await connection.__aenter__()] = run_id, holder

    async def disconnect(self, connection: DrivenConnection) -> None:
        if self._connections.pop(connection, None):
            await connection.__aexit__()

    async def aclose(self) -> None:
        for connection in list(self._connections):
            await self.disconnect(connection)

    async def finish_work(self) -> None:
        """An actor does its jobs in order, so a read ends after those that it has."""
        for run_id in list(self._node.runs.actors):
            with suppress(Refusal):
                await self._node.runs.load(run_id)

    def _iterate(self, items: AsyncIterator[T]) -> Iterator[T]:
        while (item := self.run(lambda: anext(items, None))) is not None:
            yield item

    async def _catch_up(self) -> None:
        node = self._node
        for connection, (run_id, holder) in list(self._connections.items()):
            # The run may have been deleted, or the seat taken by another client.
            with suppress(Refusal, Disconnected):
                journal = node.runs.journal(run_id)
                await connection.catch_up(await last_visible_sequence(journal, holder, self.now()))
                position = await node.runs.load(run_id)
                players = node.runs.actor(run_id).sockets.holder_status.players
                connection.update_times(position.clocks, players.join_deadline)

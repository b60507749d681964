"""An actor's role while another node hosts its run: it keeps a copy from the host's entries."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import cast

from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.messages import CLOSE_RESTARTING, Command
from tiltyard_protocol.refusal import ErrorCode, Refusal
from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.messages import (
    MOVED,
    VACANT,
    Attend,
    Leave,
    News,
    Play,
    Request,
    Revoke,
    SetPassing,
    decode_news,
)
from tiltyard_server.cluster.relay_nodes import LEASES_A_REMINDER, RETRY_SECONDS
from tiltyard_server.delivery.run_sockets import Room
from tiltyard_server.journal.entries import Entry, decode_entry, encode
from tiltyard_server.journal.journal import PAGE
from tiltyard_server.journal.position import Change, Scene
from tiltyard_server.runs.hosted_run import NEEDS_NEWER_RELEASE
from tiltyard_server.stores.base import Bus, StoreUnavailable


class Vacant(StoreUnavailable):
    """The run's owner does not have it in memory."""


class Relay:
    def __init__(
        self, room: Room, membership: Membership, bus: Bus, host: str, scene: Scene, nudge: Callable[[], None]
    ) -> None:
        self.scene = scene
        self.is_void = False
        self._room = room
        self._run_id = scene.keys.run_id
        self._membership = membership
        self._node = membership.id
        self._bus = bus
        self._host = host
        self._nudge = nudge
        self._change: Change | None = None
        self._unread: deque[News] = deque()
        # Set while a request waits for its answer.
        self._arrival: asyncio.Event | None = None
        self._reminder: asyncio.TimerHandle | None = None

    async def start(self) -> None:
        self._require_known_engine(self.scene.entry)
        await self._bus.subscribe(self._run_id, self._hear)
        await self._room.catch_up(self.scene)
        await self.request(Attend())
        self._remind_later()

    async def execute(self, holder: str, command: Command, encounter: int | None) -> Change:
        sequence = (await self._ask(Play(holder, command, encounter))).resolved
        if self._change and self._change.scene.entry.sequence == sequence:
            return self._change
        (entry,) = await self._stored(sequence, sequence)
        return await self._room.journal.change(entry)

    async def request(self, errand: Attend | SetPassing | Revoke) -> None:
        await self._ask(errand)

    async def refresh(self) -> Scene:
        await self._ask(Attend())
        return self.scene

    async def follow_up(self) -> None:
        if self._room.is_unreported:
            await self._ask(Attend())
        while self._unread:
            await self._absorb(self._unread.popleft())

    def review(self) -> None:
        if self._membership.is_gone(self._host) or self._membership.id != self._node:
            self._hear(None)

    def close(self) -> None:
        self.is_void = True
        self._bus.unsubscribe(self._run_id)
        self._bus.publish(self._host, encode(Request(self._run_id, self._node, Leave())))
        if self._reminder:
            self._reminder.cancel()
        if self._arrival:
            self._arrival.set()

    def _hear(self, message: bytes | None) -> None:
        news = decode_news(message) if message else None
        if news and news.host != self._host:
            return
        if not news or (news.code == MOVED and not news.answering):
            self.is_void = True
        else:
            self._unread.append(news)
        if self._arrival:
            self._arrival.set()
        self._nudge()

    def _remind_later(self) -> None:
        """The answer also shows whether the last news was lost."""

        def remind() -> None:
            self._room.is_unreported = True
            self._nudge()
            self._remind_later()

        seconds = self._membership.seconds * LEASES_A_REMINDER
        self._reminder = asyncio.get_running_loop().call_later(seconds, remind)

    async def _ask(self, errand: Play | Attend | SetPassing | Revoke) -> News:
        id, self._room.is_unreported = self._membership.new_owner(), False
        request = encode(Request(self._run_id, self._node, errand, id, self._room.tickets))
        arrival = self._arrival = asyncio.Event()
        try:
            # Long enough for the lease of a host that has died to run out.
            async with asyncio.timeout(self._membership.seconds * 1.5):
                while not self.is_void and not await self._bus.publish(self._host, request):
                    await asyncio.sleep(RETRY_SECONDS / 5)
                while not (self.is_void or any(news.answering == id for news in self._unread)):
                    arrival.clear()
                    await arrival.wait()
        except TimeoutError:
            raise StoreUnavailable("the run's host did not answer") from None
        finally:
            self._arrival = None
        while self._unread:
            await self._absorb(news := self._unread.popleft())
            if news.answering == id:
                return _accepted(news)
        raise StoreUnavailable("the run's host has changed")

    async def _absorb(self, news: News) -> None:
        while (reached := self.scene.entry.sequence) < news.sequence:
            is_next = news.entry and news.sequence == reached + 1
            last = min(reached + PAGE, news.sequence)
            for entry in [decode_entry(news.entry)] if is_next else await self._stored(reached + 1, last):
                self._require_known_engine(entry)
                change = await self._room.journal.advance(self.scene, entry)
                if news.clocks and entry.sequence == news.sequence:
                    change = change._replace(scene=change.scene._replace(clocks=news.clocks))
                self.scene, self._change = change.scene, change
                self._room.publish(change)
        if news.sequence == reached:
            self.scene = self.scene._replace(clocks=news.clocks)
        if news.aside is not None:
            self._room.show(news.aside, self.scene)

    async def _stored(self, first: int, last: int) -> list[Entry]:
        if entries := await self._room.journal.entries(first, last):
            return entries
        raise StoreUnavailable("the store lacks what the run's host has told of")

    def _require_known_engine(self, entry: Entry) -> None:
        if entry.engine > ENGINE_VERSION:
            self.is_void = True
            self._room.dismiss(CLOSE_RESTARTING, NEEDS_NEWER_RELEASE)
            raise Refusal("unavailable", NEEDS_NEWER_RELEASE)


def _accepted(answer: News) -> News:
    if answer.code == VACANT:
        raise Vacant("the run has no host")
    if answer.code in (MOVED, "unavailable"):
        raise StoreUnavailable("the run's host cannot commit to it")
    if answer.code:
        raise Refusal(cast(ErrorCode, answer.code), answer.message)
    return answer

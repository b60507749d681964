"""The sockets that a spectator delay keeps behind the game. They follow the journal, not the actor."""

import asyncio
from typing import Self

from tiltyard_protocol.messages import CLOSE_REFUSED, CLOSE_RESTARTING, Presence
from tiltyard_protocol.patch import Json
from tiltyard_server.delivery.catch_up import send_missed
from tiltyard_server.delivery.delay import last_committed_by
from tiltyard_server.delivery.encoding import EncodedMessage
from tiltyard_server.delivery.messages import build_snapshot
from tiltyard_server.delivery.subscribers import Subscriber, Subscribers
from tiltyard_server.environment import Environment
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import PAGE_SIZE, Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.refusals import as_refusal
from tiltyard_server.stores.base import StoreUnavailable

RETRY_SECONDS = 0.5


class DelayedSpectators:
    def __init__(
        self, journal: Journal, environment: Environment, shown: RunPosition, newest: int, delay: float
    ) -> None:
        self.subscribers = Subscribers()
        self.subscribers.sequence = shown.entry.sequence
        self._journal = journal
        self._environment = environment
        self._shown = shown
        self._newest_sequence = newest
        self._delay_seconds = delay
        self._profiles: dict[str, Json] = {}
        self._is_joining = False
        # Held while `_shown` advances, and while a socket joins at it.
        self._lock = asyncio.Lock()
        self._has_new_commit = asyncio.Event()
        self._task = asyncio.create_task(self._follow_journal())

    @classmethod
    async def open(cls, journal: Journal, environment: Environment, newest: Entry, delay: float) -> Self:
        shown = await journal.position(await last_committed_by(journal, newest, environment.now() - delay))
        return cls(journal, environment, shown, newest.sequence, delay)

    @property
    def is_empty(self) -> bool:
        return not (self.subscribers or self._is_joining)

    async def join(self, subscriber: Subscriber, after: int | None) -> None:
        self._is_joining = True
        try:
            async with self._lock:
                await send_missed(self._journal, subscriber, after, self._shown.entry.sequence)
                snapshot = build_snapshot(self._shown, subscriber.holder, numbers=subscriber.numbers)
                snapshot.reset, snapshot.profiles = (after or 0) > snapshot.sequence, self._profiles or None
                subscriber.send(EncodedMessage(snapshot))
                self.subscribers.add(subscriber)
        finally:
            self._is_joining = False

    def show_profiles(self, profiles: dict[str, Json]) -> None:
        """Of a `presence`, these sockets get only the profiles: the rest would tell what is happening now."""
        if profiles != self._profiles:
            self._profiles, message = profiles, EncodedMessage(Presence([], profiles=profiles or None))
            self.subscribers.send(lambda audience: message)

    def on_commit(self, sequence: int) -> None:
        self._newest_sequence = sequence
        self._has_new_commit.set()

    def close(self) -> None:
        self._task.cancel()

    async def _follow_journal(self) -> None:
        while True:
            try:
                await self._show_next_page()
            except StoreUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                code = as_refusal(error).code
                for subscriber in self.subscribers.all():
                    subscriber.close(CLOSE_REFUSED if code == "damaged" else CLOSE_RESTARTING, code)
                return

    async def _show_next_page(self) -> None:
        """Show each entry when its delay has passed. With none left, wait for the next commit."""
        self._has_new_commit.clear()
        first = self._shown.entry.sequence + 1
        last = min(first + PAGE_SIZE - 1, self._newest_sequence)
        entries = await self._journal.entries(first, last) if first <= last else []
        for entry in entries:
            due = entry.milliseconds / 1000 + self._delay_seconds
            while (remaining := due - self._environment.now()) > 0:
                await self._environment.sleep(max(remaining, 0.001))
            async with self._lock:
                change = await self._journal.advance(self._shown, entry)
                self._shown = change.position
                self.subscribers.publish(change)
        if not entries:
            await self._has_new_commit.wait()

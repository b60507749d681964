"""The sockets that a mode keeps behind the game. They follow the journal, not the actor."""

import asyncio
from typing import Self

from tiltyard_protocol.messages import CLOSE_REFUSED, CLOSE_RESTARTING
from tiltyard_server.damage import DAMAGED
from tiltyard_server.delivery.catch_up import send_missed
from tiltyard_server.delivery.delay import last_by
from tiltyard_server.delivery.encoding import Parcel
from tiltyard_server.delivery.subscribers import Audience, Outbox
from tiltyard_server.environment import Ambient
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import PAGE, Journal
from tiltyard_server.journal.position import Scene
from tiltyard_server.refusals import as_refusal
from tiltyard_server.stores.base import StoreUnavailable

RETRY_SECONDS = 0.5


class Gallery:
    def __init__(self, journal: Journal, ambient: Ambient, scene: Scene, head: int, delay: float) -> None:
        self.audience = Audience()
        self.audience.sequence = scene.entry.sequence
        self._journal = journal
        self._ambient = ambient
        self._scene = scene
        self._head = head
        self._delay = delay
        self._is_joining = False
        self._still = asyncio.Lock()
        self._extended = asyncio.Event()
        self._task = asyncio.create_task(self._follow())

    @classmethod
    async def open(cls, journal: Journal, ambient: Ambient, head: Entry, delay: float) -> Self:
        scene = await journal.scene(await last_by(journal, head, ambient.now() - delay))
        return cls(journal, ambient, scene, head.sequence, delay)

    @property
    def is_empty(self) -> bool:
        return not (self.audience or self._is_joining)

    async def join(self, outbox: Outbox, after: int | None) -> None:
        self._is_joining = True
        try:
            async with self._still:
                await send_missed(self._journal, outbox, after, self._scene.entry.sequence)
                snapshot = self._scene.snapshot(outbox.holder)
                snapshot.reset = (after or 0) > snapshot.sequence
                outbox.send(Parcel(snapshot))
                self.audience.add(outbox)
        finally:
            self._is_joining = False

    def extend(self, head: int) -> None:
        self._head = head
        self._extended.set()

    def close(self) -> None:
        self._task.cancel()

    async def _follow(self) -> None:
        while True:
            try:
                await self._show_more()
            except StoreUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                code = as_refusal(error).code
                for outbox in self.audience.outboxes():
                    outbox.close(CLOSE_REFUSED if code == DAMAGED else CLOSE_RESTARTING, code)
                return

    async def _show_more(self) -> None:
        self._extended.clear()
        shown = self._scene.entry.sequence
        entries = (
            await self._journal.entries(shown + 1, min(shown + PAGE, self._head))
            if shown < self._head
            else []
        )
        for entry in entries:
            while (early := entry.milliseconds / 1000 + self._delay - self._ambient.now()) > 0:
                await asyncio.sleep(max(early, 0.001))
            async with self._still:
                change = await self._journal.advance(self._scene, entry)
                self._scene = change.scene
                self.audience.publish(change)
        if not entries:
            await self._extended.wait()

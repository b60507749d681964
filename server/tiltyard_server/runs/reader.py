"""An actor's role while the store is full or read-only: it shows the run as stored, and changes nothing."""

import asyncio
from collections.abc import Callable
from typing import Never

from tiltyard_server.auth.revocation import generations_in
from tiltyard_server.cluster.messages import Aside
from tiltyard_server.delivery.run_sockets import Room
from tiltyard_server.journal.position import Scene
from tiltyard_server.runs.auto_pass import Passing
from tiltyard_server.runs.hosted_run import check_notes
from tiltyard_server.stores.base import CannotWrite, Head, StoreUnavailable

# Then the actor tries again to host or relay the run.
READER_SECONDS = 1


class Reader:
    def __init__(self, room: Room, scene: Scene, cause: str, nudge: Callable[[], None]) -> None:
        self.scene = scene
        self.is_void = False
        self._room = room
        self._cause = cause
        self._nudge = nudge
        self._timer = asyncio.get_running_loop().call_later(READER_SECONDS, self._expire)

    async def start(self, head: Head) -> None:
        with self._room.journal.refusing_damage():
            check_notes(head.notes)
        await self._room.catch_up(self.scene)
        aside = Aside({}, Passing.from_notes(head.notes).settings(), generations_in(head.notes))
        self._room.show(aside, self.scene)

    async def execute(self, *command: object) -> Never:
        raise CannotWrite(self._cause)

    async def request(self, errand: object) -> Never:
        raise CannotWrite(self._cause)

    async def refresh(self) -> Scene:
        head = await self._room.journal.store.head(self.scene.keys.run_id)
        if not head or head.sequence != self.scene.entry.sequence:
            raise StoreUnavailable("the run has changed")
        return self.scene

    async def follow_up(self) -> None:
        """Nothing moves until the store can be written."""

    def review(self) -> None:
        """It rests on no lease."""

    def close(self) -> None:
        self.is_void = True
        self._timer.cancel()

    def _expire(self) -> None:
        self.is_void = True
        self._nudge()

"""An actor's role while the store is full or read-only: it shows the run as stored, and changes nothing."""

import asyncio
from collections.abc import Callable
from typing import Never

from tiltyard_server.delivery.holder_status import HolderStatus, PlayerStatus
from tiltyard_server.delivery.run_sockets import RunSockets
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.runs.player_status import profiles_by_seat
from tiltyard_server.stores.base import CannotWrite, Head, StoreUnavailable

# After this long the actor tries again to host or relay the run.
RETRY_SECONDS = 1


class Reader:
    def __init__(
        self,
        journal: Journal,
        sockets: RunSockets,
        position: RunPosition,
        write_error: str,
        wake_actor: Callable[[], None],
    ) -> None:
        self.position = position
        self.is_outdated = False
        self._journal = journal
        self._sockets = sockets
        self._write_error = write_error
        self._wake_actor = wake_actor
        self._timer = asyncio.get_running_loop().call_later(RETRY_SECONDS, self._expire)

    async def start(self, head: Head) -> None:
        with self._journal.refusing_damage():
            notes = read_notes(head.notes)
        await self._sockets.advance_to(self.position)
        attendance = notes.timers.attendance
        players = PlayerStatus(
            profiles_by_seat(self.position, notes.players),
            list(attendance.missing) if attendance else [],
            allows_rematch=notes.info.allows_rematch,
        )
        status = HolderStatus({}, notes.auto_pass.settings(), notes.generations, players)
        self._sockets.update_holders(status, self.position)

    async def execute(self, *command: object) -> Never:
        raise CannotWrite(self._write_error)

    async def perform(self, operation: object) -> Never:
        raise CannotWrite(self._write_error)

    async def refresh(self) -> RunPosition:
        head = await self._journal.store.head(self._journal.run_id)
        if not head or head.sequence != self.position.entry.sequence:
            raise StoreUnavailable("the run has changed")
        return self.position

    async def follow_up(self) -> None:
        """No move can be made until the store can be written."""

    def check_leases(self) -> None:
        """A reader depends on no lease."""

    def close(self) -> None:
        self.is_outdated = True
        self._timer.cancel()

    def _expire(self) -> None:
        self.is_outdated = True
        self._wake_actor()

"""What the store must hold before this node writes to a run: the format, the keys and the node's packs.

A node starts without them if the store is full or read-only, and a Redis can be emptied under a running
node. So they are written whenever they are found missing, not only at the start.
"""

from contextlib import suppress

import anyio

from tiltyard_server.failures import log
from tiltyard_server.keys import Keys, stored_secret
from tiltyard_server.packs.library import Library
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.stores import mark_format
from tiltyard_server.stores.base import CannotWrite, Store, StoreUnavailable

CHECK_SECONDS = 0.5


class StoreSetup:
    def __init__(self, store: Store, library: Library, keys: Keys, revisions: list[Revision]) -> None:
        self.keys = keys
        self._store = store
        self._library = library
        self._revisions = revisions
        # The token secret that the store holds. None while anything is still to be written.
        self._stored_secret: bytes | None = None
        self._writing = anyio.Lock()

    async def start(self) -> None:
        try:
            await self._write()
        except CannotWrite as error:
            log.warning("The store cannot be written, so no game can move until it can: %s", error)
            self._library.in_folders = {revision.pack_id: revision for revision in self._revisions}

    async def require(self) -> None:
        """Write what is known to be missing. If nothing is, the store is not asked."""
        if not self._stored_secret:
            await self._store.check()
            async with self._writing:
                if not self._stored_secret:
                    await self._write()

    async def verify(self) -> None:
        """As `require`, after asking the store. Call it before a new run's tokens are signed."""
        known = self._stored_secret
        if known and await stored_secret(self._store) != known and self._stored_secret is known:
            log.warning("The store has been emptied or replaced; writing this node's keys and packs again")
            self._stored_secret, self._revisions = None, list(self._library.in_folders.values())
        await self.require()

    async def keep(self) -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            with suppress(StoreUnavailable):
                await self.verify()

    async def _write(self) -> None:
        await mark_format(self._store)
        self.keys = await self.keys.saved(self._store)
        await self._library.publish_folders(self._revisions, at_start=True)
        self._stored_secret = self.keys.secret

"""What the store must hold before this node writes to a run: the format, the keys and the node's packs.

A node starts without them if the store is full or read-only, and a Redis can be emptied under a running
node. So they are written whenever they are found missing, not only at the start.
"""

import secrets
from contextlib import suppress

import anyio

from tiltyard_server.auth.keys import Keys
from tiltyard_server.packs.library import Library
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.refusals import log
from tiltyard_server.stores import mark_format
from tiltyard_server.stores.base import CannotWrite, Store, StoreUnavailable, get_or_put

CHECK_SECONDS = 0.5
# A random value. An emptied store gets a new one, so every node notices, whichever writes to it first.
IDENTITY = "server", "identity"


class StoreSetup:
    def __init__(self, store: Store, library: Library, keys: Keys, revisions: list[Revision]) -> None:
        self.keys = keys
        self._store = store
        self._library = library
        self._revisions = revisions
        # What the store's `IDENTITY` was when this node wrote to it. None while anything is missing.
        self._identity: bytes | None = None
        self._writing = anyio.Lock()

    async def start(self) -> None:
        try:
            await self._write()
        except CannotWrite as error:
            log.warning("The store cannot be written, so no game can move until it can: %s", error)
            self._library.in_folders = {revision.pack_id: revision for revision in self._revisions}

    async def require(self) -> None:
        """Write what is known to be missing. If nothing is, the store is not asked."""
        if not self._identity:
            await self._store.check()
            async with self._writing:
                if not self._identity:
                    await self._write()

    async def verify(self) -> None:
        """As `require`, after asking the store. Call it before a new run's tokens are signed."""
        known = self._identity
        if known and await self._store.get(*IDENTITY) != known and self._identity is known:
            log.warning("The store has been emptied or replaced; writing this node's keys and packs again")
            self._identity, self._revisions = None, list(self._library.in_folders.values())
        await self.require()

    async def keep(self) -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            with suppress(StoreUnavailable):
                await self.verify()

    async def _write(self) -> None:
        await mark_format(self._store)
        identity = await get_or_put(self._store, *IDENTITY, secrets.token_bytes(16))
        self.keys = await self.keys.saved(self._store)
        await self._library.publish_folders(self._revisions, at_start=True)
        self._identity = identity

"""Writes what the store must hold before this node commits: the format, the keys and the node's packs.

A node starts without them if the store is full or read-only, and a Redis can be emptied under a running
node. So they are written whenever they are found missing, not only at the start.
"""

import secrets
from contextlib import suppress

import anyio

from tiltyard_server.auth.keys import Keys
from tiltyard_server.monitoring.logs import log
from tiltyard_server.packs.library import Library
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.stores import mark_format
from tiltyard_server.stores.base import CannotWrite, Store, StoreUnavailable, get_or_put
from tiltyard_server.stores.contents import IDENTITY_KEY, Map

VERIFY_SECONDS = 0.5


class StoreSetup:
    def __init__(self, store: Store, library: Library, keys: Keys, revisions: list[Revision]) -> None:
        self._store = store
        self._library = library
        self._keys = keys
        self._revisions = revisions
        # A random value in the store. An emptied store gets a new one, so every node notices, whichever
        # writes to it first. It is None while this node has yet to write its part.
        self._identity: bytes | None = None
        self._writing = anyio.Lock()

    async def start(self) -> None:
        try:
            await self._write()
        except CannotWrite as error:
            log.warning("The store cannot be written, so no game can move until it can: %s", error)
            self._library.in_folders = {revision.pack_id: revision for revision in self._revisions}

    async def require_written(self) -> None:
        """Write what is known to be missing. If nothing is, this does not touch the store."""
        if not self._identity:
            await self._store.require_writable()
            async with self._writing:
                if not self._identity:
                    await self._write()

    async def verify(self) -> None:
        """Also ask the store whether it was emptied. Call this before a new run's tokens are signed."""
        known = self._identity
        if known and await self._store.get(Map.SERVER, IDENTITY_KEY) != known and self._identity is known:
            log.warning("The store has been emptied or replaced; writing this node's keys and packs again")
            self._identity, self._revisions = None, list(self._library.in_folders.values())
        await self.require_written()

    async def keep_verifying(self) -> None:
        while True:
            await anyio.sleep(VERIFY_SECONDS)
            with suppress(StoreUnavailable):
                await self.verify()

    async def _write(self) -> None:
        await mark_format(self._store)
        identity = await get_or_put(self._store, Map.SERVER, IDENTITY_KEY, secrets.token_bytes(16))
        await self._keys.save(self._store)
        await self._library.publish_folders(self._revisions, at_start=True)
        self._identity = identity

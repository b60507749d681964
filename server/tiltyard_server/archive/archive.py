"""A store's packed journals in an archive.

Each store has a folder of its own there, with a random id. An empty file marks it. Without that mark the
archive is not the store's own, or is not mounted, so nothing is moved to it and nothing is taken for lost.
"""

import secrets
from contextlib import suppress

from tiltyard_server.archive.errors import ArchiveUnavailable
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import Store, StoreDamaged, StoreUnavailable
from tiltyard_server.stores.contents import ARCHIVE_KEY, Map

MARK = "tiltyard-archive"


class Archive:
    def __init__(self, store: Store, url: str) -> None:
        # Imported late, so that only a node with an archive pays for loading obstore.
        from tiltyard_server.archive.objects import Objects

        self._store = store
        self._objects = Objects(url)

    async def claim(self) -> None:
        """Give the store its folder, unless it has one. From then on the store needs this archive."""
        if not await self._store.get(Map.SERVER, ARCHIVE_KEY):
            await self._store.require_writable()
            folder = secrets.token_hex(8)
            await self._objects.make_folder()
            await self._objects.put(f"{folder}/{MARK}", b"")
            claimed = await self._store.put(Map.SERVER, ARCHIVE_KEY, folder.encode(), replace=False)
            if claimed != folder.encode():
                # Another node was first.
                await self._objects.delete(f"{folder}/{MARK}")

    async def require_mark(self) -> None:
        if await self._objects.get(path := f"{await self._folder()}/{MARK}") is None:
            raise ArchiveUnavailable(f"the archive is not this store's, or is not mounted: it lacks {path}")

    async def put(self, run_id: str, name: str, data: bytes) -> None:
        await self.require_mark()
        await self._objects.put(await self._path(run_id, name), data)

    async def get(self, run_id: str, name: str) -> bytes | None:
        if (data := await self._objects.get(await self._path(run_id, name))) is None:
            await self.require_mark()
        return data

    async def delete(self, run_id: str, name: str) -> None:
        await self.require_mark()
        await self._objects.delete(await self._path(run_id, name))

    async def _path(self, run_id: str, name: str) -> str:
        return f"{await self._folder()}/{run_id[:2]}/{run_id}.{name}.zst"

    async def _folder(self) -> str:
        """It is read each time, since a Redis can be emptied under a running node."""
        if folder := await self._store.get(Map.SERVER, ARCHIVE_KEY):
            return folder.decode(errors="replace")
        raise StoreUnavailable("the store has no folder in the archive")


async def open_archive(store: Store, url: str | None) -> Archive | None:
    """It does not touch the archive, which may be down."""
    if url:
        return Archive(store, url)
    # `doctor` and `backup` must open a damaged store.
    with suppress(StoreDamaged):
        if await store.get(Map.SERVER, ARCHIVE_KEY):
            raise CannotStart("this store keeps runs in an archive; name it with --archive")
    return None

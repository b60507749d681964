"""A store's packed journals in an archive.

Each store has a folder of its own there, with a random id. A file marks it. Without that mark the archive
is not the store's own, or is not mounted, so nothing is moved to it and nothing is taken for lost. The mark
is empty until the store moves. Then it holds a random claim, which shuts out what was left behind.
"""

import secrets
from contextlib import suppress

from tiltyard_server.archive.ownership import describe_move, record_location, record_move
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import ArchiveUnavailable, CannotWrite, Store, StoreDamaged, StoreUnavailable
from tiltyard_server.stores.contents import ARCHIVE_CLAIM_KEY, ARCHIVE_KEY, Map

MARK = "tiltyard-archive"


class Archive:
    def __init__(self, store: Store, url: str) -> None:
        # Imported late, so that only a node with an archive pays for loading obstore.
        from tiltyard_server.archive.objects import Objects

        self._store = store
        self._objects = Objects(url)

    async def require_original_store(self) -> None:
        """For a node's start. It does not touch the archive, which may be down."""
        if await self._store.get(Map.SERVER, ARCHIVE_KEY) and (move := await self._record_unless_moved()):
            raise CannotStart(move)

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
        await self._record_unless_moved()

    async def claim_after_move(self) -> None:
        """Make this store the only one that may change its folder. If it is cut short, do it again."""
        await self._read_mark()
        claim = secrets.token_hex(8).encode()
        await self._store.put(Map.SERVER, ARCHIVE_CLAIM_KEY, claim)
        await self._objects.put(f"{await self._folder()}/{MARK}", claim)
        await record_move(self._store, await self._store.locate())

    async def require_ownership(self) -> None:
        """It is checked before each change, since a snapshot can be loaded under a running node."""
        if move := await describe_move(self._store, await self._store.locate()):
            raise ArchiveUnavailable(move)
        claim = await self._read_mark()
        if claim and claim != await self._store.get(Map.SERVER, ARCHIVE_CLAIM_KEY):
            raise ArchiveUnavailable(
                "a copy of this store has claimed the archive. If this one is to keep it, stop the other, "
                "and run `tiltyard claim-archive` on this one"
            )

    async def put(self, run_id: str, name: str, data: bytes) -> None:
        await self.require_ownership()
        await self._objects.put(await self._path(run_id, name), data)

    async def get(self, run_id: str, name: str) -> bytes | None:
        if (data := await self._objects.get(await self._path(run_id, name))) is None:
            await self._read_mark()
        return data

    async def delete(self, run_id: str, name: str) -> None:
        await self.require_ownership()
        await self._objects.delete(await self._path(run_id, name))

    async def _record_unless_moved(self) -> str | None:
        """Record the store's location. If it has moved, return the words for the operator instead."""
        location = await self._store.locate()
        if not (move := await describe_move(self._store, location)):
            with suppress(CannotWrite):
                await record_location(self._store, location)
        return move

    async def _read_mark(self) -> bytes:
        if (mark := await self._objects.get(path := f"{await self._folder()}/{MARK}")) is None:
            raise ArchiveUnavailable(
                f"the archive {self._objects.name} is not this store's, or is not mounted: it lacks {path}"
            )
        return mark.strip()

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

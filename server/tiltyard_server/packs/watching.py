"""Publishes a pack whenever its files are saved."""

from pathlib import Path

from anyio import to_thread
from watchfiles import awatch

from tiltyard_server.failures import as_refusal, log
from tiltyard_server.packs import revisions
from tiltyard_server.packs.library import Library
from tiltyard_server.settings import Limits


async def watch(library: Library, folder: Path, limits: Limits) -> None:
    changes = awatch(folder, step=50, rust_timeout=200, yield_on_timeout=True)
    # The first pass catches a save made before the watching began.
    first = True
    async for changed in changes:
        if changed or first:
            first = False
            await _publish(library, folder, limits)


async def _publish(library: Library, folder: Path, limits: Limits) -> None:
    try:
        revision = await to_thread.run_sync(revisions.from_folder, folder, limits)
        if library.in_folders.get(revision.pack_id, (None,))[0] != revision.id:
            await library.publish_folders([revision])
            log.info("Published %s as %s", revision.pack_id, revision.id)
    except Exception as error:
        log.error("Still serving the last good revision of %s:\n%s", folder, as_refusal(error).message)

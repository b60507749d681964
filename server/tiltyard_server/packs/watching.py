"""Publishes a pack whenever its files are saved."""

from functools import partial
from pathlib import Path

from watchfiles import Change, awatch

from tiltyard_server.monitoring.logs import log
from tiltyard_server.packs import revisions
from tiltyard_server.packs.library import Library
from tiltyard_server.refusals import as_refusal
from tiltyard_server.settings import Limits


async def watch(library: Library, folder: Path, limits: Limits, faults: dict[Path, list[str]]) -> None:
    """It keeps the faults of the folder's last save in `faults`."""
    changes = awatch(
        folder.resolve(),
        watch_filter=partial(_is_visible, folder.resolve()),
        step=50,
        rust_timeout=200,
        yield_on_timeout=True,
    )
    # The first pass catches a save made before the watching began.
    is_first_pass = True
    async for changed in changes:
        if changed or is_first_pass:
            is_first_pass = False
            earlier, faults[folder] = faults.get(folder), await _publish(library, folder, limits)
            if faults[folder]:
                log.error(
                    "Still serving the last good revision of %s:\n%s", folder, "\n".join(faults[folder])
                )
            elif earlier:
                log.info("%s is mended", folder)


def _is_visible(folder: Path, change: Change, path: str) -> bool:
    """The loader skips hidden files. The default filter would also skip a pack that lies under `.venv`."""
    return not any(name.startswith(".") for name in Path(path).parts[len(folder.parts) :])


async def _publish(library: Library, folder: Path, limits: Limits) -> list[str]:
    """Return the faults that keep it from being published."""
    try:
        revision = await library.jobs.run_in_thread(revisions.from_folder, folder, limits)
        served = library.in_folders.get(revision.pack_id)
        if not served or served.id != revision.id:
            await library.publish_folders([revision])
            log.info("Published %s as %s", revision.pack_id, revision.id)
    except Exception as error:
        return as_refusal(error).message.split("\n")
    return []

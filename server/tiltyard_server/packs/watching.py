"""Publishes a pack whenever its files, or those of a pack that it imports, are saved."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path

from anyio import sleep
from watchfiles import Change, awatch

from tiltyard_content.folders import TooLarge, is_pack
from tiltyard_content.imports import read_imports
from tiltyard_server.monitoring.logs import log
from tiltyard_server.packs import revisions
from tiltyard_server.packs.library import Library
from tiltyard_server.refusals import as_refusal
from tiltyard_server.settings import Limits

_TICK_MS = 200


async def watch(library: Library, folder: Path, limits: Limits, faults: dict[Path, list[str]]) -> None:
    """It keeps the faults of the folder's last save in `faults`."""
    async with aclosing(_saves(folder)) as saves:
        async for _ in saves:
            earlier, faults[folder] = faults.get(folder), await _publish(library, folder, limits)
            if faults[folder]:
                log.error("This save of %s is not published:\n%s", folder, "\n".join(faults[folder]))
            elif earlier:
                log.info("%s is mended", folder)


async def _saves(folder: Path) -> AsyncGenerator[None]:
    """Yields after each change to the pack or to one that it imports."""
    while True:
        wanted = _folders_of(folder)
        watched = _existing(wanted)
        # The first pass catches a save made before the watching began.
        is_first_pass = True
        async with aclosing(_changes(list(watched))) as changes:
            async for changed in changes:
                if changed or is_first_pass:
                    is_first_pass, wanted = False, _folders_of(folder)
                    yield
                # No event tells of a missing folder that has come, so this is also checked between events.
                if _existing(wanted) != watched:
                    break


async def _changes(folders: list[Path]) -> AsyncGenerator[bool]:
    """Whether a file has changed, at least five times a second."""
    events = awatch(
        *folders,
        watch_filter=partial(_is_visible, folders),
        step=50,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        # The loader reports a folder that it needs and cannot read.
        ignore_permission_denied=True,
    )
    # A folder may go just before it is watched.
    with suppress(FileNotFoundError):
        async with aclosing(events):
            async for changed in events:
                yield bool(changed)
    await sleep(_TICK_MS / 1000)


def _folders_of(folder: Path) -> list[Path]:
    try:
        graph = read_imports(folder)
    except TooLarge:
        return [folder]
    return [*graph.packs, *graph.missing]


def _existing(folders: list[Path]) -> dict[Path, int]:
    """Their real paths and inodes. A folder that has been replaced has to be watched anew.

    One that is no pack, such as a half-typed "../", may hold a whole disk.
    """
    found = {}
    for folder in folders:
        with suppress(OSError, ValueError):
            if is_pack(folder):
                found[folder.resolve()] = folder.stat().st_ino
    return found


def _is_visible(folders: list[Path], change: Change, path: str) -> bool:
    """The loader skips hidden files. The default filter would also skip a pack that lies under `.venv`."""
    inner_paths = [Path(path).relative_to(folder) for folder in folders if Path(path).is_relative_to(folder)]
    return not inner_paths or any(not any(name[0] == "." for name in one.parts) for one in inner_paths)


async def _publish(library: Library, folder: Path, limits: Limits) -> list[str]:
    """Return the faults that keep it from being published."""
    try:
        revision = await library.jobs.run_in_thread(revisions.from_folder, folder, limits)
        if revision.presentation_faults:
            return list(revision.presentation_faults)
        served = library.in_folders.get(revision.pack_id)
        if not served or served.id != revision.id:
            await library.publish_folders([revision])
            log.info("Published %s as %s", revision.pack_id, revision.id)
    except Exception as error:
        return as_refusal(error).message.split("\n")
    return []

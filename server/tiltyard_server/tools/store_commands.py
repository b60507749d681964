"""`tiltyard admin-key`, `doctor`, `backup`, `restore` and `claim-archive`. Each returns its exit status."""

import sys
from contextlib import suppress

from tiltyard_server.archive.archive import Archive, open_archive
from tiltyard_server.auth.keys import read_generated_admin_key
from tiltyard_server.maintenance.backup import COPY_OWNER, copy_store
from tiltyard_server.maintenance.inspection import inspect_store
from tiltyard_server.maintenance.report import Report
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Store, StoreDamaged
from tiltyard_server.stores.contents import ARCHIVE_KEY, GENERATED_ADMIN_KEY, TOKEN_SECRET_KEY, Map
from tiltyard_server.tools.terminal import count_of


async def print_admin_key(settings: Settings) -> int:
    async with open_store(settings, serving=False) as store:
        print(await read_generated_admin_key(store))
    return 0


async def check_store(settings: Settings) -> int:
    async with open_store(settings, serving=False) as store:
        await require_used(store)
        report = await inspect_store(store, await open_archive(store, settings.archive))
    faults = report.lines()
    verdict = f"{len(report.damaged_runs)} damaged" if faults else "no damage"
    print(*faults, f"Checked {count_of(report.runs + len(report.unreadable), 'run')}: {verdict}.", sep="\n")
    return 1 if faults else 0


async def back_up(source: Settings, target: Settings) -> int:
    return 1 if (await _copy(source, target)).lines() else 0


async def restore(source: Settings, target: Settings) -> int:
    """It fails only if something could not be read. Damage that is copied is no failure of the restore."""
    report = await _copy(source, target, replace_damaged_keys=True)
    if TOKEN_SECRET_KEY in report.damaged_keys:
        print("The token secret is new, so no old token works. The admin can replace each by revoking it.")
    if GENERATED_ADMIN_KEY in report.damaged_keys:
        print("The next server to start generates a new admin key.")
    return 1 if report.unreadable or report.damaged_parts else 0


async def claim_archive(settings: Settings) -> int:
    async with open_store(settings, serving=False) as store:
        archive = await open_archive(store, settings.archive)
        if not (archive and await store.get(Map.SERVER, ARCHIVE_KEY)):
            raise CannotStart("this store keeps no runs in an archive, so it has none to claim")
        await archive.claim_after_move()
    print("The archive now belongs to this store. No other copy of the store can change it.")
    return 0


async def require_used(store: Store) -> None:
    with suppress(StoreDamaged):
        if not (await store.get_all(Map.SERVER) or await store.run_ids("", 1)):
            raise CannotStart("no server has kept its data in that store")


async def _copy(source: Settings, target: Settings, *, replace_damaged_keys: bool = False) -> Report:
    async with open_store(source, serving=False) as full, open_store(target, filling=True) as empty:
        await require_used(full)
        # A lease of no length only lists the nodes that hold one.
        if empty.bus and await empty.bus.lease(COPY_OWNER, 0):
            raise CannotStart("a server is using that Redis; stop it first")
        report = await copy_store(
            full,
            empty,
            source_archive=await open_archive(full, source.archive),
            target_archive=Archive(empty, target.archive) if target.archive else None,
            replace_damaged_keys=replace_damaged_keys,
        )
    for line in report.lines():
        print(line, file=sys.stderr)
    summary = f"Copied {count_of(report.runs, 'run')} to {'Redis' if target.redis else target.data}."
    if copied_damaged := len(report.damaged_runs.keys() - report.unreadable):
        summary += f" Damaged, and copied as found: {copied_damaged}."
    if report.unreadable:
        summary += f" Left out: {', '.join(sorted(report.unreadable))}."
    print(summary)
    return report

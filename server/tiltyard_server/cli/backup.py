import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from tiltyard_server.cli.options import DEFAULT_DATA, Data, Redis

if TYPE_CHECKING:
    from tiltyard_server.maintenance.inspection import Report
    from tiltyard_server.settings import Settings


def backup(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
) -> None:
    """Copy every run, revision and key to a folder. The server may go on running."""
    from tiltyard_server.settings import Settings

    if _copy(Settings(data=data, redis=redis), Settings(data=folder), f"to {folder}").lines():
        sys.exit(1)


def restore(
    folder: Annotated[Path, Argument(metavar="DIR", help="A backup, or an embedded store's folder.")],
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
) -> None:
    """Fill a store that has no runs and no server from a folder."""
    from tiltyard_server.settings import Settings

    target = Settings(data=data, redis=redis, allow_weak_durability=True)
    if _copy(Settings(data=folder), target, f"to {'Redis' if redis else data}").unreadable:
        sys.exit(1)


def _copy(source: "Settings", target: "Settings", where: str) -> "Report":
    from tiltyard_server import process
    from tiltyard_server.maintenance.backup import NOBODY, copy_store
    from tiltyard_server.settings import CannotStart
    from tiltyard_server.stores import open_store

    reports = []

    async def copy() -> None:
        async with open_store(source, serving=False) as full, open_store(target, filling=True) as empty:
            if not await full.get("server", "secret"):
                raise CannotStart("no server has kept its data in the store to be copied")
            if empty.bus and await empty.bus.lease(NOBODY, 0):
                raise CannotStart("a server is using that Redis; stop it first")
            reports.append(await copy_store(full, empty))

    process.run(copy())
    (report,) = reports
    for line in report.lines():
        print(line, file=sys.stderr)
    count, kept = report.runs, len(report.damaged_runs.keys() - report.unreadable)
    damage = f" Damaged, and copied as found: {kept}." if kept else ""
    damage += f" Left out: {', '.join(sorted(report.unreadable))}." if report.unreadable else ""
    print(f"Copied {count} run{'' if count == 1 else 's'} {where}.{damage}")
    return report

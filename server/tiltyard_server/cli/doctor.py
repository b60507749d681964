import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from tiltyard_server.cli.options import DEFAULT_DATA, Data, Redis


def doctor(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A backup, in place of --data or --redis.")
    ] = None,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
) -> None:
    """Check every run of a store, and name the damaged ones. The server may go on running."""
    from tiltyard_server import process
    from tiltyard_server.maintenance.inspection import inspect_store
    from tiltyard_server.settings import CannotStart, Settings
    from tiltyard_server.stores import open_store

    settings = Settings(data=folder) if folder else Settings(data=data, redis=redis)
    reports = []

    async def inspect() -> None:
        async with open_store(settings, serving=False) as store:
            if not await store.get("server", "secret"):
                raise CannotStart("no server has kept its data in that store, or its keys are lost")
            reports.append(await inspect_store(store))

    process.run(inspect())
    (report,) = reports
    faults, count = report.lines(), report.runs + len(report.unreadable)
    found = f"{len(report.damaged_runs)} damaged" if faults else "no damage"
    print(*faults, f"Checked {count} run{'' if count == 1 else 's'}: {found}.", sep="\n")
    sys.exit(1 if faults else 0)

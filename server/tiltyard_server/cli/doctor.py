from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from tiltyard_server.cli.options import DEFAULT_DATA, Archive, Data, Redis
from tiltyard_server.settings import Settings


def doctor(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A backup, in place of --data or --redis.")
    ] = None,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    archive: Archive = None,
) -> None:
    """Check every run of a store, and name the damaged ones. The server may go on running."""
    from tiltyard_server.tools import store_commands
    from tiltyard_server.tools.running import run_or_exit

    settings = Settings(data=folder or data, redis=None if folder else redis, archive=archive)
    raise Exit(run_or_exit(store_commands.check_store(settings)))

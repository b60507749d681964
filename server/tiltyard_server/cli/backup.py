from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from tiltyard_server.cli.options import DEFAULT_DATA, Archive, Data, Redis
from tiltyard_server.settings import Settings


def backup(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    archive: Archive = None,
) -> None:
    """Copy every run, revision and key to a folder. The server may go on running."""
    from tiltyard_server.tools import store_commands
    from tiltyard_server.tools.running import run_or_exit

    source = Settings(data=data, redis=redis, archive=archive)
    raise Exit(run_or_exit(store_commands.back_up(source, Settings(data=folder))))

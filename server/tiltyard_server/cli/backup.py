from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from tiltyard_server.cli.options import DEFAULT_DATA, Data, Redis
from tiltyard_server.settings import Settings


def backup(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
) -> None:
    """Copy every run, revision and key to a folder. The server may go on running."""
    from tiltyard_server.tools import store_commands
    from tiltyard_server.tools.running import run_or_exit

    raise Exit(run_or_exit(store_commands.back_up(Settings(data=data, redis=redis), Settings(data=folder))))

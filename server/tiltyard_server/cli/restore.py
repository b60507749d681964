from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from tiltyard_server.cli.options import DEFAULT_DATA, Archive, Data, Redis
from tiltyard_server.settings import Settings


def restore(
    folder: Annotated[Path, Argument(metavar="DIR", help="A backup, or an embedded store's folder.")],
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    archive: Archive = None,
) -> None:
    """Fill a store that has no runs and no server from a folder."""
    from tiltyard_server.tools import store_commands
    from tiltyard_server.tools.running import run_or_exit

    target = Settings(data=data, redis=redis, archive=archive, allow_weak_durability=True)
    raise Exit(run_or_exit(store_commands.restore(Settings(data=folder, archive=archive), target)))

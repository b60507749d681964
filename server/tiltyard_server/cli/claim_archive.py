from typer import Exit

from tiltyard_server.cli.options import DEFAULT_DATA, Archive, Data, Redis
from tiltyard_server.settings import Settings


def claim_archive(data: Data = DEFAULT_DATA, redis: Redis = None, archive: Archive = None) -> None:
    """Let a store that has moved go on with its archive. Never use it on a copy beside its original."""
    from tiltyard_server.tools import store_commands
    from tiltyard_server.tools.running import run_or_exit

    raise Exit(run_or_exit(store_commands.claim_archive(Settings(data=data, redis=redis, archive=archive))))

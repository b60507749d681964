from typer import Exit

from tiltyard_server.cli.options import DEFAULT_DATA, Data, Redis
from tiltyard_server.settings import Settings


def admin_key(data: Data = DEFAULT_DATA, redis: Redis = None) -> None:
    """Print the admin key that the server generated on its first start."""
    from tiltyard_server.tools import store_commands
    from tiltyard_server.tools.running import run_or_exit

    raise Exit(run_or_exit(store_commands.print_admin_key(Settings(data=data, redis=redis))))

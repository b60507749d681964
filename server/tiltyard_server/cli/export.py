import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from tiltyard_server.cli.options import DEFAULT_DATA, Archive, Data, Redis
from tiltyard_server.settings import Settings


def _read_time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        raise BadParameter("write it as 2026-12-31, or as 2026-12-31T18:00+01:00") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def export(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A new file. By default, standard output.")
    ] = None,
    since: Annotated[
        datetime | None,
        Option(parser=_read_time, metavar="TIME", help="Only games that ended then or later."),
    ] = None,
    until: Annotated[
        datetime | None, Option(parser=_read_time, metavar="TIME", help="Only games that ended before then.")
    ] = None,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    archive: Archive = None,
) -> None:
    """Write the finished games and their plays as JSON Lines. The server may go on running."""
    from tiltyard_server.tools.game_export import GameExport, new_private_file
    from tiltyard_server.tools.running import run_or_exit

    if since and until and since >= until:
        raise BadParameter("it must be later than --since", param_hint="--until")
    with new_private_file(output) if output else nullcontext(sys.stdout.buffer) as file:
        status = run_or_exit(
            GameExport(file, since, until).run(Settings(data=data, redis=redis, archive=archive))
        )
    raise Exit(status)

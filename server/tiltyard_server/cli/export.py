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
        Path,
        Option(
            "--output", "-o", metavar="FILE", help="A new file, perhaps .gz or .zst. - is standard output."
        ),
    ] = Path("-"),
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
    from tiltyard_server.refusals import not_logging_damage
    from tiltyard_server.tools.export_files import writing_export
    from tiltyard_server.tools.game_export import GameExport
    from tiltyard_server.tools.running import run_or_exit

    if since and until and since >= until:
        raise BadParameter("it must be later than --since", param_hint="--until")
    settings = Settings(data=data, redis=redis, archive=archive)
    with writing_export(output) as file, not_logging_damage():
        status = run_or_exit(GameExport(file, since, until).run(settings))
    raise Exit(status)

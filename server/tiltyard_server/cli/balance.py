from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tiltyard_server.cli.options import AsJson, Content, Report


def balance(
    name: Annotated[str, Argument(metavar="ENCOUNTER", help="An encounter, or a mode for its whole run.")],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="What `tiltyard export` wrote.")],
    content: Content = None,
    revision: Annotated[
        str | None, Option(metavar="ID|all", help="The start of a revision's id. By default, the newest.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="ID", help="Compare with the games of this revision.")
    ] = None,
    report: Report = None,
    json: AsJson = False,
) -> None:
    """Report on the balance of games that players have finished."""
    from tiltyard_server.tools.balance.output import show_summary
    from tiltyard_server.tools.balance.real_games import summarise_files

    show_summary(summarise_files(name, files, content or [], revision, against), report, json)

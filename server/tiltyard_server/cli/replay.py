from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from tiltyard_server.cli.options import Content


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="A replay, exported or typed.")],
    content: Content = None,
    rewrite: Annotated[
        bool, Option("--rewrite", help="Write the hashes that are reached into the file.")
    ] = False,
    unpinned: Annotated[
        bool, Option("--unpinned", help="Accept another revision or engine version if every hash agrees.")
    ] = False,
) -> None:
    """Play a replay again, and name the first action that is illegal or differs."""
    from tiltyard_server.tools.replay_check import ReplayCheck, ReplayFailure

    try:
        check = ReplayCheck.open(file, content or [])
        echo((check.rewrite() if rewrite else check.check(unpinned)).encode(errors="surrogateescape"))
    except ReplayFailure as failure:
        echo(f"{file}: {failure}".encode(errors="surrogateescape"))
        raise Exit(1) from None

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def check(
    folder: Annotated[Path, Argument(metavar="DIR", help="The pack's folder.")],
    only: Annotated[str, Option(metavar="TEXT", help="Run only the scenarios whose id holds this.")] = "",
    trace: Annotated[
        bool, Option("--trace", help="Print each rule that a scenario tries, and each calculation.")
    ] = False,
    play: Annotated[
        int | None, Option(metavar="N", min=1, help="Also play N random games of each encounter and mode.")
    ] = None,
    seed: Annotated[str, Option(metavar="TEXT", help="Another seed gives other random games.")] = "1",
    replays: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where failed games go. By default .failed-games in the pack's folder."),
    ] = None,
    missing: Annotated[
        str,
        Option(metavar="LANGUAGE", help="Only print the texts that this language lacks, as a locale's file."),
    ] = "",
) -> None:
    """List every fault of a pack, or with none run its scenarios."""
    from tiltyard_server.tools.pack_check import check_folder, print_missing

    if missing:
        print_missing(folder, missing)
        return
    pack = check_folder(folder, only, trace=trace)
    if play:
        from tiltyard_server.tools.random_games.report import check_random_games

        check_random_games(folder, pack, play, seed, replays)

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def check(
    folder: Annotated[Path, Argument(metavar="DIR", help="The pack's folder.")],
    only: Annotated[str, Option(metavar="TEXT", help="Run only the scenarios whose id holds this.")] = "",
) -> None:
    """List every fault of a pack, or with none run its scenarios."""
    from tiltyard_server.tools.pack_check import check_folder

    check_folder(folder, only)

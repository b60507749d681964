import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    template: Annotated[
        str | None, Option("--from", metavar="PACK", help="Copy this shipped pack, or pack's folder.")
    ] = None,
) -> None:
    """Write a working pack to start from."""
    from tiltyard_content.loader import UnreadablePack
    from tiltyard_content.templates import STARTER, CannotCopy, copy_pack, find_template

    try:
        copy_pack(STARTER if template is None else find_template(template), folder)
    except (CannotCopy, UnreadablePack, OSError) as error:
        echo(error, err=True)
        raise Exit(1) from None
    name = shlex.quote(str(folder))
    echo(f"Wrote {name}. Next:\n  tiltyard check {name}\n  tiltyard serve --content {name} --watch")

"""`tiltyard new` and `tiltyard schema`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from tiltyard_content.editors import write_schemas
from tiltyard_content.folders import EDITOR_SCHEMA
from tiltyard_content.loader import UnreadablePack
from tiltyard_content.templates import STARTER, CannotCopy, copy_pack, find_template


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    template: Annotated[
        str | None, typer.Option("--from", metavar="PACK", help="Copy this shipped pack, or pack's folder.")
    ] = None,
) -> None:
    """Write a working pack to start from."""
    try:
        copy_pack(STARTER if template is None else find_template(template), folder)
    except (CannotCopy, UnreadablePack, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
    name = shlex.quote(str(folder))
    typer.echo(f"Wrote {name}. Next:\n  tiltyard check {name}\n  tiltyard serve --content {name} --watch")


def schema(
    folder: Annotated[Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, writable=True)],
) -> None:
    """Write or renew the JSON Schema with which editors complete a pack's files."""
    write_schemas(folder)
    typer.echo(f"Wrote {folder / EDITOR_SCHEMA}")

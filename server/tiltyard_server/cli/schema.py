from pathlib import Path
from typing import Annotated

from typer import Argument, echo


def schema(
    folder: Annotated[Path, Argument(metavar="DIR", exists=True, file_okay=False, writable=True)],
) -> None:
    """Write or renew the JSON Schema with which editors complete a pack's files."""
    from tiltyard_content.editors import write_schemas

    write_schemas(folder)
    echo(f"Wrote the schema into {folder}.")

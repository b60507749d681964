from pathlib import Path
from typing import Annotated

from typer import Argument


def types(
    folder: Annotated[Path, Argument(metavar="DIR", help="The pack's folder.")],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="The .ts and .cs files to write.")],
) -> None:
    """Write a pack's ids as TypeScript or C# constants."""
    from tiltyard_server.tools.pack_ids.files import write_id_files

    write_id_files(folder, files)

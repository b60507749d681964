from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def export_cards(
    folder: Annotated[Path, Argument(metavar="DIR", help="The pack's folder.")],
    file: Annotated[Path, Argument(metavar="FILE", help="A new .csv file.")],
    semicolons: Annotated[
        bool, Option("--semicolons", help="Write 1,5 and semicolons, as Excel does where that is the custom.")
    ] = False,
) -> None:
    """Write a pack's cards as a spreadsheet, which can take the place of their files."""
    from tiltyard_server.tools.card_export import export_sheet

    export_sheet(folder, file, ";" if semicolons else ",")

"""`tiltyard export-cards`: writes a pack's own cards as a sheet."""

from pathlib import Path

from typer import Exit, echo

from tiltyard_content.folders import SHEET_SUFFIX
from tiltyard_content.loader import UnreadablePack, load_as_written, written_in
from tiltyard_content.sheets.spellings import Spellings
from tiltyard_content.sheets.writing import CellTooLong, write_sheet
from tiltyard_server.tools.terminal import count_of


def export_sheet(folder: Path, file: Path, separator: str) -> None:
    if file.suffix.lower() != SHEET_SUFFIX:
        echo(f"Only CSV is written, so give {file} a name that ends in {SHEET_SUFFIX}.", err=True)
        raise Exit(1)
    try:
        definitions = load_as_written(folder)
        cards = [card.value for card in written_in(folder / "cards", definitions["cards"])]
        spellings = Spellings(one.value for of_kind in definitions.values() for one in of_kind)
        data = write_sheet("cards", cards, spellings, separator)
        with file.open("xb") as sheet:
            sheet.write(data)
    except (UnreadablePack, CellTooLong) as error:
        echo(f"{error}\nNothing was written.", err=True)
        raise Exit(1) from None
    except OSError as error:
        echo(f"Cannot write {file}: {error.strerror}", err=True)
        raise Exit(1) from None
    echo(f"Wrote {count_of(len(cards), 'card')} to {file}.")
    echo(f"To use the sheet, let it be the only file in {folder / 'cards'}.")

"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

DEFAULT_DATA = Path("tiltyard-data")
DOCTYPE = b"<!doctype html>"


def _strip(text: str | None) -> str | None:
    return text and text.strip()


Data = Annotated[Path, Option(envvar="TILTYARD_DATA", metavar="DIR", help="The embedded store's folder.")]
Redis = Annotated[
    str | None,
    Option(envvar="TILTYARD_REDIS", metavar="URL", help="Keep games in this Redis, not the embedded store."),
]
Archive = Annotated[
    str | None,
    Option(
        envvar="TILTYARD_ARCHIVE",
        metavar="URL",
        callback=_strip,
        help="The folder or bucket that holds packed runs.",
    ),
]
Content = Annotated[
    list[Path] | None,
    Option(
        envvar="TILTYARD_CONTENT", metavar="DIR", help="A pack, in place of the shipped ones. Repeatable."
    ),
]


def _require_writable(file: Path | None) -> Path | None:
    if file and (file.is_dir() or not file.parent.is_dir() or file == Path("-")):
        raise BadParameter(f"cannot write {file}")
    if file and file.is_file() and not _is_page_or_empty(file):
        raise BadParameter(f"{file} exists, and is not an earlier report; name another file")
    return file


def _is_page_or_empty(file: Path) -> bool:
    try:
        with file.open("rb") as opened:
            return opened.read(len(DOCTYPE)).lower() in (DOCTYPE, b"")
    except OSError:
        return False


Report = Annotated[
    Path | None, Option(metavar="FILE.html", callback=_require_writable, help="Write a page with plots.")
]
AsJson = Annotated[bool, Option("--json", help="Print the figures as JSON.")]

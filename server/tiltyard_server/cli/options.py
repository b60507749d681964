"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

DEFAULT_DATA = Path("tiltyard-data")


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
    if file and (file.is_dir() or not file.parent.is_dir()):
        raise BadParameter(f"cannot write {file}")
    return file


Report = Annotated[
    Path | None, Option(metavar="FILE.html", callback=_require_writable, help="Write a page with plots.")
]
AsJson = Annotated[bool, Option("--json", help="Print the figures as JSON.")]

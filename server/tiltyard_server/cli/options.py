"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_DATA = Path("tiltyard-data")

Data = Annotated[Path, Option(envvar="TILTYARD_DATA", metavar="DIR", help="The embedded store's folder.")]
Redis = Annotated[
    str | None,
    Option(envvar="TILTYARD_REDIS", metavar="URL", help="Keep games in this Redis, not the embedded store."),
]
Archive = Annotated[
    str | None,
    Option(envvar="TILTYARD_ARCHIVE", metavar="URL", help="The folder or bucket that holds packed runs."),
]
Content = Annotated[
    list[Path] | None,
    Option(
        envvar="TILTYARD_CONTENT", metavar="DIR", help="A pack, in place of the shipped ones. Repeatable."
    ),
]

"""The files of a folder, or the objects of a bucket of S3, GCS or Azure. Only this module knows obstore."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.request import url2pathname

import anyio
from obstore.exceptions import BaseError, NotFoundError
from obstore.store import LocalStore, ObjectStore, from_url

from tiltyard_server.archive.errors import ArchiveUnavailable
from tiltyard_server.settings import CannotStart

TIMEOUT_SECONDS = 10
BUCKET_SCHEMES = "s3", "gs", "az"


class Objects:
    """Every method may raise `ArchiveUnavailable`."""

    def __init__(self, url: str) -> None:
        """It does not touch the folder or the bucket. Messages do not quote `url`: it may hold a password."""
        self._place: Path | ObjectStore
        self._opened_folder: LocalStore | None = None
        try:
            self._place = _find_place(url)
        except (BaseError, ValueError) as error:
            raise CannotStart(f"cannot use --archive: {_first_line(error)}") from None

    async def make_folder(self) -> None:
        if isinstance(self._place, Path):
            with _reporting_outage():
                # It holds every hand of every game.
                await _in_thread(partial(self._place.mkdir, mode=0o700, parents=True, exist_ok=True))

    async def put(self, path: str, data: bytes) -> None:
        """It is durable when this returns."""
        with _reporting_outage():
            await (await self._client()).put_async(path, data)
            if isinstance(self._place, Path):
                await _in_thread(partial(_flush, self._place, Path(path)))

    async def get(self, path: str) -> bytes | None:
        with _reporting_outage(), suppress(FileNotFoundError, NotFoundError):
            found = await (await self._client()).get_async(path)
            return bytes(await found.bytes_async())
        return None

    async def delete(self, path: str) -> None:
        with _reporting_outage(), suppress(FileNotFoundError, NotFoundError):
            await (await self._client()).delete_async(path)

    async def _client(self) -> ObjectStore:
        if not isinstance(self._place, Path):
            return self._place
        if not self._opened_folder:
            # Opening blocks the event loop, so it is done once, and only when the folder has just answered.
            await _in_thread(self._place.stat)
            self._opened_folder = LocalStore(self._place)
        return self._opened_folder


def _find_place(url: str) -> Path | ObjectStore:
    scheme, colon, rest = url.partition(":")
    scheme = scheme.lower() if colon else ""
    if scheme == "file" and (local := re.fullmatch("(?://(?:localhost)?)?(/(?!/).*)", rest)):
        return Path(url2pathname(local[1]))
    # A mistyped URL must not pass for a folder, which would then hold the only copy of each game.
    if "://" not in url and scheme not in ("file", *BUCKET_SCHEMES):
        return Path(os.path.expanduser(url)).absolute()
    if scheme not in BUCKET_SCHEMES or not re.match("//[^/]", rest):
        raise ValueError("it must be a folder, or start with s3://, gs:// or az:// and a bucket")
    # The whole is searched, since a secret key may have a slash, and its end would pass for a prefix.
    if re.search("[@?#]", rest):
        raise ValueError("its credentials and options belong in environment variables")
    return from_url(url, retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=TIMEOUT_SECONDS)})


async def _in_thread(work: Callable[[], object]) -> None:
    """A folder on a network may never answer."""
    await anyio.to_thread.run_sync(work, abandon_on_cancel=True)


@contextmanager
def _reporting_outage() -> Iterator[None]:
    try:
        with anyio.fail_after(TIMEOUT_SECONDS):
            yield
    except (BaseError, OSError) as error:
        raise ArchiveUnavailable(f"the archive failed: {_first_line(error) or 'it timed out'}") from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def _flush(folder: Path, file: Path) -> None:
    """obstore does not wait for the disk."""
    with (folder / file).open("r+b") as opened:
        os.fsync(opened.fileno())
    # Windows cannot open a folder, and logs its changes itself.
    for parent in file.parents if os.name != "nt" else ():
        descriptor = os.open(folder / parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

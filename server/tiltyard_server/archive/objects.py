"""The files of a folder, or the objects of a bucket of S3, GCS or Azure. Only this module knows obstore."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from obstore.exceptions import BaseError, NotFoundError
from obstore.store import LocalStore, ObjectStore, from_url

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import StoreUnavailable

TIMEOUT_SECONDS = 10
BUCKET_SCHEMES = "s3", "gs", "az"


class Objects:
    """Every method may raise `StoreUnavailable`."""

    def __init__(self, url: str) -> None:
        """Messages do not quote `url`, since it may hold a password."""
        self._place: Path | ObjectStore
        try:
            parts = urlsplit(url)
            if "://" not in url:
                self._place = Path(url).expanduser().absolute()
            elif parts.scheme == "file" and parts.netloc in ("", "localhost"):
                self._place = Path(url2pathname(parts.path))
            elif parts.scheme not in BUCKET_SCHEMES or not parts.netloc:
                raise ValueError("it must be a folder, or start with s3://, gs:// or az:// and a bucket")
            elif "@" in parts.netloc or parts.query:
                raise ValueError("its credentials and options belong in environment variables")
            else:
                retries = timedelta(seconds=TIMEOUT_SECONDS)
                self._place = from_url(url, retry_config={"max_retries": 2, "retry_timeout": retries})
        except (BaseError, ValueError) as error:
            raise CannotStart(f"cannot use --archive: {_first_line(error)}") from None

    def make_folder(self) -> None:
        if isinstance(self._place, Path):
            with _reporting_outage():
                # It holds every hand of every game.
                self._place.mkdir(mode=0o700, parents=True, exist_ok=True)

    async def put(self, path: str, data: bytes) -> None:
        """It is durable when this returns."""
        with _reporting_outage():
            await self._client().put_async(path, data)
            if isinstance(self._place, Path):
                await anyio.to_thread.run_sync(_flush, self._place, Path(path), abandon_on_cancel=True)

    async def get(self, path: str) -> bytes | None:
        with _reporting_outage(), suppress(FileNotFoundError, NotFoundError):
            return bytes(await (await self._client().get_async(path)).bytes_async())
        return None

    async def delete(self, path: str) -> None:
        with _reporting_outage(), suppress(FileNotFoundError, NotFoundError):
            await self._client().delete_async(path)

    def _client(self) -> ObjectStore:
        """A folder is opened for each use, since it may not be mounted yet when the node starts."""
        return LocalStore(self._place) if isinstance(self._place, Path) else self._place


@contextmanager
def _reporting_outage() -> Iterator[None]:
    try:
        with anyio.fail_after(TIMEOUT_SECONDS):
            yield
    except (BaseError, OSError) as error:
        raise StoreUnavailable(f"the archive failed: {_first_line(error) or 'it timed out'}") from None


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

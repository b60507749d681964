"""The files of a folder, or the objects of a bucket of S3, GCS or Azure. Only this module knows obstore."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from obstore.exceptions import NotFoundError
from obstore.store import LocalStore, ObjectStore, from_url

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import ArchiveUnavailable

T = TypeVar("T")

TIMEOUT_SECONDS = 10
# By a bucket's scheme: the variables that may name its endpoint, and the one that allows it to have no TLS.
VARIABLES = {
    "s3": (("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), "AWS_ALLOW_HTTP"),
    "gs": (("GOOGLE_BASE_URL",), None),
    "az": (("AZURE_STORAGE_ENDPOINT", "AZURE_ENDPOINT"), "AZURE_ALLOW_HTTP"),
}
BUCKET_SCHEMES = tuple(VARIABLES)


class Objects:
    """Every method may raise `ArchiveUnavailable`."""

    def __init__(self, url: str) -> None:
        """It does not touch the folder or the bucket. A refusal does not quote `url`: it may hold a key."""
        self._place: Path | ObjectStore
        self._opened_folder: LocalStore | None = None
        try:
            self._place = _find_place(url)
        except Exception as error:
            raise CannotStart(f"cannot use --archive: {_first_line(error)}") from None
        self.name = str(self._place) if isinstance(self._place, Path) else url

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
            if not await _in_thread(self._place.is_dir):
                raise FileNotFoundError("its folder does not exist")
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
    _require_usable_endpoint(*VARIABLES[scheme])
    return from_url(url, retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=TIMEOUT_SECONDS)})


def _require_usable_endpoint(variables: tuple[str, ...], allowing_http: str | None) -> None:
    """obstore looks at an endpoint only at the first request, and then panics or says "builder error"."""
    for variable in filter(os.environ.__contains__, variables):
        if not _is_http_url(endpoint := os.environ[variable]):
            raise ValueError(f"{variable} must be a URL such as https://HOST:PORT, with no space in it")
        if allowing_http and urlsplit(endpoint).scheme == "http" and not _is_set_to_true(allowing_http):
            raise ValueError(f"{variable} has no TLS, which needs {allowing_http}=true")


def _is_set_to_true(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("true", "1", "on", "yes", "y")


def _is_http_url(text: str) -> bool:
    with suppress(ValueError):
        url = urlsplit(text)
        is_plain = re.fullmatch("[!-~]+", text)
        return bool(is_plain and url.scheme in ("http", "https") and url.hostname and url.port != 0)
    return False


async def _in_thread(work: Callable[[], T]) -> T:
    """A folder on a network may never answer."""
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)


@contextmanager
def _reporting_outage() -> Iterator[None]:
    try:
        with anyio.fail_after(TIMEOUT_SECONDS):
            yield
    # A panic in obstore's Rust has a type that cannot be imported.
    except Exception as error:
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

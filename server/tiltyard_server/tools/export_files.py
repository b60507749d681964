"""Opens the files of `tiltyard export`. As in DuckDB, a name's suffix says how one is compressed."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from tiltyard_server.archive.compression import zstd

STANDARD_STREAM = Path("-")
# Each takes an open file and a mode.
COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".zst": zstd.open}
OTHER_FORMATS = ".7z", ".bz2", ".csv", ".parquet", ".xz", ".zip"


@contextmanager
def writing_export(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() in OTHER_FORMATS:
        sys.exit(f"tiltyard: an export is not {path.suffix}; name it .jsonl, .jsonl.gz or .jsonl.zst")
    opening = nullcontext(sys.stdout.buffer) if path == STANDARD_STREAM else _new_private_file(path)
    with opening as file, _with_compression(file, path, "wb") as output:
        yield output


def read_lines(path: Path) -> Iterator[str]:
    """Raises `OSError` or `ValueError`, with the path in its message."""
    opening = nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")
    with opening as file, _with_compression(file, path, "rb") as data:
        try:
            with io.TextIOWrapper(data, encoding="utf-8-sig") as lines:
                yield from lines
        except UnicodeDecodeError:
            raise ValueError(f"{path}: it is not UTF-8 text; write it with `tiltyard export -o`") from None
        except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError):
            raise ValueError(f"{path}: it is cut short, or is not compressed as its name says") from None


def _with_compression(file: IO[bytes], path: Path, mode: str) -> Any:
    compressor = COMPRESSORS.get(path.suffix.lower())
    return compressor(file, mode) if compressor else nullcontext(file)


@contextmanager
def _new_private_file(path: Path) -> Iterator[IO[bytes]]:
    """It gets its name only once it is complete, so that a job never loads half an export."""
    if path.exists():
        sys.exit(f"tiltyard: {path} exists; name a new file")
    try:
        # Only its owner may read a temporary file, which suits players' ids and decks.
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
            try:
                yield file.file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                Path(file.name).rename(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        sys.exit(f"tiltyard: cannot write {path}: {error.strerror}")

"""The stored form of a packed journal, and of its summary: one zstd frame, which holds MessagePack."""

import sys
from typing import TypeVar

from msgspec import DecodeError, Struct, msgpack

from tiltyard_server.settings import MIB
from tiltyard_server.stores.base import LooseJournal, StoreDamaged

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

T = TypeVar("T")

# A larger journal stays loose. Reading it would take that much memory, and unpacking it would hold Redis up.
MAX_JOURNAL_BYTES = 64 * MIB
OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 6,
    zstd.CompressionParameter.checksum_flag: True,
}


def size_of(journal: LooseJournal) -> int:
    return sum(map(len, journal.entries)) + sum(map(len, journal.checkpoints.values()))


def compress(value: Struct) -> bytes:
    return zstd.compress(msgpack.encode(value), options=OPTIONS)


def decompress(data: bytes, type: type[T]) -> T:
    try:
        return msgpack.decode(zstd.decompress(data), type=type)
    except (zstd.ZstdError, DecodeError, TypeError):
        raise StoreDamaged("its packed journal cannot be read") from None

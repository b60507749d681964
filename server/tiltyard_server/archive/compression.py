"""The stored form of a packed journal: one zstd frame, which holds a `LooseJournal` as MessagePack."""

import sys

from msgspec import DecodeError, msgpack

from tiltyard_server.settings import MIB
from tiltyard_server.stores.base import LooseJournal, StoreDamaged

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A larger journal stays loose. Reading it would take that much memory, and unpacking it would hold Redis up.
MAX_JOURNAL_BYTES = 64 * MIB
OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 6,
    zstd.CompressionParameter.checksum_flag: True,
}


def size_of(journal: LooseJournal) -> int:
    return sum(map(len, journal.entries)) + sum(map(len, journal.checkpoints.values()))


def compress(journal: LooseJournal) -> bytes:
    return zstd.compress(msgpack.encode(journal), options=OPTIONS)


def decompress(data: bytes) -> LooseJournal:
    try:
        return msgpack.decode(zstd.decompress(data), type=LooseJournal)
    except (zstd.ZstdError, DecodeError, TypeError):
        raise StoreDamaged("its packed journal cannot be read") from None

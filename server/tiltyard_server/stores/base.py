"""What the server needs of a store. Every payload is opaque bytes to it."""

from collections.abc import Awaitable
from enum import IntEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

FORMAT = 1


class StoreUnavailable(Exception):
    """The store did not answer. A write may have happened, or may still happen."""


class Commit(Struct, gc=False):
    """One journal entry and what is written with it. The one of sequence 1 creates the run."""

    run_id: str
    owner: str
    sequence: int
    entry: bytes
    receipt: str
    checkpoint: bytes = b""
    notes: dict[str, bytes] = {}


class Verdict(IntEnum):
    COMMITTED = 0
    # The run has another owner, or is not at the sequence before this one.
    FENCED = 1
    # The receipt exists already.
    DUPLICATE = 2


class Head(NamedTuple):
    sequence: int
    notes: dict[str, bytes]


class Store(Protocol):
    """Each run has a journal, checkpoints, receipts, and notes: side data that takes no sequence.
    Shelves hold what belongs to no run. Every method may raise `StoreUnavailable`."""

    def commit(self, commit: Commit) -> Awaitable[Verdict]:
        """Write all of it durably, or nothing."""

    async def take(self, run_id: str, owner: str) -> Head | None:
        """Make `owner` the only one who can commit, even against a commit that is already on its way."""

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        """Those that exist from `first` to `last`, both included."""

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None: ...

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        """The sequence that was committed with it."""

    async def put_note(self, run_id: str, name: str, value: bytes, *, replace: bool = True) -> bytes | None:
        """Return what the note now holds, or None if there is no such run."""

    async def put(self, shelf: str, name: str, value: bytes, *, replace: bool = True) -> bytes:
        """Return what the shelf now holds under that name."""

    async def get(self, shelf: str, name: str) -> bytes | None: ...

    async def get_all(self, shelf: str) -> dict[str, bytes]: ...

    async def remove(self, shelf: str, name: str) -> None: ...

    async def check(self) -> None:
        """Raise unless a commit could be written now."""

    async def close(self) -> None: ...

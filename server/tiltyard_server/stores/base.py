"""What the server needs of a store. Every payload is opaque bytes to it."""

from asyncio import Future
from collections.abc import AsyncIterator, Awaitable, Callable
from enum import IntEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

FORMAT = 2
PAGE = 256


class StoreUnavailable(Exception):
    """The store did not answer. A write may have happened, or may still happen."""


class CannotWrite(StoreUnavailable):
    """The store is full or read-only. It may still be read."""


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
    owner: str


class Bus(Protocol):
    """How the nodes that share a store know of each other, and talk. A message may be lost."""

    async def lease(self, node: str, seconds: float, *, new: bool = False) -> set[str]:
        """Grant a `new` lease or renew one that has not lapsed, and return the nodes that hold one."""

    async def subscribe(self, channel: str, hear: Callable[[bytes | None], None]) -> None:
        """`hear` gets each message in order, and None if the subscription breaks."""

    def unsubscribe(self, channel: str) -> None: ...

    def publish(self, channel: str, message: bytes) -> "Future[bool | None]":
        """Messages go in the order of the calls. The future never fails: it says whether anyone was
        subscribed, or is None if the store did not tell."""


class Store(Protocol):
    """Each run has a journal, checkpoints, receipts, and notes: side data that takes no sequence.
    Shelves and sorted lists hold what belongs to no run. Whatever a method returns is durable, and
    every method may raise `StoreUnavailable`."""

    @property
    def bus(self) -> Bus | None:
        """None if the store serves one node."""

    def commit(self, commit: Commit) -> Awaitable[Verdict]:
        """Write all of it durably, or nothing."""

    async def take(self, run_id: str, owner: str, replacing: str = "") -> Head | None:
        """If the run's owner starts with `replacing`, make `owner` the only one who can commit, even
        against a commit that is already on its way."""

    async def head(self, run_id: str) -> Head | None: ...

    async def runs(self, after: str, limit: int) -> list[str]:
        """Ids in order. A run whose creation failed may be among them, with no head."""

    async def delete(self, run_id: str) -> None: ...

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        """Those that exist from `first` to `last`, both included."""

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None: ...

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        """The sequence that was committed with it."""

    async def put_note(
        self, run_id: str, name: str, value: bytes, *, replace: bool = True, owner: str = ""
    ) -> bytes | None:
        """Return what the note now holds, or None if there is no such run whose owner starts with `owner`."""

    async def put(self, shelf: str, name: str, value: bytes, *, replace: bool = True) -> bytes:
        """Return what the shelf now holds under that name."""

    async def swap(self, shelf: str, name: str, expected: bytes | None, value: bytes) -> bool:
        """Put `value` only in the place of `expected`."""

    async def get(self, shelf: str, name: str) -> bytes | None: ...

    async def get_all(self, shelf: str) -> dict[str, bytes]: ...

    async def remove(self, shelf: str, name: str) -> None: ...

    async def enlist(self, list_name: str, item: str) -> None: ...

    async def delist(self, list_name: str, item: str) -> None: ...

    async def listed(self, list_name: str, after: str, limit: int) -> list[str]:
        """The first items that sort after `after`."""

    async def check(self) -> None:
        """Raise unless a commit could be written now."""

    async def close(self) -> None: ...


async def get_or_put(store: Store, shelf: str, name: str, value: bytes) -> bytes:
    """Write nothing if the shelf has that name, so that it works on a store that cannot be written."""
    return await store.get(shelf, name) or await store.put(shelf, name, value, replace=False)


async def pages(
    read: Callable[[str, int], Awaitable[list[str]]], after: str = ""
) -> AsyncIterator[list[str]]:
    """All that `Store.runs` or `Store.listed` has."""
    while page := await read(after, PAGE):
        yield page
        after = page[-1]

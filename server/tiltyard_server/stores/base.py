"""The interface of a store. To a store, every value is opaque bytes."""

from asyncio import Future
from collections.abc import AsyncIterator, Awaitable, Callable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec import Struct

from tiltyard_server.stores.contents import Map, SortedSet

FORMAT = 2
PAGE_SIZE = 256
# Of the number that `append_members` gives a member.
NUMBER_DIGITS = 15

# Gets each message of a channel in order, and None if the subscription breaks.
Listener = Callable[[bytes | None], None]


class StoreUnavailable(Exception):
    """The store did not answer. A write may have happened, or may still happen."""


class CannotWrite(StoreUnavailable):
    """The store is full or read-only. It may still be read."""


class StoreDamaged(StoreUnavailable):
    """The store answered, and what was asked for is corrupt. Asking again will not help.

    It is a `StoreUnavailable` so that a background task, which waits out an outage, survives it too.
    """


class ArchiveUnavailable(StoreUnavailable):
    """The archive did not answer, refused, or is not the store's. The store itself may be well."""


class IsPacked(Exception):
    """What was asked for is inside the run's packed journal. `archive.journal_store` reads that."""

    def __init__(self, name: str) -> None:
        self.name = name


# The faults of a run's head, which both stores look for.
HEAD_UNREADABLE = "its head is missing or cannot be read"
HEAD_BEHIND_JOURNAL = "it has entries after the last sequence in its head"


class Commit(Struct, gc=False):
    """One journal entry and what is written with it. The commit of sequence 1 creates the run."""

    run_id: str
    # The fencing token. It must be the run's current one.
    owner: str
    sequence: int
    entry: bytes
    # The command's idempotency key. A run accepts each only once.
    receipt: str
    checkpoint: bytes = b""
    notes: dict[str, bytes] = {}
    # Members to add no later than the commit. They may be added even if it fails.
    members: list[tuple[SortedSet, str]] = []


class CommitResult(IntEnum):
    COMMITTED = 0
    # The run has another owner, is packed, or is not at the sequence before this one.
    FENCED = 1
    # The receipt exists already.
    DUPLICATE = 2


class Head(NamedTuple):
    """A run's last sequence, its notes and its fencing token, read at one moment."""

    sequence: int
    notes: dict[str, bytes]
    owner: str
    # The name of its `PackedJournal`, if it has one.
    packed: str = ""


class LooseJournal(Struct, array_like=True, dict=True):
    """All that a run's commits have written, except notes."""

    entries: list[bytes]
    # One for each entry.
    receipts: list[str]
    checkpoints: dict[int, bytes]

    @cached_property
    def sequences_by_receipt(self) -> dict[str, int]:
        return {receipt: sequence for sequence, receipt in enumerate(self.receipts, 1)}


class PackedJournal(NamedTuple):
    # Its last sequence, a hyphen and a random id. No name is ever used twice.
    name: str
    # Empty if it is in the archive.
    data: bytes = b""
    # If it is in the archive: what a list of runs needs of it. See `history.summary`.
    summary: bytes = b""


class Location(NamedTuple):
    """Tells a store from a copy of it. It holds no secret."""

    # Each lasts through a restart and a failover.
    names: list[str]
    # The id of Redis's process, which is the same by whatever name a node reaches it.
    process: str = ""


def last_sequence_of(packed_name: str) -> int:
    number = packed_name.partition("-")[0]
    return int(number) if number.isdecimal() else 0


def require_matching(head: Head) -> Head:
    if head.packed and last_sequence_of(head.packed) != head.sequence:
        raise StoreDamaged("its head does not match its packed journal")
    return head


class Bus(Protocol):
    """Leases and pub/sub for the nodes that share a store. A message may be lost."""

    async def lease(self, node: str, seconds: float, *, new: bool = False) -> set[str]:
        """Grant a `new` lease or renew one that has not lapsed, and return the nodes that hold one."""

    async def subscribe(self, channel: str, listener: Listener) -> None: ...

    def unsubscribe(self, channel: str) -> None: ...

    def publish(self, channel: str, message: bytes) -> "Future[bool | None]":
        """Messages go in the order of the calls. The future never fails: it says whether anyone was
        subscribed, or is None if the store did not answer."""


class Store(Protocol):
    """Each run has a journal, checkpoints, receipts, and notes: named values that take no sequence.
    Maps and sorted sets hold what belongs to no run. Whatever a method returns is durable, and
    every method may raise `StoreUnavailable`."""

    @property
    def bus(self) -> Bus | None:
        """None if the store serves only one node."""

    def commit(self, commit: Commit) -> Awaitable[CommitResult]:
        """Write all of it durably, or nothing."""

    async def take_ownership(self, run_id: str, owner: str, replacing: str = "") -> Head | None:
        """If the run's owner starts with `replacing`, make `owner` the only one who can commit. That also
        fences a commit that is already on its way."""

    async def head(self, run_id: str) -> Head | None:
        """Like `take_ownership`, it raises `StoreDamaged` if the run has a journal but no head to match."""

    async def salvage_head(self, run_id: str) -> Head | None:
        """A head with no owner, made from the run's last entry and its notes. It may be slow."""

    async def run_ids(self, after: str, limit: int) -> list[str]:
        """A page of the index of runs. A run whose creation failed may be in it, with no head."""

    async def scan_run_ids(self) -> set[str]:
        """Every run that has a journal, found without the index. It goes through the whole store."""

    async def delete(self, run_id: str) -> None: ...

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        """Those that exist from `first` to `last`. Like `checkpoint` and `receipt`, it raises `IsPacked`."""

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None: ...

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        """The sequence that was committed with this receipt."""

    async def packed(self, run_id: str) -> PackedJournal | None: ...

    async def rewrite(self, run_id: str, head: Head, journal: LooseJournal | PackedJournal) -> bool:
        """Replace the run's journal at one moment, unless its head has changed in more than its notes."""

    async def put_note(
        self, run_id: str, name: str, value: bytes, *, replace: bool = True, owner: str = ""
    ) -> bytes | None:
        """Return what the note now holds, or None if there is no such run whose owner starts with `owner`."""

    async def remove_note(self, run_id: str, name: str) -> None: ...

    async def put(self, map: Map, key: str, value: bytes, *, replace: bool = True) -> bytes:
        """Return what the map now holds under that key."""

    async def compare_and_set(self, map: Map, key: str, expected: bytes | None, value: bytes) -> bool: ...

    async def get(self, map: Map, key: str) -> bytes | None: ...

    async def get_all(self, map: Map) -> dict[str, bytes]: ...

    async def remove(self, map: Map, key: str) -> None: ...

    async def add_member(self, sorted_set: SortedSet, member: str) -> None: ...

    async def remove_member(self, sorted_set: SortedSet, member: str) -> None: ...

    async def append_members(self, sorted_set: SortedSet, texts: list[str]) -> None:
        """Add each text after a number and a space. The numbers go on from that of the last member."""

    async def remove_members_before(self, sorted_set: SortedSet, bound: str) -> None:
        """Remove them all at one moment."""

    async def members(self, sorted_set: SortedSet, after: str, limit: int) -> list[str]:
        """The first members that sort after `after`."""

    async def locate(self) -> Location: ...

    async def require_writable(self) -> None:
        """Raise unless a commit could be written now."""

    async def check_file(self) -> None:
        """Raise `StoreDamaged` if the store's file is corrupt anywhere. It goes through the whole store."""

    async def close(self) -> None: ...


async def get_or_put(store: Store, map: Map, key: str, value: bytes) -> bytes:
    """It writes nothing if the key exists, so it then works on a store that cannot be written."""
    return await store.get(map, key) or await store.put(map, key, value, replace=False)


async def pages(read_page: Callable[[str, int], Awaitable[list[str]]]) -> AsyncIterator[list[str]]:
    """Every page of `Store.run_ids` or `Store.members`."""
    after = ""
    while page := await read_page(after, PAGE_SIZE):
        yield page
        after = page[-1]

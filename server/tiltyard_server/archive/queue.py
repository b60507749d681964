"""The queues of runs that `maintenance.packer` and `maintenance.archiver` are to look at, and when.

A member of either set is a bucket, a time, a run's id and perhaps a name. The nodes divide the buckets.
"""

from collections.abc import AsyncIterator
from math import ceil
from typing import NamedTuple, Self
from zlib import crc32

from tiltyard_server.stores.base import Store
from tiltyard_server.stores.contents import SortedSet

BUCKETS = 64


class QueuedRun(NamedTuple):
    queue: SortedSet
    # In seconds since the epoch.
    due: float
    run_id: str
    # The name of a packed journal that is to leave the archive, unless the run still has it.
    unwanted: str = ""

    @classmethod
    def parse(cls, queue: SortedSet, member: str) -> Self:
        _, milliseconds, run_id, unwanted = member.split(" ")
        return cls(queue, int(milliseconds) / 1000, run_id, unwanted)

    @property
    def member(self) -> tuple[SortedSet, str]:
        bucket, milliseconds = crc32(self.run_id.encode()) % BUCKETS, ceil(self.due * 1000)
        return self.queue, f"{bucket:02} {milliseconds:015} {self.run_id} {self.unwanted}"


async def pages_due(
    store: Store, queue: SortedSet, buckets: range, now: float, size: int
) -> AsyncIterator[list[str]]:
    """The members of those buckets whose time has come. An empty bucket costs no read."""
    wanted, after = {f"{bucket:02}" for bucket in buckets}, ""
    while page := await store.members(queue, after, size):
        bucket = page[0].partition(" ")[0]
        # "!" sorts just after the space.
        due = [member for member in page if member < f"{bucket} {int(now * 1000):015}!"]
        if due and bucket in wanted:
            yield due
            after = due[-1]
        else:
            after = max(f"{bucket}!", page[0])

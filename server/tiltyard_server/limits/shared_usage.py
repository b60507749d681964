"""Each address's connections and new runs, in memory that all the workers of a server share.

It has no lock, since a worker may be killed while it holds one. So two workers that count at the same instant
may both let one more in.
"""

import secrets
from ctypes import Array, c_double, c_int32
from hashlib import blake2b
from multiprocessing.sharedctypes import RawArray
from time import monotonic

# Addresses are hashed into this many slots. The hash has a secret key, so nobody can aim at another's slot.
SLOT_COUNT = 2**16


class SharedCount:
    """An address's connections. Each worker writes only its own part."""

    def __init__(self, parts: "Array[c_int32]", own: int, all_workers: slice) -> None:
        self._parts = parts
        self._own = own
        self._all_workers = all_workers

    @property
    def total(self) -> int:
        return sum(self._parts[self._all_workers])

    def add(self, amount: int) -> None:
        self._parts[self._own] += amount


class SharedBucket:
    """A token bucket whose whole state is one shared number: the time at which it is full again."""

    def __init__(self, full_at: "Array[c_double]", slot: int, rate: float, capacity: float) -> None:
        self._full_at = full_at
        self._slot = slot
        self._rate = rate
        self._capacity = capacity

    @property
    def is_full(self) -> bool:
        return not self.seconds_until(self._capacity)

    def take(self) -> bool:
        if self.seconds_until(1):
            return False
        self._full_at[self._slot] = max(self._full_at[self._slot], monotonic()) + 1 / self._rate
        return True

    def seconds_until(self, tokens: float) -> float:
        until_full: float = self._full_at[self._slot] - monotonic()
        return max(0, until_full - (self._capacity - tokens) / self._rate)


class SharedUsage:
    """Make it in the supervisor, and give it to each worker as it starts."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._hash_key = secrets.token_bytes(16)
        self._connections = RawArray(c_int32, SLOT_COUNT * workers)
        self._new_runs = RawArray(c_double, SLOT_COUNT)

    def connections(self, address: str, worker: int) -> SharedCount:
        first = self._slot(address) * self._workers
        return SharedCount(self._connections, first + worker, slice(first, first + self._workers))

    def new_runs(self, address: str, rate: float, capacity: float) -> SharedBucket:
        return SharedBucket(self._new_runs, self._slot(address), rate, capacity)

    def forget_connections(self, worker: int) -> None:
        """Those of a worker that has ended."""
        self._connections[worker :: self._workers] = [0] * SLOT_COUNT

    def _slot(self, address: str) -> int:
        digest = blake2b(address.encode(), digest_size=4, key=self._hash_key).digest()
        return int.from_bytes(digest) % SLOT_COUNT

"""What one client address has used of this node: connections, new runs, bots and CPU time."""

import asyncio

from tiltyard_server.limits.cpu_budget import UNLIMITED, CpuBudget, OverLimit
from tiltyard_server.limits.shared_usage import SharedUsage
from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.settings import Limits


class Caller:
    """One address. A caller with no `limits` is exempt from them all."""

    __slots__ = (
        *("_new_runs", "_shared_connections", "address", "bot_seats", "connections", "limits"),
        *("play_budget", "request_budget", "request_slots"),
    )

    def __init__(
        self, limits: Limits | None, address: str = "", shared: SharedUsage | None = None, worker: int = 0
    ) -> None:
        """With `shared`, its connections and new runs count across all the workers of a server."""
        self.address = address
        self.limits = limits
        self.connections = 0
        self._shared_connections = shared.connections(address, worker) if shared else None
        # The seats in which the server's own bot plays at this caller's request.
        self.bot_seats = 0
        # There are two budgets, so that a player's long verification does not cost them their turn.
        self.request_budget = self.play_budget = UNLIMITED
        if limits:
            share = limits.work_milliseconds / 1000
            self.request_budget, self.play_budget = CpuBudget(share), CpuBudget(share)
            self.request_slots = asyncio.Semaphore(limits.requests_at_once)
            rate = limits.runs_per_minute / 60, limits.runs_per_minute
            self._new_runs = shared.new_runs(address, *rate) if shared else TokenBucket(*rate)

    @property
    def is_unused(self) -> bool:
        """Whether it is in the same state as a new caller, and so can be forgotten."""
        are_full = self.request_budget.is_full and self.play_budget.is_full and self._new_runs.is_full
        return are_full and not (self.connections or self.bot_seats)

    def add_connection(self) -> None:
        """Unless it raises, `remove_connection` must follow."""
        count = self._shared_connections.total if self._shared_connections else self.connections
        if self.limits and count >= (limit := self.limits.connections_per_address):
            raise OverLimit("connections_per_address", f"an address may have {limit} connections")
        self._count_connections(1)

    def remove_connection(self) -> None:
        self._count_connections(-1)

    def count_new_run(self) -> None:
        if self.limits and not self._new_runs.take():
            reason = f"an address may create {self.limits.runs_per_minute} runs a minute"
            raise OverLimit("runs_per_minute", reason, self._new_runs.seconds_until(1))

    def require_free_bot_seat(self) -> None:
        if self.limits and self.bot_seats >= (limit := self.limits.bot_seats_per_address):
            raise OverLimit("bot_seats_per_address", f"an address may have {limit} of this server's bots", 10)

    def _count_connections(self, change: int) -> None:
        self.connections += change
        if self._shared_connections:
            self._shared_connections.add(change)

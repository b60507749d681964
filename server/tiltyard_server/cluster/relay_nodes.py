"""The nodes that relay a run which this node hosts. With none, nothing is published."""

import asyncio

from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.messages import MOVED, News, Request
from tiltyard_server.journal.entries import encode

RETRY_SECONDS = 0.5
# A relay speaks up this often, and one that has missed three turns is forgotten.
LEASES_A_REMINDER = 3


class Followers:
    __slots__ = ("_is_retrying", "_membership", "_run_id", "nodes")

    def __init__(self, run_id: str, membership: Membership) -> None:
        self._run_id = run_id
        self._membership = membership
        self._is_retrying = False
        # When each was last heard, and its tickets.
        self.nodes: dict[str, tuple[float, dict[str, float]]] = {}

    def note(self, request: Request) -> bool:
        """Return whether the sender's seats have changed."""
        _, earlier = self.nodes.get(request.sender, (0, {}))
        self.nodes[request.sender] = asyncio.get_running_loop().time(), request.tickets
        return earlier != request.tickets

    def forget_the_silent(self) -> bool:
        """Return whether there were any."""
        membership, now = self._membership, asyncio.get_running_loop().time()
        silent = [
            node
            for node, (heard_at, _) in self.nodes.items()
            if membership.is_gone(node) or now - heard_at > 3 * LEASES_A_REMINDER * membership.seconds
        ]
        for node in silent:
            del self.nodes[node]
        return bool(silent)

    def tell(self, news: News) -> None:
        if bus := self._membership.bus:
            bus.publish(self._run_id, encode(news)).add_done_callback(self._check)

    def send_back(self) -> None:
        """Have them find the run's host again, and read what they lack from the journal."""
        self._is_retrying = False
        if self.nodes and not self._membership.is_leaving:
            self.tell(News(self._membership.id, code=MOVED))

    def disband(self) -> None:
        self.send_back()
        self.nodes.clear()

    def _check(self, heard: asyncio.Future[bool | None]) -> None:
        if not heard.result() and self.nodes and not self._is_retrying:
            self._is_retrying = True
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self.send_back)

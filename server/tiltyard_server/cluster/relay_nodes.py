"""The other nodes that relay a run which this node hosts."""

import asyncio
from typing import NamedTuple

from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.messages import HostMessage, RelayRequest, encode_message

RETRY_SECONDS = 0.5
# A relay sends a `Sync` at this interval. The host forgets one that has missed several.
LEASES_PER_SYNC = 3
MAX_MISSED_SYNCS = 3


class _RelayNode(NamedTuple):
    last_request_at: float
    # Its `RunSockets.joined_at`.
    joined_at: dict[str, float]


class RelayNodes:
    __slots__ = ("_is_retrying", "_membership", "_nodes", "_run_id")

    def __init__(self, run_id: str, membership: Membership) -> None:
        self._run_id = run_id
        self._membership = membership
        self._nodes: dict[str, _RelayNode] = {}
        self._is_retrying = False

    def __bool__(self) -> bool:
        return bool(self._nodes)

    def merge_joined_at(self, own: dict[str, float]) -> dict[str, float]:
        """By holder: when its newest socket joined, on this node or any relay."""
        merged = dict(own)
        for node in self._nodes.values():
            merged |= {holder: max(time, merged.get(holder, 0)) for holder, time in node.joined_at.items()}
        return merged

    def record(self, request: RelayRequest) -> bool:
        """Return whether the seats at the sender have changed."""
        earlier = self._nodes.get(request.sender)
        self._nodes[request.sender] = _RelayNode(asyncio.get_running_loop().time(), request.joined_at)
        return request.joined_at != (earlier.joined_at if earlier else {})

    def remove(self, node_id: str) -> bool:
        """Return whether any seat was connected there."""
        node = self._nodes.pop(node_id, None)
        return bool(node and node.joined_at)

    def remove_silent(self) -> bool:
        """Return whether any node was removed."""
        membership = self._membership
        max_silence = MAX_MISSED_SYNCS * LEASES_PER_SYNC * membership.lease_seconds
        now = asyncio.get_running_loop().time()
        silent = [
            node_id
            for node_id, node in self._nodes.items()
            if membership.is_gone(node_id) or now - node.last_request_at > max_silence
        ]
        for node_id in silent:
            del self._nodes[node_id]
        return bool(silent)

    def publish(self, message: HostMessage) -> None:
        if bus := self._membership.bus:
            bus.publish(self._run_id, encode_message(message)).add_done_callback(self._on_published)

    def redirect(self) -> None:
        """Have the relays find the run's host again, and read what they lack from the journal."""
        self._is_retrying = False
        if self._nodes and not self._membership.is_leaving:
            self.publish(HostMessage(self._membership.node_id, redirect="moved"))

    def redirect_and_forget(self) -> None:
        self.redirect()
        self._nodes.clear()

    def _on_published(self, was_received: asyncio.Future[bool | None]) -> None:
        """The relays may have missed a message that nobody is known to have received."""
        if not was_received.result() and self._nodes and not self._is_retrying:
            self._is_retrying = True
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self.redirect)

"""This node's lease, and which other nodes hold one.

One lease covers all the runs that a node hosts. A lease only says when to stop waiting for a host: what
keeps two hosts from both committing is the run's fencing token. So it is safe to cut a lease short, which
the other nodes do when a node's connection to the store has closed.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from copy import copy

import anyio

from tiltyard_server.cluster.messages import RelayRequest, StopRelaying, decode_relay_request, encode_message
from tiltyard_server.environment import Environment
from tiltyard_server.monitoring.logs import log
from tiltyard_server.store_setup import StoreSetup
from tiltyard_server.stores.base import Bus, CannotWrite, StoreUnavailable

RENEWALS_PER_LEASE = 6
# This message has a node renew its lease at once, and so learn which leases have ended.
RENEW_NOW = b""
# A request that changes nothing. Publishing it tells whether a node is still subscribed to its channel.
PROBE = encode_message(RelayRequest("", "", StopRelaying()))
PROBE_SECONDS = 0.15
# What is left of a lease that is cut short: time for a live node to connect again and renew it. So a node
# is sure of its lease only for this long after a renewal.
GRACE_SECONDS = 0.3
# Trouble with the store breaks every node's subscription, so for this long afterwards none counts as dead.
SETTLING_SECONDS = 2


def node_of(owner: str) -> str:
    """The node that made a fencing token."""
    return owner.partition(" ")[0]


class Membership:
    def __init__(
        self, bus: Bus | None, environment: Environment, lease_seconds: float, setup: StoreSetup
    ) -> None:
        self.bus = bus
        self.lease_seconds = lease_seconds
        # A node whose lease has lapsed goes on under a new id, so an id that is gone never comes back.
        self.node_id = environment.new_id()
        self.live_nodes = {self.node_id}
        self.is_leaving = False
        self.on_request: Callable[[RelayRequest], None] = lambda request: None
        # Called when any node's lease has ended, this one's included.
        self.on_lease_ended: Callable[[], None] = lambda: None
        self._environment = environment
        self._setup = setup
        self._gone_nodes: set[str] = set()
        self._is_subscribed = False
        self._has_lease = False
        self._lease_sure_until = 0.0
        self._settled_at = 0.0
        self._renewing = asyncio.Lock()
        self._last_failure: StoreUnavailable | None = None
        self._renew_now = asyncio.Event()

    @property
    def is_leader(self) -> bool:
        """The node with the lowest id does the chores that one must do for all. Two may, for a moment."""
        return self.node_id == min(self.live_nodes, default="")

    def new_unique_id(self) -> str:
        """A value that no node has made before, and from which `node_of` reads this node's id."""
        return f"{self.node_id} {self._environment.new_id()}"

    async def require_lease(self) -> str:
        """Raise unless this node may host runs now. Return its id, which is new if its lease had lapsed."""
        if self.is_leaving:
            raise StoreUnavailable("this node is stopping")
        await self._setup.require_written()
        if self.bus:
            now = asyncio.get_running_loop().time()
            if now >= self._lease_sure_until:
                await self._renew(self.bus, unless=lambda: now < self._lease_sure_until)
            elif now >= self._lease_sure_until - GRACE_SECONDS / 2:
                # Renew in the background, so that a busy node never has to wait for a renewal.
                self._renew_now.set()
        return self.node_id

    def is_gone(self, node: str) -> bool:
        """Whether its lease is known to have ended."""
        return node in self._gone_nodes

    async def is_live(self, node: str) -> bool:
        """It asks the store about a node that it has not heard of."""

        def is_known() -> bool:
            return node in self.live_nodes or node in self._gone_nodes

        if self.bus and not is_known():
            await self._renew(self.bus, unless=is_known)
        if node not in self.live_nodes:
            self._gone_nodes.add(node)
        return node in self.live_nodes

    async def keep_renewing(self) -> None:
        interval = self.lease_seconds / RENEWALS_PER_LEASE
        while self.bus and not self.is_leaving:
            self._renew_now.clear()
            try:
                await self._renew(self.bus, unless=lambda: self.is_leaving)
            except CannotWrite:
                await anyio.sleep(min(interval, SETTLING_SECONDS / 2))
            except StoreUnavailable:
                await anyio.sleep(PROBE_SECONDS)
            else:
                with anyio.move_on_after(interval):
                    await self._renew_now.wait()

    async def keep_probing(self) -> None:
        """Cut short the lease of a node whose process has died. A frozen node stays subscribed."""
        shortened: set[str] = set()
        while self.bus and not self.is_leaving:
            await anyio.sleep(PROBE_SECONDS)
            unsubscribed = await self._find_unsubscribed_nodes(self.bus)
            shortened.intersection_update(unsubscribed)
            for node in unsubscribed:
                if node not in shortened:
                    with suppress(StoreUnavailable):
                        await self.bus.lease(node, GRACE_SECONDS)
                        shortened.add(node)
                        log.warning("Node %s has no connection to the store; its lease is cut short", node)
                        self.bus.publish(node, RENEW_NOW)
                self._renew_now.set()

    async def leave(self) -> None:
        """End this node's lease, so that the others can take its runs now."""
        if self.bus:
            others = await self.bus.lease(self.node_id, 0)
            await asyncio.gather(*(self.bus.publish(node, RENEW_NOW) for node in others))

    async def _find_unsubscribed_nodes(self, bus: Bus) -> list[str]:
        if self.live_nodes <= {self.node_id}:
            return []
        # This node probes itself too. If that probe fails, the fault is with the store and not the others.
        nodes = [self.node_id, *sorted(self.live_nodes - {self.node_id})]
        received = await asyncio.gather(*(bus.publish(node, PROBE) for node in nodes))
        if not received[0] or None in received:
            self._settled_at = asyncio.get_running_loop().time() + SETTLING_SECONDS
        if asyncio.get_running_loop().time() < self._settled_at:
            return []
        return [node for node, has_received in zip(nodes, received, strict=True) if not has_received]

    async def _renew(self, bus: Bus, unless: Callable[[], bool]) -> None:
        earlier_failure = self._last_failure
        async with self._renewing:
            if self._last_failure and self._last_failure is not earlier_failure:
                # Many actors may ask at once. If one's renewal failed, the rest need not each try in turn.
                raise copy(self._last_failure)
            try:
                while not unless() and not await self._request_lease(bus):
                    self._take_new_id(bus)
            except StoreUnavailable as error:
                kind = CannotWrite if isinstance(error, CannotWrite) else StoreUnavailable
                self._last_failure = kind(str(error))
                raise

    def _take_new_id(self, bus: Bus) -> None:
        log.warning("The lease of node %s lapsed; it lets go of its runs", self.node_id)
        bus.unsubscribe(self.node_id)
        self.node_id, self._has_lease, self._is_subscribed = self._environment.new_id(), False, False
        self._lease_sure_until = 0
        self.on_lease_ended()

    async def _request_lease(self, bus: Bus) -> bool:
        """Return False if the lease had lapsed."""
        if not self._is_subscribed:
            self._is_subscribed = True
            try:
                await bus.subscribe(self.node_id, self._on_message)
            except StoreUnavailable:
                self._is_subscribed = False
                raise
        asked_at = asyncio.get_running_loop().time()
        live = await bus.lease(self.node_id, self.lease_seconds, new=not self._has_lease)
        lost, self.live_nodes = self.live_nodes - live, live
        self._gone_nodes = (self._gone_nodes | lost) - live
        if self.node_id not in live:
            return False
        self._has_lease, self._lease_sure_until = True, asked_at + min(self.lease_seconds, GRACE_SECONDS)
        if lost:
            self.on_lease_ended()
        return True

    def _on_message(self, message: bytes | None) -> None:
        if message:
            self.on_request(decode_relay_request(message))
            return
        if message is None:
            self._is_subscribed = False
            self._settled_at = asyncio.get_running_loop().time() + SETTLING_SECONDS
        self._renew_now.set()

"""This node's lease, and which other nodes hold one.

One lease covers all the runs that a node hosts: a run's owner token starts with the node's id. A lease only
says when to stop waiting for a host. What keeps two hosts from both committing is the token. So
it is safe to cut a lease short, which the other nodes do when a node's connection to the store has closed.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import copy

import anyio
from msgspec import msgpack

from tiltyard_server.cluster.messages import Leave, Request
from tiltyard_server.environment import Ambient
from tiltyard_server.refusals import log
from tiltyard_server.stores.base import Bus, CannotWrite, StoreUnavailable

RENEWALS_A_LEASE = 6
# Has a node renew its lease at once, and so learn which leases have ended.
RENEW = b""
# A request that changes nothing. Publishing it tells whether a node is still subscribed to its channel.
PROBE = msgpack.encode(Request("", "", Leave()))
PROBE_SECONDS = 0.15
# What is left of a lease that is cut short: time for a live node to connect again and renew it. So a node
# is sure of its lease only for this long after a renewal.
GRACE_SECONDS = 0.3
# Trouble with the store breaks every node's subscription, so for this long afterwards none counts as dead.
SETTLING_SECONDS = 2


class Membership:
    def __init__(
        self, bus: Bus | None, ambient: Ambient, seconds: float, require_setup: Callable[[], Awaitable[None]]
    ) -> None:
        self.bus = bus
        self.seconds = seconds
        # A node whose lease has lapsed goes on under a new id, so an id that is gone is gone for good.
        self.id = ambient.new_id()
        self.live = {self.id}
        self.is_leaving = False
        # Told of each message for this node, and whenever a lease has ended.
        self.on_message: Callable[[bytes], None] = lambda message: None
        self.on_loss: Callable[[], None] = lambda: None
        self._ambient = ambient
        self._require_setup = require_setup
        self._gone: set[str] = set()
        self._is_listening = False
        self._is_granted = False
        self._sure_until = 0.0
        self._settled_at = 0.0
        self._renewing = asyncio.Lock()
        self._failure: StoreUnavailable | None = None
        self._hurry = asyncio.Event()

    def new_owner(self) -> str:
        return f"{self.id} {self._ambient.new_id()}"

    async def confirm(self) -> str:
        """Raise unless this node may host runs now. Return the id of its lease."""
        if self.is_leaving:
            raise StoreUnavailable("this node is stopping")
        await self._require_setup()
        if self.bus:
            now = anyio.current_time()
            if now >= self._sure_until:
                await self._renew(self.bus, unless=lambda: now < self._sure_until)
            elif now >= self._sure_until - GRACE_SECONDS / 2:
                # Ahead of time, so that a busy node never waits for it.
                self._hurry.set()
        return self.id

    def is_gone(self, node: str) -> bool:
        return node in self._gone

    async def is_live(self, node: str) -> bool:
        def is_known() -> bool:
            return node in self.live or node in self._gone

        if self.bus and not is_known():
            await self._renew(self.bus, unless=is_known)
        if node not in self.live:
            self._gone.add(node)
        return node in self.live

    async def keep(self) -> None:
        while self.bus and not self.is_leaving:
            self._hurry.clear()
            try:
                await self._renew(self.bus, unless=lambda: self.is_leaving)
            except CannotWrite:
                await anyio.sleep(min(self.seconds / RENEWALS_A_LEASE, SETTLING_SECONDS / 2))
            except StoreUnavailable:
                await anyio.sleep(PROBE_SECONDS)
            else:
                with anyio.move_on_after(self.seconds / RENEWALS_A_LEASE):
                    await self._hurry.wait()

    async def watch_others(self) -> None:
        """Cut short the lease of a node whose process has died. A frozen one stays subscribed."""
        shortened: set[str] = set()
        while self.bus and not self.is_leaving:
            await anyio.sleep(PROBE_SECONDS)
            absent = await self._unsubscribed(self.bus)
            shortened.intersection_update(absent)
            for node in absent:
                if node not in shortened:
                    with suppress(StoreUnavailable):
                        await self.bus.lease(node, GRACE_SECONDS)
                        shortened.add(node)
                        log.warning("Node %s has no connection to the store; its lease is cut short", node)
                        self.bus.publish(node, RENEW)
                self._hurry.set()

    async def leave(self) -> None:
        """Let the others take this node's runs now."""
        if self.bus:
            others = await self.bus.lease(self.id, 0)
            await asyncio.gather(*(self.bus.publish(node, RENEW) for node in others))

    async def _unsubscribed(self, bus: Bus) -> list[str]:
        if self.live <= {self.id}:
            return []
        # This node is probed too: if it is not heard, the fault is not with the others.
        nodes = [self.id, *sorted(self.live - {self.id})]
        heard = await asyncio.gather(*(bus.publish(node, PROBE) for node in nodes))
        if not heard[0] or None in heard:
            self._settled_at = anyio.current_time() + SETTLING_SECONDS
        if anyio.current_time() < self._settled_at:
            return []
        return [node for node, is_heard in zip(nodes, heard, strict=True) if not is_heard]

    async def _renew(self, bus: Bus, unless: Callable[[], bool]) -> None:
        earlier_failure = self._failure
        async with self._renewing:
            if self._failure and self._failure is not earlier_failure:
                # Many actors may ask at once. If one's renewal failed, the rest need not each try in turn.
                raise copy(self._failure)
            try:
                while not unless() and not await self._lease(bus):
                    self._start_afresh(bus)
            except StoreUnavailable as error:
                self._failure = (CannotWrite if isinstance(error, CannotWrite) else StoreUnavailable)(
                    str(error)
                )
                raise

    def _start_afresh(self, bus: Bus) -> None:
        log.warning("The lease of node %s lapsed; it lets go of its runs", self.id)
        bus.unsubscribe(self.id)
        self.id, self._is_granted, self._is_listening = self._ambient.new_id(), False, False
        self._sure_until = 0
        self.on_loss()

    async def _lease(self, bus: Bus) -> bool:
        """Return False if it had lapsed."""
        if not self._is_listening:
            self._is_listening = True
            try:
                await bus.subscribe(self.id, self._hear)
            except StoreUnavailable:
                self._is_listening = False
                raise
        asked = anyio.current_time()
        live = await bus.lease(self.id, self.seconds, new=not self._is_granted)
        lost, self.live = self.live - live, live
        self._gone = (self._gone | lost) - live
        if self.id not in live:
            return False
        self._is_granted, self._sure_until = True, asked + min(self.seconds, GRACE_SECONDS)
        if lost:
            self.on_loss()
        return True

    def _hear(self, message: bytes | None) -> None:
        if message:
            self.on_message(message)
            return
        if message is None:
            self._is_listening = False
            self._settled_at = asyncio.get_running_loop().time() + SETTLING_SECONDS
        self._hurry.set()

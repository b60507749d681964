"""This node's lease, and which other nodes hold one.

One lease covers all the runs that a node hosts: a run's owner token starts with the node's id. A lease only
says when to stop waiting for a host. What keeps two hosts from both committing is the token.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio

from tiltyard_server.ambient import Ambient
from tiltyard_server.failures import log
from tiltyard_server.stores.base import Bus, StoreUnavailable

RENEWALS_A_LEASE = 6
# Sent to every node by one that has given up its lease.
FAREWELL = b""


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
        self._renewing = asyncio.Lock()
        self._hurry = asyncio.Event()

    def new_owner(self) -> str:
        return f"{self.id} {self._ambient.new_id()}"

    async def confirm(self) -> str:
        """Raise unless this node may host runs now. Return the id of its lease."""
        if self.is_leaving:
            raise StoreUnavailable("this node is stopping")
        await self._require_setup()
        if self.bus and anyio.current_time() >= self._sure_until:
            await self._renew(self.bus, unless=lambda: anyio.current_time() < self._sure_until)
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
            with suppress(StoreUnavailable):
                await self._renew(self.bus, unless=lambda: self.is_leaving)
            with anyio.move_on_after(self.seconds / RENEWALS_A_LEASE):
                await self._hurry.wait()
            self._hurry.clear()

    async def leave(self) -> None:
        """Let the others take this node's runs now."""
        if self.bus:
            others = await self.bus.lease(self.id, 0)
            await asyncio.gather(*(self.bus.publish(node, FAREWELL) for node in others))

    async def _renew(self, bus: Bus, unless: Callable[[], bool]) -> None:
        if self._renewing.locked():
            # Many actors may ask at once. If the renewal under way fails, they need not each try in turn.
            sure_until = self._sure_until
            async with self._renewing:
                pass
            if sure_until == self._sure_until:
                raise StoreUnavailable("the lease could not be renewed")
        async with self._renewing:
            while not unless() and not await self._lease(bus):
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
        self._is_granted, self._sure_until = True, asked + self.seconds
        if lost:
            self.on_loss()
        return True

    def _hear(self, message: bytes | None) -> None:
        if message:
            self.on_message(message)
        elif message is None:
            self._is_listening = False
        else:
            self._hurry.set()

"""Finds out whether this node is to host a run, relay it, or only read it."""

from collections.abc import Callable
from dataclasses import dataclass

from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.messages import CLOSE_REFUSED
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.membership import node_of
from tiltyard_server.cluster.messages import RelayRequest, ReloadRun, encode_message
from tiltyard_server.cluster.relay_nodes import RelayNodes
from tiltyard_server.delivery.run_sockets import RunSockets
from tiltyard_server.journal.journal import Journal
from tiltyard_server.refusals import no_such_run
from tiltyard_server.runs.commands import RunStart, StepResult
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.host import Host
from tiltyard_server.runs.hosted_run import HostedRun, TakenByAnotherNode
from tiltyard_server.runs.reader import Reader
from tiltyard_server.runs.relay import NotHosted, Relay
from tiltyard_server.stores.base import CannotWrite, Head, StoreUnavailable

# Each has a `position`, and these:
# - `execute` runs a command, and `perform` does any other change.
# - `refresh` returns the newest position.
# - `follow_up` is called after each job, for timers, automatic moves and reports of presence.
# - `is_outdated` is set when the role has to be found again, as `check_leases` may find.
Role = Host | Relay | Reader

MAX_TAKEOVER_ATTEMPTS = 4


@dataclass(slots=True)
class RoleFinder:
    journal: Journal
    context: RunContext
    sockets: RunSockets
    relays: RelayNodes
    # A role calls it when it has something to follow up.
    wake_actor: Callable[[], None]
    # None until it is found, and again whenever memory may differ from the store.
    current: Role | None = None

    def drop_role(self) -> None:
        role, self.current = self.current, None
        if role:
            role.close()

    async def find(self, start: RunStart | None = None, released_by: str = "") -> Role:
        """With `start`, the run is created unless it exists. `released_by` is a token to replace."""
        self.drop_role()
        try:
            role = (await self._create(start) if start else None) or await self._find_in_store(released_by)
        except Exception:
            self.drop_role()
            raise
        if role.position.clocks:
            self.sockets.send_presence(role.position)
        return role

    async def _create(self, start: RunStart) -> Host | None:
        try:
            run = await HostedRun.create(self.journal, self.context, start)
        except TakenByAnotherNode:
            return None
        except CannotWrite:
            # Nothing was committed, so there is nothing to recover.
            self.context.unattended.records.pop(self.journal.run_id, None)
            raise
        return await self._start_host(run, start.opening)

    async def _find_in_store(self, released_by: str) -> Role:
        try:
            return await self._host_or_relay(released_by)
        except CannotWrite as error:
            self.drop_role()
            cause = str(error)
        head = await self.journal.store.head(self.journal.run_id)
        if head is None:
            raise await self._forget_deleted_run()
        position = await self.journal.position(head.sequence)
        reader = self.current = Reader(self.journal, self.sockets, position, cause, self.wake_actor)
        await reader.start(head)
        return reader

    async def _host_or_relay(self, released_by: str) -> Role:
        membership, journal = self.context.membership, self.journal
        # The first attempt takes the run only from this node itself. With no bus there are no other nodes,
        # so any owner is an earlier process of this one.
        replacing = f"{await membership.require_lease()} " if membership.bus else ""
        replacing = released_by or replacing
        for _ in range(MAX_TAKEOVER_ATTEMPTS):
            owner = membership.new_unique_id()
            head = await journal.store.take_ownership(journal.run_id, owner, replacing)
            if head is None:
                raise await self._forget_deleted_run()
            if head.owner == owner:
                self._notify_replaced_host(node_of(replacing))
                return await self._start_host(await HostedRun.load(journal, self.context, head))
            if relay := await self._start_relay(head):
                return relay
            replacing = head.owner
        raise StoreUnavailable("the run keeps changing hands")

    async def _start_host(self, run: HostedRun, opening: StepResult | None = None) -> Host:
        host = self.current = Host(run, self.sockets, self.relays, self.wake_actor)
        self.relays.redirect()
        await host.start(opening)
        return host

    async def _start_relay(self, head: Head) -> Relay | None:
        """Return None if the run is free to take."""
        membership, host = self.context.membership, node_of(head.owner)
        if not membership.bus or host == membership.node_id or not await membership.is_live(host):
            return None
        self.relays.redirect_and_forget()
        position = await self.journal.position(head.sequence)
        # A live run moves to the newest engine, so it is taken from a host that has an older one.
        if position.entry.engine < ENGINE_VERSION and not position.status.run_outcome:
            return None
        relay = self.current = Relay(
            self.journal, self.sockets, membership, membership.bus, head.owner, position, self.wake_actor
        )
        try:
            relay.check_leases()
            await relay.start()
        except StoreUnavailable as error:
            self.drop_role()
            if isinstance(error, NotHosted) or membership.is_gone(host):
                return None
            # If it has just changed hands, the next attempt fails with the old token, and finds the new.
            if (newer := await self.journal.store.head(self.journal.run_id)) and newer.owner != head.owner:
                return None
            # If the host failed because the store is full, this raises `CannotWrite`, and the run is read.
            await self.journal.store.require_writable()
            raise
        # Only now is the new host known to have recorded the run as unattended, if it is.
        await self.context.unattended.remove(self.journal.run_id)
        return relay

    def _notify_replaced_host(self, node: str) -> None:
        """A node whose lease is alive would otherwise go on believing that it is the host."""
        membership = self.context.membership
        if membership.bus and node != membership.node_id and node in membership.live_nodes:
            request = RelayRequest(self.journal.run_id, membership.node_id, ReloadRun())
            membership.bus.publish(node, encode_message(request))

    async def _forget_deleted_run(self) -> Refusal:
        self.relays.redirect_and_forget()
        self.sockets.disconnect_all(CLOSE_REFUSED, "not_found")
        await self.context.unattended.remove(self.journal.run_id)
        return no_such_run()

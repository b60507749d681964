"""The runs that are in this node's memory. Every request finds its run's actor here."""

import asyncio
from contextlib import suppress

import anyio

from tiltyard_server.auth.keys import Keys
from tiltyard_server.cluster.membership import node_of
from tiltyard_server.cluster.messages import HostMessage, RelayRequest, ReloadRun, encode_message
from tiltyard_server.journal.journal import Journal
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.actor import RunActor
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.hosted_run import HostedRun
from tiltyard_server.store_setup import StoreSetup
from tiltyard_server.stores.base import Store, StoreDamaged, StoreUnavailable

HAND_OVER_SECONDS = 1.5


class RunRegistry:
    def __init__(
        self, store: Store, library: Library, keys: Keys, setup: StoreSetup, context: RunContext
    ) -> None:
        self.actors: dict[str, RunActor] = {}
        self._store = store
        self._library = library
        self._keys = keys
        self._setup = setup
        self._context = context

    def journal(self, run_id: str) -> Journal:
        return Journal(self._store, self._library, self._keys.for_run(run_id))

    def actor(self, run_id: str, created: HostedRun | None = None) -> RunActor:
        """Give the actor its work before the next `await`, or it may leave memory first."""
        actor = self.actors.get(run_id)
        if actor is None:
            actor = self.actors[run_id] = RunActor(self.journal(run_id), self._context, created)
        actor.last_used = self._context.environment.now()
        return actor

    async def create(self, start: RunStart, run_id: str | None = None) -> RunActor:
        """Store a new run, and return its actor."""
        await self._setup.verify()
        journal = self.journal(run_id or self._context.environment.new_id())
        run = await HostedRun.create(journal, self._context, start)
        # Another node may know an id that was given, and have taken the run already.
        return self.actor(journal.run_id, None if run_id else run)

    async def load(self, run_id: str) -> None:
        """Make sure that the run has a host."""
        await self.actor(run_id).read(lambda position: None)

    async def delete(self, run_id: str) -> bool:
        """Remove a run, and close its sockets on every node. Return whether there was one."""
        try:
            head = await self._store.head(run_id)
            possible_hosts = [node_of(head.owner)] if head else []
        except StoreDamaged:
            membership = self._context.membership
            possible_hosts = sorted(membership.live_nodes | {membership.node_id})
        await self._store.delete(run_id)
        if actor := self.actors.get(run_id):
            actor.reload()
        if bus := self._store.bus:
            request = encode_message(RelayRequest(run_id, "", ReloadRun()))
            await asyncio.gather(*(bus.publish(node, request) for node in possible_hosts))
        return bool(possible_hosts)

    def on_relay_request(self, request: RelayRequest) -> None:
        if actor := self.actors.get(request.run_id):
            actor.on_relay_request(request)
        elif request.id and (bus := self._store.bus):
            reply = HostMessage(self._context.membership.node_id, reply_to=request.id, redirect="not_hosted")
            bus.publish(request.run_id, encode_message(reply))

    def on_lease_ended(self) -> None:
        for actor in self.actors.values():
            actor.check_leases()
        self._context.unattended.sweep_soon()

    async def keep_releasing_idle_actors(self) -> None:
        idle_seconds = self._context.settings.idle_seconds
        while True:
            await anyio.sleep(idle_seconds / 2)
            idle_since = self._context.environment.now() - idle_seconds
            # A new dict, since one that has held many actors never shrinks.
            staying = {}
            for run_id, actor in self.actors.items():
                actor.check_leases()
                if actor.is_idle and actor.last_used <= idle_since:
                    actor.close()
                else:
                    staying[run_id] = actor
            self.actors = staying

    async def hand_over(self) -> None:
        """Finish what is under way, and let the other nodes take the runs without waiting for the lease."""
        membership = self._context.membership
        membership.is_leaving = True
        with anyio.move_on_after(HAND_OVER_SECONDS):
            stopping = [actor.stop() for actor in self.actors.values()]
            await asyncio.gather(*stopping, self._context.uptime.report())
        with anyio.move_on_after(HAND_OVER_SECONDS), suppress(StoreUnavailable):
            await membership.leave()

"""The runs that are in this node's memory. Every request finds its run's actor here."""

import asyncio
from contextlib import suppress

import anyio

from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import Keys
from tiltyard_server.auth.revocation import require_current_generation
from tiltyard_server.cluster.membership import node_of
from tiltyard_server.cluster.messages import Arrive, HostMessage, RelayRequest, ReloadRun, encode_message
from tiltyard_server.directory import index
from tiltyard_server.journal.integrity import Damage
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.actor import RunActor
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.notes import RunNotes, read_notes
from tiltyard_server.store_setup import StoreSetup
from tiltyard_server.stores.base import StoreDamaged, StoreUnavailable
from tiltyard_server.stores.contents import ATTENDANCE_NOTE, SortedSet

HAND_OVER_SECONDS = 1.5


class RunRegistry:
    def __init__(
        self, journals: JournalStore, library: Library, keys: Keys, setup: StoreSetup, context: RunContext
    ) -> None:
        self.actors: dict[str, RunActor] = {}
        self._journals = journals
        self._store = journals.store
        self._library = library
        self._keys = keys
        self.setup = setup
        self._context = context

    def journal(self, run_id: str) -> Journal:
        return Journal(self._journals, self._library, self._keys.for_run(run_id))

    def actor(self, run_id: str) -> RunActor:
        """Give the actor its work before the next `await`, or it may leave memory first."""
        actor = self.actors.get(run_id)
        if actor is None:
            actor = self.actors[run_id] = RunActor(self.journal(run_id), self._context)
        actor.last_used = self._context.environment.now()
        return actor

    async def create(self, start: RunStart, run_id: str | None = None) -> RunPosition:
        """Store a new run, unless `run_id` names one that exists. Do not use the position's views."""
        await self.setup.verify()
        return await self.actor(run_id or self._context.environment.new_id()).create(start)

    async def load(self, run_id: str) -> RunPosition:
        """The run's newest position. Do not use its views."""
        return await self.actor(run_id).read(lambda position: position)

    async def require_host(self, run_id: str) -> None:
        await self.actor(run_id).require_host()

    async def read_notes(self, run_id: str) -> RunNotes | None:
        """As they are stored, or None if there is no such run."""
        with self.journal(run_id).refusing_damage():
            head = await self._store.head(run_id)
            return read_notes(head.notes) if head else None

    async def admit(self, run_id: str, holder: str, generation: int) -> None:
        """Refuse a revoked token. Any other is an arrival, so that nobody reads a hand and stays away."""
        head = await self._store.head(run_id)
        require_current_generation(head, run_id, holder, generation)
        if head and ATTENDANCE_NOTE in head.notes:
            with self.journal(run_id).refusing_damage():
                attendance = read_notes(head.notes).timers.attendance
            if attendance and attendance.expects(holder):
                await self.actor(run_id).perform(Arrive(holder))

    async def delete(self, run_id: str) -> bool:
        """Remove a run, and close its sockets on every node. Return whether there was one."""
        try:
            head = await self._store.head(run_id)
            possible_hosts = [node_of(head.owner)] if head else []
        except StoreDamaged:
            head, membership = None, self._context.membership
            possible_hosts = sorted(membership.live_nodes | {membership.node_id})
        notes = head.notes if head else {}
        # An event must outlive its run. On a full store the deletion comes first, and makes room for it.
        self._context.outbox.add(run_id, notes)
        if run_id in self._context.outbox:
            with suppress(StoreUnavailable):
                await self._context.outbox.flush()
        await self._journals.delete(run_id)
        await self.reload(run_id, possible_hosts)
        with suppress(Damage):
            info, players, *_ = read_notes(notes)
            members = (
                index.members_of(run_id, info, players.values(), is_live=True) if info.created_at else []
            )
            await asyncio.gather(*(self._store.remove_member(SortedSet.SEARCH_INDEX, one) for one in members))
        return bool(possible_hosts)

    async def reload(self, run_id: str, possible_hosts: list[str]) -> None:
        """Have these nodes, and this one, read the run again: something else has changed it in the store."""
        if actor := self.actors.get(run_id):
            actor.reload()
        if bus := self._store.bus:
            request = encode_message(RelayRequest(run_id, "", ReloadRun()))
            await asyncio.gather(*(bus.publish(node, request) for node in possible_hosts))

    def on_events_sent(self, run_id: str) -> None:
        if actor := self.actors.get(run_id):
            actor.wake()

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
                    continue
                staying[run_id] = actor
                actor.note_use()
                if actor.last_used <= idle_since:
                    actor.sleep_if_possible()
            self.actors = staying

    async def hand_over(self) -> None:
        """Finish what is under way, and let the other nodes take the runs without waiting for the lease."""
        membership = self._context.membership
        membership.is_leaving = True
        with anyio.move_on_after(HAND_OVER_SECONDS):
            stopping = [actor.stop() for actor in self.actors.values()]
            await asyncio.gather(*stopping, self._context.uptime.report())
            with suppress(StoreUnavailable):
                await self._context.outbox.flush()
        with anyio.move_on_after(HAND_OVER_SECONDS), suppress(StoreUnavailable):
            await membership.leave()

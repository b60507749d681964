"""One server process: its store, content, keys and actors."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from tiltyard_content.shipped import shipped_packs
from tiltyard_server.auth.keys import Keys
from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.messages import VACANT, News, Recheck, Request, decode_request
from tiltyard_server.cluster.unattended import Vigil
from tiltyard_server.environment import Ambient
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.journal import Journal
from tiltyard_server.maintenance.retention import forget_the_past
from tiltyard_server.packs import revisions
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.actor import Actor
from tiltyard_server.runs.hosted_run import HostedRun, node_of
from tiltyard_server.settings import Settings
from tiltyard_server.store_setup import StoreSetup
from tiltyard_server.stores.base import CannotWrite, Store, StoreUnavailable

HAND_OVER_SECONDS = 1.5


@dataclass(eq=False)
class Node:
    settings: Settings
    ambient: Ambient
    store: Store
    library: Library
    setup: StoreSetup
    vigil: Vigil
    actors: dict[str, Actor] = field(default_factory=dict)

    @property
    def keys(self) -> Keys:
        return self.setup.keys

    @keys.setter
    def keys(self, keys: Keys) -> None:
        self.setup.keys = keys

    @property
    def folders(self) -> list[Path]:
        return _folders(self.settings)

    def journal(self, run_id: str) -> Journal:
        return Journal(self.store, self.library, self.keys.of(run_id))

    def actor(self, run_id: str, created: HostedRun | None = None) -> Actor:
        """Post to it before the next `await`, or it may leave memory first."""
        actor = self.actors.get(run_id)
        if actor is None:
            actor = Actor(self.journal(run_id), self.ambient, self.settings, self.vigil, created)
            self.actors[run_id] = actor
        actor.last_used = self.ambient.now()
        return actor

    async def delete(self, run_id: str) -> bool:
        """Remove a run, and close its sockets on every node. Return whether there was one."""
        head = await self.store.head(run_id)
        await self.store.delete(run_id)
        if actor := self.actors.get(run_id):
            actor.recheck()
        if head and (bus := self.store.bus):
            await bus.publish(node_of(head.owner), encode(Request(run_id, "", Recheck())))
        return head is not None

    async def release_idle_actors(self) -> None:
        while True:
            await anyio.sleep(self.settings.idle_seconds / 2)
            used_since = self.ambient.now() - self.settings.idle_seconds
            staying = {}
            for run_id, actor in self.actors.items():
                actor.review()
                if actor.is_idle and actor.last_used <= used_since:
                    actor.close()
                else:
                    staying[run_id] = actor
            self.actors = staying

    def hear(self, message: bytes) -> None:
        request, membership = decode_request(message), self.vigil.membership
        if actor := self.actors.get(request.run_id):
            actor.serve(request)
        elif request.id and membership.bus:
            vacant = News(membership.id, answering=request.id, code=VACANT)
            membership.bus.publish(request.run_id, encode(vacant))

    def review(self) -> None:
        """A lease has ended: another node's, or this one's."""
        for actor in self.actors.values():
            actor.review()
        self.vigil.alarm.set()

    async def hand_over(self) -> None:
        """Finish what is under way, and let the other nodes take the runs without waiting for the lease."""
        self.vigil.membership.is_leaving = True
        with anyio.move_on_after(HAND_OVER_SECONDS):
            await asyncio.gather(*(actor.stop() for actor in self.actors.values()), self.vigil.pulse())
        with anyio.move_on_after(HAND_OVER_SECONDS), suppress(StoreUnavailable):
            await self.vigil.membership.leave()


def _folders(settings: Settings) -> list[Path]:
    return list(settings.content) or shipped_packs()


@asynccontextmanager
async def open_node(settings: Settings, store: Store, ambient: Ambient | None = None) -> AsyncIterator[Node]:
    ambient, library = ambient or Ambient(), Library(store)
    keys = await Keys.load(store, settings.admin_key)
    setup = StoreSetup(store, library, keys, revisions.from_folders(_folders(settings), settings.limits))
    membership = Membership(store.bus, ambient, settings.lease_seconds, setup.require)
    node = Node(settings, ambient, store, library, setup, Vigil(store, membership))
    membership.on_message, membership.on_loss = node.hear, node.review
    await setup.start()
    with suppress(CannotWrite):
        await membership.confirm()
    async with anyio.create_task_group() as chores:
        chores.start_soon(setup.keep)
        chores.start_soon(membership.keep)
        chores.start_soon(membership.watch_others)
        chores.start_soon(node.vigil.keep_time)
        chores.start_soon(node.vigil.adopt_orphans, lambda run_id: node.actor(run_id).read(bool))
        chores.start_soon(
            forget_the_past, store, membership, ambient, settings.retention_seconds, node.delete
        )
        chores.start_soon(node.release_idle_actors)
        if settings.watch:
            from tiltyard_server.packs.watching import watch

            for folder in node.folders:
                chores.start_soon(watch, node.library, folder, settings.limits)
        try:
            yield node
        finally:
            await node.hand_over()
            chores.cancel_scope.cancel()

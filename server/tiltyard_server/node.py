"""One server process: its store, content, keys and actors."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from tiltyard_content.shipped import shipped_packs
from tiltyard_server import revisions
from tiltyard_server.actor import Actor
from tiltyard_server.ambient import Ambient
from tiltyard_server.hosting import HostedRun
from tiltyard_server.journal import Journal
from tiltyard_server.keys import Keys
from tiltyard_server.library import Library
from tiltyard_server.settings import Settings
from tiltyard_server.stores.base import Store


@dataclass(eq=False)
class Node:
    settings: Settings
    ambient: Ambient
    store: Store
    library: Library
    keys: Keys
    actors: dict[str, Actor] = field(default_factory=dict)

    @property
    def folders(self) -> list[Path]:
        return list(self.settings.content) or shipped_packs()

    def journal(self, run_id: str) -> Journal:
        return Journal(self.store, self.library, self.keys.of(run_id))

    def actor(self, run_id: str, created: HostedRun | None = None) -> Actor:
        """Post to it before the next `await`, or it may leave memory first."""
        actor = self.actors.get(run_id)
        if actor is None:
            actor = self.actors[run_id] = Actor(self.journal(run_id), self.ambient, self.settings, created)
        actor.last_used = self.ambient.now()
        return actor

    async def release_idle_actors(self) -> None:
        while True:
            await anyio.sleep(self.settings.idle_seconds / 2)
            used_since = self.ambient.now() - self.settings.idle_seconds
            self.actors = {
                run_id: actor
                for run_id, actor in self.actors.items()
                if not actor.is_idle or actor.last_used > used_since
            }


@asynccontextmanager
async def open_node(settings: Settings, store: Store, ambient: Ambient | None = None) -> AsyncIterator[Node]:
    keys = await Keys.load(store, settings.admin_key)
    node = Node(settings, ambient or Ambient(), store, Library(store), keys)
    await node.library.publish_folders(revisions.from_folders(node.folders), at_start=True)
    async with anyio.create_task_group() as chores:
        chores.start_soon(node.release_idle_actors)
        if settings.watch:
            from tiltyard_server.watching import watch

            for folder in node.folders:
                chores.start_soon(watch, node.library, folder)
        try:
            yield node
        finally:
            for actor in list(node.actors.values()):
                await actor.stop()
            chores.cancel_scope.cancel()

"""Puts a node together from its parts, and runs its background tasks. Only `api` and above import this."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from tiltyard_content.shipped import shipped_packs
from tiltyard_server.archive.archive import open_archive
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import Keys
from tiltyard_server.cluster import sleeping
from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.unattended import UnattendedRuns
from tiltyard_server.cluster.uptime import NodeUptime
from tiltyard_server.environment import Environment
from tiltyard_server.events.feed import Feed
from tiltyard_server.events.outbox import Outbox
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.maintenance.archiver import Archiver
from tiltyard_server.maintenance.indexing import index_when_possible
from tiltyard_server.maintenance.packer import Packer
from tiltyard_server.maintenance.retention import keep_deleting_expired
from tiltyard_server.matches.claims import Claims
from tiltyard_server.matches.creation import RunCreator
from tiltyard_server.matches.lobby import Lobby
from tiltyard_server.matches.quick_match import QuickMatch
from tiltyard_server.matches.rematch import Rematches
from tiltyard_server.matches.seating import Seating
from tiltyard_server.matches.server_bots import ServerBots
from tiltyard_server.packs import revisions
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.settings import Settings
from tiltyard_server.store_setup import StoreSetup
from tiltyard_server.stores.base import CannotWrite, Store


@dataclass(frozen=True, eq=False, kw_only=True)
class Node:
    """The parts that routes and sockets use. Each part is given only the others that it needs."""

    settings: Settings
    environment: Environment
    content_folders: list[Path]
    # With `--watch`, the faults of each folder's last save.
    folder_faults: dict[Path, list[str]] = field(default_factory=dict)
    store: Store
    journals: JournalStore
    keys: Keys
    jobs: LongJobs
    library: Library
    setup: StoreSetup
    membership: Membership
    unattended: UnattendedRuns
    runs: RunRegistry
    lobby: Lobby
    creator: RunCreator
    claims: Claims
    quick_match: QuickMatch
    rematches: Rematches
    feed: Feed
    outbox: Outbox
    bots: ServerBots


@asynccontextmanager
async def open_node(
    settings: Settings,
    store: Store,
    environment: Environment | None = None,
    running_packs: tuple[str, ...] = (),
) -> AsyncIterator[Node]:
    """A worker that restarts gives the ids of its `running_packs`, and takes them from the store.

    Its folders may hold edits that nobody has published, or that do not compile yet.
    """
    environment, jobs = environment or Environment(), LongJobs(settings.limits.long_reads)
    if archive := await open_archive(store, settings.archive):
        await archive.require_original_store()
    folders = list(settings.content) or shipped_packs()
    keys, library = await Keys.load(store, settings.admin_key), Library(store, jobs, environment.now)
    # A watched pack that is broken is reported by its watcher, and published once it is mended.
    packs = await library.read_published(running_packs) or revisions.from_folders(
        folders, settings.limits, skip_broken=settings.watch
    )
    setup = StoreSetup(store, library, keys, packs)
    membership = Membership(store.bus, environment, settings.lease_seconds, setup)
    unattended = UnattendedRuns(store, membership)
    uptime = NodeUptime(store, membership, unattended, environment.game_clock())
    feed = Feed(store)
    outbox = Outbox(store, feed)
    context = RunContext(settings, environment, membership, unattended, uptime, outbox)
    journals = JournalStore(store, archive, jobs, environment)
    packer, archiver = Packer(journals, context), Archiver(journals, library, context)
    runs = RunRegistry(journals, library, keys, setup, context)
    membership.on_request, membership.on_lease_ended = runs.on_relay_request, runs.on_lease_ended
    outbox.on_emptied = runs.on_events_sent
    lobby, seating = Lobby(store, keys, environment), Seating(store, settings.limits, environment)
    claims = Claims(store, runs, seating)
    node = Node(
        settings=settings,
        environment=environment,
        content_folders=folders,
        store=store,
        journals=journals,
        keys=keys,
        jobs=jobs,
        library=library,
        setup=setup,
        membership=membership,
        unattended=unattended,
        runs=runs,
        lobby=lobby,
        creator=RunCreator(runs, library, keys, lobby, seating, environment),
        claims=claims,
        quick_match=QuickMatch(store, runs, library, seating, environment, settings),
        rematches=Rematches(store, runs, library, keys, environment),
        feed=feed,
        outbox=outbox,
        bots=ServerBots(claims, keys, settings),
    )
    await setup.start()
    with suppress(CannotWrite):
        await membership.require_lease()
    async with anyio.create_task_group() as background:
        background.start_soon(setup.keep_verifying)
        background.start_soon(membership.keep_renewing)
        background.start_soon(membership.keep_probing)
        background.start_soon(uptime.keep_reporting)
        background.start_soon(unattended.keep_adopting_orphans, runs.require_host)
        background.start_soon(keep_deleting_expired, store, runs, feed, context)
        background.start_soon(sleeping.keep_counting_service_time, store, membership)
        background.start_soon(sleeping.keep_waking, store, membership, runs.require_host)
        background.start_soon(outbox.keep_moving)
        background.start_soon(index_when_possible, store, runs, jobs)
        background.start_soon(runs.keep_releasing_idle_actors)
        background.start_soon(packer.keep_working)
        background.start_soon(packer.keep_queueing_all_runs)
        background.start_soon(archiver.keep_working)
        background.start_soon(archiver.keep_checking_archive)
        if url := settings.webhook_url:
            # Imported late, so that only a node that posts pays for loading httpx.
            from tiltyard_server.events.webhook import Webhook

            webhook = Webhook(url, settings.webhook_secret, store, feed, membership)
            background.start_soon(webhook.keep_posting)
        if settings.watch:
            # Imported late, so that only a node that watches pays for loading watchfiles.
            from tiltyard_server.packs.watching import watch

            for folder in folders:
                background.start_soon(watch, library, folder, settings.limits, node.folder_faults)
        try:
            yield node
        finally:
            await runs.hand_over()
            background.cancel_scope.cancel()

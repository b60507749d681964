"""Deletes what has expired: quick match's old seats, and finished runs if the operator has set a limit."""

import asyncio
from contextlib import suppress

import anyio

from tiltyard_server.journal.integrity import Damage
from tiltyard_server.matches.quick_match import remove_expired_seats
from tiltyard_server.monitoring.logs import log
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store, StoreDamaged, StoreUnavailable, pages

MAX_INTERVAL_SECONDS = 3600


async def keep_deleting_expired(store: Store, runs: RunRegistry, context: RunContext) -> None:
    membership, now = context.membership, context.environment.now
    retention = context.settings.retention_seconds
    interval = MAX_INTERVAL_SECONDS if retention is None else min(max(retention / 2, 1), MAX_INTERVAL_SECONDS)
    while True:
        with suppress(StoreUnavailable):
            # The node with the lowest id does it for all.
            if membership.node_id == min(membership.live_nodes, default=""):
                await remove_expired_seats(store, now())
                if retention is not None:
                    await _delete_runs_finished_before(now() - retention, store, runs)
        await anyio.sleep(interval)


async def _delete_runs_finished_before(time: float, store: Store, runs: RunRegistry) -> None:
    async def delete_if_expired(run_id: str) -> None:
        try:
            head = await store.head(run_id)
            finished_at = read_notes(head.notes).finished_at if head else None
            if finished_at is not None and finished_at < time * 1000:
                await runs.delete(run_id)
        except (Damage, StoreDamaged) as damage:
            log.error("Retention skips the run %s, which is damaged: %s", run_id, damage)

    async for page in pages(store.run_ids):
        await asyncio.gather(*map(delete_if_expired, page))

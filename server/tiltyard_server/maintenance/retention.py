"""Deletes what has expired: old seats of quick match, old events and, if there is a limit, finished runs."""

import asyncio
from contextlib import suppress

import anyio

from tiltyard_server.events.feed import Feed, read_webhook_progress
from tiltyard_server.journal.integrity import Damage
from tiltyard_server.matches.matched_seats import remove_expired_seats
from tiltyard_server.monitoring.logs import log
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store, StoreDamaged, StoreUnavailable, pages

MAX_INTERVAL_SECONDS = 3600


async def keep_deleting_expired(store: Store, runs: RunRegistry, feed: Feed, context: RunContext) -> None:
    membership, now = context.membership, context.environment.now
    retention = context.settings.retention_seconds
    interval = MAX_INTERVAL_SECONDS if retention is None else min(max(retention / 2, 1), MAX_INTERVAL_SECONDS)
    while True:
        with suppress(StoreUnavailable):
            if membership.is_leader:
                await remove_expired_seats(store, now())
                # An event stays until the webhook has taken it.
                delivered = (
                    (await read_webhook_progress(store)).cursor if context.settings.webhook_url else None
                )
                await feed.remove_expired(now(), delivered)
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

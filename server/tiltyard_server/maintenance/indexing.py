"""Adds what a store of format 1 holds to the search index and the history of revisions. It is done once."""

import asyncio
from contextlib import suppress
from functools import partial

import anyio

from tiltyard_engine import chosen_encounter
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.directory import index
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import read_players
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.journal import Journal
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.history import record_stored_revisions
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store, StoreDamaged, StoreUnavailable, pages
from tiltyard_server.stores.contents import FINISHED_NOTE, INDEXED_KEY, MATCH_NOTE, Map, SortedSet

RETRY_SECONDS = 5


async def require_indexed(store: Store, runs: RunRegistry, jobs: LongJobs) -> None:
    """Wait until it has been done, so that no search gives half an answer."""
    if not await store.get(Map.SERVER, INDEXED_KEY):
        await jobs.run_shared("index", partial(_index_store, store, runs))


async def index_when_possible(store: Store, runs: RunRegistry, jobs: LongJobs) -> None:
    while True:
        with suppress(StoreUnavailable):
            return await require_indexed(store, runs, jobs)
        await anyio.sleep(RETRY_SECONDS)


async def _index_store(store: Store, runs: RunRegistry) -> None:
    await runs.setup.require_written()
    with suppress(StoreDamaged):
        await record_stored_revisions(store)
    async for page in pages(store.run_ids):
        await asyncio.gather(*(_index_run(runs.journal(run_id)) for run_id in page))
    await store.put(Map.SERVER, INDEXED_KEY, b"1")


async def _index_run(journal: Journal) -> None:
    """A damaged run is left out. The list of all runs still has it."""
    store, run_id = journal.store, journal.run_id
    with suppress(Refusal, StoreDamaged):
        await journal.jobs.yield_to_games("index")
        if not (head := await store.head(run_id)) or MATCH_NOTE in head.notes:
            return
        first = await journal.entry(1)
        if not (encounter_id := first.payload.get("encounterId")):
            position = await journal.position(head.sequence, urgent=False)
            encounter_id = chosen_encounter(position.rules, position.state)
        info, players = MatchInfo(first.milliseconds, encounter_id or ""), read_players(head.notes).values()
        members = index.members_of(run_id, info, players, is_live=FINISHED_NOTE not in head.notes)
        await asyncio.gather(*(store.add_member(SortedSet.SEARCH_INDEX, member) for member in members))
        await store.put_note(run_id, MATCH_NOTE, encode(info), replace=False)

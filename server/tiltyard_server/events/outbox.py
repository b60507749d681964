"""Moves events from their runs to the feed: the transactional outbox pattern.

An event is first a note of its run, written in the commit that causes it. The feed may be on another shard,
so the event is appended there afterwards, and only then is the note removed. Meanwhile the run is recorded
as unattended, so that another node finishes the move if this one dies.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import anyio
from msgspec import json

from tiltyard_protocol.events import Event
from tiltyard_server.events.feed import Feed
from tiltyard_server.stores.base import PAGE_SIZE, Store, StoreUnavailable
from tiltyard_server.stores.contents import EVENTS_NOTE

RETRY_SECONDS = 0.25


def event_notes(events: list[Event]) -> dict[str, bytes]:
    """The names sort by sequence, and within one as `run.started`, `seat.awaited`, `run.ended`."""
    return {
        f"{EVENTS_NOTE}{event.sequence:010} {event.type == 'run.ended':d} {event.seat_id or ''}": json.encode(
            event
        )
        for event in events
    }


def unsent_events(notes: dict[str, bytes]) -> dict[str, str]:
    """By the name of its note, each event's JSON, in their order."""
    names = sorted(name for name in notes if name.startswith(EVENTS_NOTE))
    return {name: notes[name].decode(errors="replace") for name in names}


class Outbox:
    def __init__(self, store: Store, feed: Feed) -> None:
        # Called with a run's id when all its events have been moved.
        self.on_emptied: Callable[[str], None] = lambda run_id: None
        self._store = store
        self._feed = feed
        # By run and note: the event, or an empty text once only its note remains to be removed.
        self._unsent: dict[str, dict[str, str]] = {}
        self._has_work = asyncio.Event()
        self._moving = asyncio.Lock()

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._unsent

    def add(self, run_id: str, notes: dict[str, bytes]) -> None:
        """`notes` have been stored. Those that are events will be moved."""
        for name, event in unsent_events(notes).items():
            self._unsent.setdefault(run_id, {}).setdefault(name, event)
            self._has_work.set()

    async def keep_moving(self) -> None:
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            try:
                await self.flush()
            except StoreUnavailable:
                self._has_work.set()
                await anyio.sleep(RETRY_SECONDS)

    async def flush(self) -> None:
        async with self._moving:
            await self._append_to_feed()
            appended = [(id, name) for id, notes in self._unsent.items() for name in notes if not notes[name]]
            # One run on a shard that is down must not keep the others waiting.
            if not all(await asyncio.gather(*(self._remove_note(*note) for note in appended))):
                raise StoreUnavailable("the note of an event could not be removed")

    async def _append_to_feed(self) -> None:
        waiting = iter([(notes, name) for notes in self._unsent.values() for name in notes if notes[name]])
        while batch := list(islice(waiting, PAGE_SIZE)):
            await self._feed.append([notes[name] for notes, name in batch])
            for notes, name in batch:
                notes[name] = ""

    async def _remove_note(self, run_id: str, name: str) -> bool:
        with suppress(StoreUnavailable):
            await self._store.remove_note(run_id, name)
            del self._unsent[run_id][name]
            if not self._unsent[run_id]:
                del self._unsent[run_id]
                self.on_emptied(run_id)
            return True
        return False

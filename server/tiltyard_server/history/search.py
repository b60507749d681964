"""Finds runs by the index, newest first. Its cost does not depend on how many other runs there are."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

from tiltyard_protocol.support import RunList, RunQuery
from tiltyard_server.directory import index
from tiltyard_server.directory.aliases import find_alias
from tiltyard_server.directory.match_info import read_match_info
from tiltyard_server.directory.players import has_player_id
from tiltyard_server.history.summary import summarise_run
from tiltyard_server.journal.integrity import DECODE_ERRORS
from tiltyard_server.journal.journal import Journal
from tiltyard_server.stores.base import Store, StoreDamaged
from tiltyard_server.stores.contents import FINISHED_NOTE

# One filter is looked up in the index, and the others skip runs. So a request may have to read several pages.
MAX_PAGES_PER_REQUEST = 8
MIN_PAGE_SIZE = 32


@dataclass(frozen=True)
class RunSearch:
    store: Store
    journal_of: Callable[[str], Journal]
    query: RunQuery
    only_with_player_id: bool

    async def read_page(self) -> RunList:
        places, next = await self._find_places()
        journals = [self.journal_of(index.read_place(place)[0]) for place in places]
        summaries = await asyncio.gather(*(summarise_run(journal, with_players=True) for journal in journals))
        return RunList(list(filter(None, summaries)), next)

    async def _find_places(self) -> tuple[list[str], str | None]:
        if not (key := await self._narrowest_key()):
            return [], None
        found: list[str] = []
        after, limit = self.query.after, self.query.limit
        page_size = max(limit + 1, MIN_PAGE_SIZE)
        for _ in range(MAX_PAGES_PER_REQUEST):
            places = await index.read_places(self.store, key, after, page_size)
            found += compress(places, await asyncio.gather(*map(self._matches, places)))
            if len(found) > limit:
                return found[:limit], found[limit - 1]
            if len(places) < page_size:
                return found, None
            after = places[-1]
        return found, after

    async def _narrowest_key(self) -> str | None:
        if self.query.player_id is not None:
            alias = await find_alias(self.store, self.query.player_id)
            return alias and index.player_key(alias)
        if self.query.finished is False:
            return index.LIVE_RUNS
        return index.encounter_key(self.query.encounter_id) if self.query.encounter_id else index.ALL_RUNS

    async def _matches(self, place: str) -> bool:
        run_id, created_at = index.read_place(place)
        try:
            head = await self.store.head(run_id)
            info = read_match_info(head.notes) if head else None
        except (StoreDamaged, *DECODE_ERRORS):
            # It is listed as damaged, unless it may be none of the caller's business.
            return self.query.player_id is not None or not self.only_with_player_id
        # Of two attempts to create a run, the one that failed may have left a place with another time.
        if not (head and info and info.created_at == created_at):
            return False
        return (
            self.query.encounter_id in (None, info.encounter_id)
            and self.query.finished in (None, FINISHED_NOTE in head.notes)
            and (has_player_id(head.notes) or not self.only_with_player_id)
        )

"""The routes for a studio's backend. They need a key."""

from collections.abc import AsyncGenerator
from math import inf
from typing import Any, TypedDict, Unpack

from msgspec import convert, to_builtins

from tiltyard_client.transport import Transport, run_path, with_query
from tiltyard_protocol.bodies import (
    PackList,
    PackSummary,
    Publication,
    ReissuedToken,
    RevisionList,
    RevisionSummary,
)
from tiltyard_protocol.events import EventPage
from tiltyard_protocol.support import EndRequest, ErasedPlayer, RunList, RunQuery, RunSummary, TokenRequest

EVENT_WAIT_SECONDS = 20


class RunFilters(TypedDict, total=False):
    player_id: str | None
    encounter_id: str | None
    finished: bool | None
    # The size of a page.
    limit: int


class BackendRoutes(Transport):
    async def read_events(
        self, after: str | None = None, *, wait: float = 0, limit: int | None = None
    ) -> EventPage:
        """One page of the feed. With no new event, it waits for up to `wait` seconds."""
        path = with_query("/events", {"after": after, "wait": wait, "limit": limit})
        return convert(await self.request("GET", path), EventPage)

    async def follow_events(self, after: str | None = None) -> AsyncGenerator[EventPage]:
        """Every page of events after a cursor, for ever and through any outage.

        Store a page's `next` with its results. A cursor that is too old is refused as `stale`.
        """
        while True:
            path = with_query("/events", {"after": after, "wait": EVENT_WAIT_SECONDS})
            page = convert(await self._repeat("GET", path, patience=inf), EventPage)
            after = page.next
            if page.events:
                yield page

    async def find_runs(self, *, after: str | None = None, **filters: Unpack[RunFilters]) -> RunList:
        """One page of summaries, newest first. It may be empty and still have a `next`."""
        path = with_query("/runs", to_builtins(RunQuery(after or "", **filters)))
        return convert(await self.request("GET", path), RunList)

    async def all_runs(self, **filters: Unpack[RunFilters]) -> AsyncGenerator[RunSummary]:
        """The summaries of all pages."""
        after: str | None = ""
        while after is not None:
            page = await self.find_runs(after=after, **filters)
            for run in page.runs:
                yield run
            after = page.next

    async def summary(self, run_id: str) -> RunSummary:
        """A run's players and results."""
        return convert(await self.request("GET", f"{run_path(run_id)}/summary"), RunSummary)

    async def token(self, run_id: str, holder: str) -> str:
        """The current token of a seat, "$spectator" or "$owner"."""
        answer = await self.request("POST", f"{run_path(run_id)}/tokens", TokenRequest(holder))
        return convert(answer, ReissuedToken).token

    async def end_run(self, run_id: str, winners: list[str] | None = None) -> RunSummary:
        """`winners` are sides. With none, the game is void."""
        answer = await self.request("POST", f"{run_path(run_id)}/end", EndRequest(winners or []))
        return convert(answer, RunSummary)

    async def read_as(self, run_id: str, seat_id: str, path: str = "") -> Any:
        """The JSON that a seat sees: its snapshot, or any read below the run, such as "/timeline"."""
        return await self.request("GET", with_query(run_path(run_id) + path, {"as": seat_id}))

    async def erase_player(self, player_id: str) -> int:
        """Erase a player's id and profiles, and return from how many runs."""
        # A proxy would resolve an id of ".." in the path.
        path = with_query("/players", {"playerId": player_id})
        return convert(await self.request("DELETE", path), ErasedPlayer).runs

    async def revisions(self) -> list[RevisionSummary]:
        return convert(await self.request("GET", "/content/revisions"), RevisionList).revisions

    async def publish_revision(self, revision: str) -> PackSummary:
        """Have new runs use a stored revision. An earlier one rolls its pack back."""
        # With no revision, the server would publish every candidate.
        answer = await self.request("POST", "/content/publish", Publication(revision=revision or ""))
        return convert(answer, PackList).packs[0]

"""For a backend or support: the feed of events, finding, ending and deleting runs, and erasing players."""

import asyncio

from tiltyard_engine.model.state import SYSTEM
from tiltyard_protocol.commands import END_RUN
from tiltyard_protocol.events import EventPage, EventQuery
from tiltyard_protocol.messages import Command
from tiltyard_protocol.support import (
    DeletedRun,
    EndRequest,
    ErasedPlayer,
    PlayerQuery,
    RunList,
    RunQuery,
    RunSummary,
)
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import API, RUN, Access, RouteTable
from tiltyard_server.directory.aliases import restore_player_ids
from tiltyard_server.history.search import RunSearch
from tiltyard_server.history.summary import summarise_run
from tiltyard_server.maintenance.erasure import erase_player
from tiltyard_server.maintenance.indexing import require_indexed
from tiltyard_server.refusals import no_such_run

routes = RouteTable()


@routes.add("GET", f"{API}/events", "The events of all runs, in order", Access.KEY, query=EventQuery)
async def read_events(request: ApiRequest) -> EventPage:
    # A misspelt `after` would silently start at the oldest event.
    query = request.exact_query(EventQuery)
    page = await request.node.feed.read(query.after, query.limit, query.wait)
    await restore_player_ids(
        request.node.store, [seat for event in page.events for seat in event.seats.values()]
    )
    return page


@routes.add(
    "GET", f"{API}/runs", "Find runs, or with the admin key list them all", Access.KEY, query=RunQuery
)
async def list_runs(request: ApiRequest) -> RunList:
    # A misspelt `playerId` would silently find every player's games.
    node, query = request.node, request.exact_query(RunQuery)
    if (query.player_id, query.encounter_id, query.finished) != (None, None, None):
        await require_indexed(node.store, node.runs, node.jobs)
        return await RunSearch(node.store, node.runs.journal, query, not request.by_admin).read_page()
    request.credentials.require_admin("a list with no filter")
    ids = await node.store.run_ids(query.after, query.limit)
    summaries = await asyncio.gather(*(summarise_run(node.runs.journal(run_id)) for run_id in ids))
    return RunList(list(filter(None, summaries)), ids[-1] if len(ids) == query.limit else None)


@routes.add("GET", f"{RUN}/summary", "The run's players and results", Access.SUPPORT)
async def read_summary(request: ApiRequest) -> RunSummary:
    if summary := await summarise_run(request.journal, with_players=True):
        return summary
    raise no_such_run()


@routes.add("POST", f"{RUN}/end", "End a run, and say who wins", Access.SUPPORT, body=EndRequest)
async def end_run(request: ApiRequest) -> RunSummary:
    winners = sorted(set((await request.body(EndRequest)).winners))
    # The id follows from the request, so a repeat gets the first answer, and any other request is too late.
    command_id = request.node.keys.derive_id("end", *winners)
    await request.actor.execute(
        SYSTEM, Command(command_id, 0, 0, END_RUN, {"reason": "admin", "winners": winners})
    )
    return await read_summary(request)


@routes.add("DELETE", RUN, "Delete a run", Access.ADMIN)
async def delete_run(request: ApiRequest) -> DeletedRun:
    if not await request.node.runs.delete(request.run_id):
        raise no_such_run()
    return DeletedRun(request.run_id)


@routes.add("DELETE", f"{API}/players/{{playerId:path}}", "Erase a player's id and profiles", Access.ADMIN)
async def delete_player(request: ApiRequest) -> ErasedPlayer:
    node = request.node
    return ErasedPlayer(await erase_player(node.store, node.runs, request.path_parameter("playerId")))


# Clients and proxies resolve an id such as ".." in a path, even if it is escaped.
@routes.add("DELETE", f"{API}/players", "Erase a player with any id", Access.ADMIN, query=PlayerQuery)
async def delete_player_in_query(request: ApiRequest) -> ErasedPlayer:
    node = request.node
    return ErasedPlayer(await erase_player(node.store, node.runs, request.query(PlayerQuery).player_id))

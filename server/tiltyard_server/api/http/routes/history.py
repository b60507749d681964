"""Reading, branching, exporting and verifying a run's past."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import TypeVar

from tiltyard_engine.replays import Replay, write_replay
from tiltyard_engine.saves import Save
from tiltyard_protocol.history import (
    CompareRequest,
    Comparison,
    DerivedRun,
    JournalItem,
    Page,
    PageQuery,
    Provenance,
    ScenarioQuery,
    SequenceQuery,
    StateQuery,
    StoredResolution,
    TimelineItem,
    Verification,
)
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.parts import encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import Access, RouteTable, on_run_and_combat
from tiltyard_server.delivery.messages import build_snapshot
from tiltyard_server.history import comparison, exports, lineage, listing, verification
from tiltyard_server.history.visible import VisibleHistory
from tiltyard_server.journal.position import Change
from tiltyard_server.matches import branches_and_imports
from tiltyard_server.runs.player_status import profiles_by_seat

T = TypeVar("T")

routes = RouteTable()


@routes.add(
    "GET",
    on_run_and_combat("/history"),
    "The resolutions so far",
    Access.READER,
    query=PageQuery,
    response=Page[Resolution],
)
async def read_history(request: ApiRequest) -> bytes:
    return await _read_page(request, listing.history_item)


@routes.add(
    "GET",
    on_run_and_combat("/journal"),
    "The commands so far",
    Access.READER,
    query=PageQuery,
    response=Page[JournalItem],
)
async def read_journal(request: ApiRequest) -> bytes:
    return await _read_page(request, listing.journal_item)


@routes.add(
    "GET",
    on_run_and_combat("/timeline"),
    "The points in time",
    Access.READER,
    query=PageQuery,
    response=Page[TimelineItem],
)
async def read_timeline(request: ApiRequest) -> bytes:
    return await _read_page(request, listing.timeline_item)


@routes.add(
    "GET",
    on_run_and_combat("/timeline/{sequence}/state"),
    "The holder's view at a sequence",
    Access.READER,
    query=StateQuery,
)
async def read_view_at(request: ApiRequest) -> Snapshot:
    history = await _open_history(request)
    position = await history.position(_sequence_in_path(request))
    snapshot, notes = (
        build_snapshot(position, history.holder, numbers=request.query(StateQuery).numbers),
        await request.node.runs.read_notes(request.run_id),
    )
    snapshot.profiles = profiles_by_seat(position, notes.players if notes else {}) or None
    return snapshot


@routes.add(
    "POST",
    on_run_and_combat("/timeline/{sequence}/branches"),
    "Create a run from a sequence",
    Access.READER,
    status=201,
    creates_run=True,
)
async def create_branch(request: ApiRequest) -> DerivedRun:
    history = await _open_history(request)
    return await branches_and_imports.create_branch(
        request.node.runs, history, _sequence_in_path(request), request.node.environment.now()
    )


@routes.add(
    "GET",
    on_run_and_combat("/resolutions/{commandId:path}"),
    "A command's resolution, with its traces",
    Access.READER,
    query=SequenceQuery,
)
async def read_resolution(request: ApiRequest) -> StoredResolution:
    history, command_id = await _open_history(request), request.path_parameter("commandId")
    return await listing.find_resolution(history, command_id, request.query(SequenceQuery).sequence)


@routes.add(
    "GET", on_run_and_combat("/provenance"), "The run's origin, and its seed's commitment", Access.READER
)
async def read_provenance(request: ApiRequest) -> Provenance:
    return await lineage.read_provenance(await _open_history(request))


@routes.add(
    "POST", on_run_and_combat("/compare"), "Compare with another run", Access.READER, body=CompareRequest
)
async def compare_runs(request: ApiRequest) -> Comparison:
    node, this, body = request.node, await _open_history(request), await request.body(CompareRequest)
    journal = node.runs.journal(body.run_id)
    holder, generation = journal.keys.read_token(body.token)
    await node.runs.admit(body.run_id, holder, generation)
    other = await VisibleHistory.open(journal, holder, node.environment.now())
    arguments = this, other, body.sequence, body.other_sequence
    return await _run_long_read(request, ("compare", *arguments), partial(comparison.compare, *arguments))


@routes.add("POST", on_run_and_combat("/verify"), "Execute the journal again", Access.READER)
async def verify_run(request: ApiRequest) -> Verification:
    journal, holder, encounter = request.journal, request.holder, request.encounter

    async def verify() -> Verification:
        return await verification.verify(journal, holder, request.node.environment.now(), encounter)

    # The sequence is in the key, so that no request shares a verification that began before the last commit.
    head = await journal.store.head(journal.run_id)
    return await _run_long_read(
        request, ("verify", journal, holder, encounter, head and head.sequence), verify
    )


@routes.add(
    "GET",
    on_run_and_combat("/replay"),
    "Export a replay; its options are top-level",
    Access.READER,
    query=SequenceQuery,
    response=Replay,
)
async def export_replay(request: ApiRequest) -> bytes:
    history, sequence = await _open_history(request), request.query(SequenceQuery).sequence

    async def export() -> bytes:
        replay = await exports.export_replay(history, sequence)
        return (await request.node.jobs.run_in_thread(write_replay, replay)).encode()

    return await _run_long_read(request, ("replay", history, sequence), export)


@routes.add(
    "GET",
    on_run_and_combat("/scenario"),
    "Export a sandbox's position as a scenario",
    Access.READER,
    query=ScenarioQuery,
    response=Json,
)
async def export_scenario(request: ApiRequest) -> bytes:
    query = request.query(ScenarioQuery)
    arguments = await _open_history(request), query.sequence, query.scenario_id
    text = await _run_long_read(
        request, ("scenario", *arguments), partial(exports.export_scenario, *arguments)
    )
    return text.encode()


@routes.add("GET", on_run_and_combat("/save"), "Export a save", Access.READER, query=SequenceQuery)
async def export_save(request: ApiRequest) -> Save:
    return await exports.export_save(await _open_history(request), request.query(SequenceQuery).sequence)


async def _open_history(request: ApiRequest) -> VisibleHistory:
    now = request.node.environment.now()
    return await VisibleHistory.open(
        request.journal, request.holder, now, request.encounter, has_key=request.credentials.has_key
    )


async def _read_page(request: ApiRequest, make_item: Callable[[Change, str], object]) -> bytes:
    history, query = await _open_history(request), request.query(PageQuery)

    async def read() -> bytes:
        return encode(await listing.read_page(history, query, make_item))

    return await request.node.jobs.run_shared((make_item, history, query.after, query.limit), read)


async def _run_long_read(request: ApiRequest, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
    """Requests with the same `key` share one result, so the key must hold the holder and every argument."""

    async def work_when_allowed() -> T:
        async with request.node.jobs.long_reads:
            return await work()

    return await request.node.jobs.run_shared(key, work_when_allowed)


def _sequence_in_path(request: ApiRequest) -> int:
    text = request.path_parameter("sequence")
    if not (text.isdecimal() and len(text) < 17):
        raise Refusal("malformed", "a sequence is a whole number")
    return int(text)

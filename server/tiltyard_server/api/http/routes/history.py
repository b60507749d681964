"""The routes that read, fork, export and prove a run's past."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from tiltyard_engine.replays import write_replay
from tiltyard_engine.saves import Save
from tiltyard_protocol.history import (
    CompareRequest,
    Comparison,
    DerivedRun,
    PageQuery,
    Provenance,
    SequenceQuery,
    StoredResolution,
    Verification,
)
from tiltyard_protocol.messages import Snapshot
from tiltyard_protocol.parts import encode
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.request import Exchange
from tiltyard_server.auth.revocation import unrevoked_holder
from tiltyard_server.history import comparison, exports, lineage, listing, verification
from tiltyard_server.history.visible import Past
from tiltyard_server.journal.position import Change
from tiltyard_server.matches import derivation

T = TypeVar("T")


async def history(exchange: Exchange) -> bytes:
    return await _page(exchange, listing.history_item)


async def journal(exchange: Exchange) -> bytes:
    return await _page(exchange, listing.journal_item)


async def timeline(exchange: Exchange) -> bytes:
    return await _page(exchange, listing.timeline_item)


async def state_at(exchange: Exchange) -> Snapshot:
    past = await _past(exchange)
    return (await past.scene(_sequence(exchange))).snapshot(past.holder)


async def resolution(exchange: Exchange) -> StoredResolution:
    past, command_id = await _past(exchange), exchange.request.path_params["commandId"]
    return await listing.resolution(past, command_id, exchange.query(SequenceQuery).sequence)


async def provenance(exchange: Exchange) -> Provenance:
    return await lineage.provenance(await _past(exchange))


async def branch(exchange: Exchange) -> DerivedRun:
    return await derivation.branch(exchange.node, await _past(exchange), _sequence(exchange))


async def compare(exchange: Exchange) -> Comparison:
    node, this, asked = exchange.node, await _past(exchange), await exchange.body(CompareRequest)
    holder = await unrevoked_holder(node.store, node.keys.of(asked.run_id), asked.token)
    other = await Past.open(node, asked.run_id, holder)
    points = this, other, asked.sequence, asked.other_sequence
    return await _long_read(exchange, ("compare", *points), partial(comparison.compare, node, *points))


async def verify(exchange: Exchange) -> Verification:
    asked = exchange.run_id, exchange.holder(), exchange.encounter
    # Nobody joins a proof that began before the last commit.
    head = await exchange.node.store.head(exchange.run_id)
    key = "verify", *asked, head and head.sequence
    return await _long_read(exchange, key, partial(verification.verify, exchange.node, *asked))


async def replay(exchange: Exchange) -> bytes:
    node, past, sequence = exchange.node, await _past(exchange), exchange.query(SequenceQuery).sequence

    async def export() -> bytes:
        exported = await exports.export_replay(node, past, sequence)
        return (await node.library.jobs.in_thread(write_replay, exported)).encode()

    return await _long_read(exchange, ("replay", past, sequence), export)


async def save(exchange: Exchange) -> Save:
    return await exports.export_save(await _past(exchange), exchange.query(SequenceQuery).sequence)


async def import_save(exchange: Exchange) -> DerivedRun:
    document: Any = await exchange.body(object, exchange.node.settings.limits.save_bytes)
    async with exchange.request.app.state.long_reads:
        return await derivation.import_save(exchange.node, document, by_admin=exchange.by_admin)


OF_A_RUN_OR_COMBAT: list[tuple[str, str, Callable[[Exchange], Awaitable[Any]], int]] = [
    ("GET", "history", history, 200),
    ("GET", "journal", journal, 200),
    ("GET", "timeline", timeline, 200),
    ("GET", "timeline/{sequence}/state", state_at, 200),
    ("POST", "timeline/{sequence}/branches", branch, 201),
    ("GET", "resolutions/{commandId:path}", resolution, 200),
    ("GET", "provenance", provenance, 200),
    ("POST", "compare", compare, 200),
    ("POST", "verify", verify, 200),
    ("GET", "replay", replay, 200),
    ("GET", "save", save, 200),
]


async def _past(exchange: Exchange) -> Past:
    return await Past.open(exchange.node, exchange.run_id, exchange.holder(), exchange.encounter)


async def _page(exchange: Exchange, item: Callable[[Change, str], object]) -> bytes:
    past, paging = await _past(exchange), exchange.query(PageQuery)

    async def encoded() -> bytes:
        return encode(await listing.page(past, paging, item))

    return await past.journal.jobs.shared((item, past, paging.after, paging.limit), encoded)


async def _long_read(exchange: Exchange, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
    """`key` must hold all that the answer depends on, and so also who may see it."""

    async def limited() -> T:
        async with exchange.request.app.state.long_reads:
            return await work()

    return await exchange.node.library.jobs.shared(key, limited)


def _sequence(exchange: Exchange) -> int:
    text = exchange.request.path_params["sequence"]
    if not (text.isdecimal() and len(text) < 17):
        raise Refusal("malformed", "a sequence is a whole number")
    return int(text)

"""Listing and deleting runs, and revoking their tokens."""

import asyncio

from tiltyard_content.faults import unknown
from tiltyard_engine.state import OWNER, SPECTATOR
from tiltyard_protocol.bodies import Deleted, Listing, Reissued, Revocation, Runs, RunSummary
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.http.exchange import Exchange
from tiltyard_server.node import Node
from tiltyard_server.runs.hosting import FINISHED


async def list_runs(exchange: Exchange) -> Runs:
    exchange.require_admin()
    listing = exchange.query(Listing)
    ids = await exchange.node.store.runs(listing.after, listing.limit)
    summaries = await asyncio.gather(*(_summary(exchange.node, run_id) for run_id in ids))
    return Runs(list(filter(None, summaries)), ids[-1] if len(ids) == listing.limit else None)


async def delete_run(exchange: Exchange) -> Deleted:
    exchange.require_admin()
    if not await exchange.node.delete(exchange.run_id):
        raise Refusal("not_found", "there is no such run")
    return Deleted(exchange.run_id)


async def revoke(exchange: Exchange) -> Reissued:
    """The answer is a token, so nobody but the admin may revoke one that shows more than their own."""
    sender = None if exchange.by_admin else exchange.holder()
    holder = (await exchange.body(Revocation)).holder or sender
    if not holder:
        raise Refusal("malformed", "with the admin key, name the `holder`")
    if sender == SPECTATOR or not (sender in (None, holder) or (sender, holder) == (OWNER, SPECTATOR)):
        raise Refusal("forbidden", "a seat may revoke its own token, and the owner also the spectators'")
    holders = await exchange.node.actor(exchange.run_id).read(lambda scene: [*scene.entry.hashes, OWNER])
    if holder not in holders:
        raise Refusal("not_found", unknown("holder", holder, holders))
    return Reissued(holder, await exchange.node.actor(exchange.run_id).revoke(holder))


async def _summary(node: Node, run_id: str) -> RunSummary | None:
    if head := await node.store.head(run_id):
        for last in await node.journal(run_id).entries(head.sequence, head.sequence):
            return RunSummary(run_id, head.sequence, last.revision, last.milliseconds, FINISHED in head.notes)
    return None

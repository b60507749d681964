"""Listing and deleting runs, and revoking their tokens."""

import asyncio

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.bodies import DeletedRun, ListQuery, ReissuedToken, Revocation, RunList, RunSummary
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.request import Exchange
from tiltyard_server.auth.revocation import generation_made_by, request_digest
from tiltyard_server.damage import DAMAGED
from tiltyard_server.history.lineage import origin_of
from tiltyard_server.matches.claims import require_unguessable
from tiltyard_server.node import Node
from tiltyard_server.runs.hosted_run import FINISHED


async def list_runs(exchange: Exchange) -> RunList:
    exchange.require_admin()
    listing = exchange.query(ListQuery)
    ids = await exchange.node.store.runs(listing.after, listing.limit)
    summaries = await asyncio.gather(*(_summary(exchange.node, run_id) for run_id in ids))
    return RunList(list(filter(None, summaries)), ids[-1] if len(ids) == listing.limit else None)


async def delete_run(exchange: Exchange) -> DeletedRun:
    exchange.require_admin()
    if not await exchange.node.delete(exchange.run_id):
        raise Refusal("not_found", "there is no such run")
    return DeletedRun(exchange.run_id)


async def revoke(exchange: Exchange) -> ReissuedToken:
    """The answer is a token, so nobody but the admin may revoke one that shows more than their own."""
    sender = None if exchange.by_admin else exchange.holder()
    wanted = await exchange.body(Revocation)
    holder = wanted.holder or sender
    if wanted.request_id is not None:
        require_unguessable("requestId", wanted.request_id)
    node, digest = exchange.node, request_digest(exchange.bearer, wanted.request_id)
    head = await node.store.head(exchange.run_id)
    if head and holder and (generation := generation_made_by(head.notes, holder, digest)):
        return ReissuedToken(holder, node.keys.of(exchange.run_id).token(holder, generation))
    await exchange.refuse_revoked()
    if not holder:
        raise Refusal("malformed", "with the admin key, name the `holder`")
    if sender == SPECTATOR or not (sender in (None, holder) or (sender, holder) == (OWNER, SPECTATOR)):
        raise Refusal("forbidden", "a seat may revoke its own token, and the owner also the spectators'")
    holders = await node.actor(exchange.run_id).read(lambda scene: [*scene.entry.hashes, OWNER])
    if holder not in holders:
        raise Refusal("not_found", describe_unknown("holder", holder, holders))
    return ReissuedToken(holder, await node.actor(exchange.run_id).revoke(holder, digest))


async def _summary(node: Node, run_id: str) -> RunSummary | None:
    head, journal = await node.store.head(run_id), node.journal(run_id)
    if not head:
        return None
    summary = RunSummary(run_id, head.sequence, "", 0, FINISHED in head.notes)
    try:
        for last in await journal.entries(head.sequence, head.sequence):
            summary.revision, summary.updated_at = last.revision, last.milliseconds
            for first in await journal.entries(1, 1) if last.origin == "branch" else ():
                origin = origin_of(first)
                summary.branch_of = origin.run_id if origin else None
            return summary
    except Refusal as refusal:
        if refusal.code != DAMAGED:
            raise
        summary.damaged = True
        return summary
    return None

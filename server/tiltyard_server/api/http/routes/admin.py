"""Listing and deleting runs, and revoking their tokens."""

import asyncio

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.bodies import DeletedRun, ListQuery, ReissuedToken, Revocation, RunList
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import API, RUN, Access, RouteTable
from tiltyard_server.auth.revocation import generation_made_by, request_digest, require_current_generation
from tiltyard_server.history.summary import summarise_run
from tiltyard_server.matches.claims import require_unguessable
from tiltyard_server.refusals import no_such_run
from tiltyard_server.runs.notes import read_notes

routes = RouteTable()


@routes.add("GET", f"{API}/runs", "List the runs", Access.ADMIN, query=ListQuery)
async def list_runs(request: ApiRequest) -> RunList:
    node, query = request.node, request.query(ListQuery)
    ids = await node.store.run_ids(query.after, query.limit)
    summaries = await asyncio.gather(*(summarise_run(node.runs.journal(run_id)) for run_id in ids))
    return RunList(list(filter(None, summaries)), ids[-1] if len(ids) == query.limit else None)


@routes.add("DELETE", RUN, "Delete a run", Access.ADMIN)
async def delete_run(request: ApiRequest) -> DeletedRun:
    if not await request.node.runs.delete(request.run_id):
        raise no_such_run()
    return DeletedRun(request.run_id)


# A retry still carries the token that the first attempt revoked, so that token is accepted here.
@routes.add(
    "POST",
    f"{RUN}/revocations",
    "Replace a token",
    Access.TOKEN_OR_ADMIN,
    body=Revocation,
    accepts_revoked_token=True,
)
async def revoke_token(request: ApiRequest) -> ReissuedToken:
    """The answer is a token, so nobody but the admin may revoke one that shows more than their own."""
    sender = None if request.by_admin else request.holder
    body = await request.body(Revocation)
    holder = body.holder or sender
    if body.request_id is not None:
        require_unguessable("requestId", body.request_id)
    digest = request_digest(request.bearer, body.request_id)
    # One read decides both. Between two, the original request could land, and its repeat be refused.
    with request.journal.refusing_damage():
        if head := await request.node.store.head(request.run_id):
            read_notes(head.notes)
    if head and holder and (generation := generation_made_by(head.notes, holder, digest)):
        return ReissuedToken(holder, request.journal.keys.token(holder, generation))
    if sender:
        require_current_generation(head, request.run_id, *request.read_token())
    if not holder:
        raise Refusal("malformed", "with the admin key, name the `holder`")
    if sender == SPECTATOR or not (sender in (None, holder) or (sender, holder) == (OWNER, SPECTATOR)):
        raise Refusal("forbidden", "a seat may revoke its own token, and the owner also the spectators'")
    holders = await request.actor.read(lambda position: [*position.entry.hashes, OWNER])
    if holder not in holders:
        raise Refusal("not_found", describe_unknown("holder", holder, holders))
    return ReissuedToken(holder, await request.actor.revoke(holder, digest))

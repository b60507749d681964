"""Revoking a token, and giving out a holder's current one."""

from tiltyard_engine import missing_loadouts
from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.bodies import ReissuedToken, Revocation
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.support import TokenRequest
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import RUN, Access, RouteTable
from tiltyard_server.auth.revocation import generation_made_by, request_digest, require_current_generation
from tiltyard_server.cluster.messages import TakeSeat
from tiltyard_server.directory.players import Player
from tiltyard_server.matches.claims import require_unguessable
from tiltyard_server.refusals import no_such_run
from tiltyard_server.runs.notes import read_notes

routes = RouteTable()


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
    await request.require_holder(holder)
    return ReissuedToken(holder, await request.actor.revoke(holder, digest))


@routes.add("POST", f"{RUN}/tokens", "A holder's current token", Access.SUPPORT, body=TokenRequest)
async def read_token(request: ApiRequest) -> ReissuedToken:
    holder = await request.require_holder((await request.body(TokenRequest)).holder)
    if not (notes := await request.node.runs.read_notes(request.run_id)):
        raise no_such_run()
    position = await request.node.runs.load(request.run_id)
    if (seat := position.viewer(holder)) in missing_loadouts(position.state):
        # A seat that nobody has claimed brings the default loadout, or the game would wait for it for ever.
        await request.actor.perform(TakeSeat(seat, Player(loadout={})))
    return ReissuedToken(holder, request.journal.keys.token(holder, notes.generations.get(holder, 0)))

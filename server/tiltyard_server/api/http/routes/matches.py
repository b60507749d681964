"""Creating games, finding them, and filling their seats."""

from starlette.responses import Response

from tiltyard_engine.saves import Save
from tiltyard_protocol.bodies import (
    BotRequest,
    Claim,
    ClaimedSeat,
    CreatedCombat,
    CreatedRun,
    Invitation,
    InviteQuestion,
    ListQuery,
    LobbyPage,
    Match,
    MatchRequest,
    NewCombat,
    NewRun,
    SeatedBot,
    StillWaiting,
)
from tiltyard_protocol.history import DerivedRun
from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.responses import json_response
from tiltyard_server.api.http.routing import API, RUN, Access, RouteTable
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.matches import branches_and_imports

routes = RouteTable()


@routes.add(
    "POST",
    f"{API}/runs",
    "Create a run of a mode",
    Access.OPTIONAL_KEY,
    status=201,
    body=NewRun,
    creates_run=True,
)
async def create_run(request: ApiRequest) -> CreatedRun:
    return await request.node.creator.create_run(await request.body(Json), request.credentials)


@routes.add(
    "POST",
    f"{API}/combats",
    "Create and start one encounter",
    Access.OPTIONAL_KEY,
    status=201,
    body=NewCombat,
    creates_run=True,
)
async def create_combat(request: ApiRequest) -> CreatedCombat:
    return await request.node.creator.create_combat(await request.body(Json), request.credentials)


@routes.add(
    "POST",
    f"{API}/runs/import",
    "Create a run from a save",
    Access.OPTIONAL_KEY,
    status=201,
    body=Save,
    creates_run=True,
)
async def import_save(request: ApiRequest) -> DerivedRun:
    node, limits = request.node, request.node.settings.limits
    document = await request.body(object, limits.save_bytes)
    async with node.jobs.long_reads:
        return await branches_and_imports.import_save(
            node.runs, node.library, limits, document, node.environment.now(), by_admin=request.by_admin
        )


@routes.add("POST", f"{RUN}/invitation", "What an invite is for", Access.ANYONE, body=InviteQuestion)
async def describe_invite(request: ApiRequest) -> Invitation:
    invite = (await request.body(InviteQuestion)).invite
    return await request.node.claims.describe_invite(request.run_id, invite)


@routes.add("POST", f"{RUN}/seats", "Claim a seat", Access.OPTIONAL_KEY, body=Claim)
async def claim_seat(request: ApiRequest) -> ClaimedSeat:
    claim = await request.body(Claim)
    return await request.node.claims.claim_seat(request.run_id, claim, request.credentials)


@routes.add(
    "POST",
    f"{RUN}/bots",
    "Have the server's bot take an invite's seat",
    Access.OPTIONAL_KEY,
    body=BotRequest,
    response=SeatedBot,
    creates_run=True,
)
async def seat_bot(request: ApiRequest) -> SeatedBot | Response:
    """With several workers, the answer may be another's."""
    body = await request.body(BotRequest)
    answer: SeatedBot | Response = await request.http.app.state.seat_bot(request.run_id, body, request.caller)
    return answer


@routes.add("GET", f"{API}/lobby", "The public combats that are not over", Access.ANYONE, query=ListQuery)
async def read_lobby(request: ApiRequest) -> LobbyPage:
    query = request.query(ListQuery)
    page = await request.node.lobby.read_page(query.after, query.limit)
    page.creating_needs_key = bool(request.node.settings.creator_key)
    return page


@routes.add(
    "POST",
    f"{API}/matches",
    "Find opponents",
    Access.OPTIONAL_KEY,
    body=MatchRequest,
    response=Match,
    pending_response=StillWaiting,
    creates_run=True,
)
async def find_match(request: ApiRequest) -> Match | Response:
    match = await request.node.quick_match.find(
        await request.body(MatchRequest), request.credentials, request.until_closed
    )
    return match or json_response(StillWaiting("waiting"), 202)


@routes.add(
    "POST",
    f"{RUN}/rematch",
    "Ask for another game with the same players",
    Access.TOKEN,
    response=Match,
    pending_response=StillWaiting,
)
async def ask_for_rematch(request: ApiRequest) -> Match | Response:
    def require_may_create(info: MatchInfo) -> None:
        """A backend that allows a rematch has agreed to the new run."""
        if info.by_backend:
            request.caller.count_new_run()
        else:
            request.require_may_create_run()

    answer = await request.node.rematches.ask(request.run_id, request.holder, require_may_create)
    if isinstance(answer, Match):
        return answer
    response = json_response(answer, 202)
    response.headers["retry-after"] = "1"
    return response

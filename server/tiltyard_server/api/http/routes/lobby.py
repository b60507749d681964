"""Finding a game: the lobby and quick match."""

from starlette.responses import Response

from tiltyard_protocol.bodies import ListQuery, LobbyPage, MatchRequest, StillWaiting
from tiltyard_server.api.http.request import Exchange, answer
from tiltyard_server.matches import lobby
from tiltyard_server.matches.quick_match import find_match


async def public_combats(exchange: Exchange) -> LobbyPage:
    listing = exchange.query(ListQuery)
    return await lobby.page(exchange.node, listing.after, listing.limit)


async def quick_match(exchange: Exchange) -> Response:
    exchange.admit_creation()
    wanted = await exchange.body(MatchRequest)
    request = exchange.request
    match = await find_match(exchange.node, wanted, request.is_disconnected, request.app.state.stopping)
    return answer(match, 200) if match else answer(StillWaiting("waiting"), 202)

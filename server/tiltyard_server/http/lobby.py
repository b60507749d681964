"""Finding a game: the lobby and quick match."""

from starlette.responses import Response

from tiltyard_protocol.bodies import Listing, Lobby, MatchWanted, Unmatched
from tiltyard_server.http.exchange import Exchange, answer
from tiltyard_server.seating import lobby
from tiltyard_server.seating.matchmaking import find_match


async def public_combats(exchange: Exchange) -> Lobby:
    listing = exchange.query(Listing)
    return await lobby.page(exchange.node, listing.after, listing.limit)


async def quick_match(exchange: Exchange) -> Response:
    exchange.admit_creation()
    wanted = await exchange.body(MatchWanted)
    request = exchange.request
    match = await find_match(exchange.node, wanted, request.is_disconnected, request.app.state.stopping)
    return answer(match, 200) if match else answer(Unmatched("waiting"), 202)

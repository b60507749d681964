"""The ladder's HTTP routes. Players call these, and never see the creator key."""

import asyncio
from dataclasses import dataclass
from html import escape
from typing import TypeVar

import httpx
import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from tiltyard_client import Api, Refusal
from tiltyard_protocol.patch import Json

from .database import QUEUE, Database, NameTaken, Player

ENCOUNTER = "duel-constructed"
MAX_NAME_LENGTH = 32
MAX_BODY_BYTES = 16 * 1024
# The refusals that are about the player's loadout. Any other is the ladder's own fault.
STATUS_BY_PLAYERS_FAULT = {"malformed": 400, "too_large": 413, "illegal": 422}

T = TypeVar("T")


class SignUp(msgspec.Struct, forbid_unknown_fields=True):
    name: str


class QueueRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The player's id and rating are not here, since they come from the secret."""

    loadout: Json | None = None


class Seat(msgspec.Struct, rename="camel"):
    run_id: str
    seat_id: str
    token: str


@dataclass(frozen=True)
class Ladder:
    database: Database
    api: Api

    def app(self) -> Starlette:
        routes = [
            Route("/players", self.sign_up, methods=["POST"]),
            Route("/queue", self.queue, methods=["POST"]),
            Route("/standings", self.standings),
            Route("/", self.standings_page),
        ]
        return Starlette(routes=routes, max_body_size=MAX_BODY_BYTES)

    async def sign_up(self, request: Request) -> Response:
        name = " ".join((await _read_body(request, SignUp)).name.split())
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise HTTPException(400, f"a name has 1 to {MAX_NAME_LENGTH} printable characters")
        try:
            return JSONResponse({"secret": self.database.add_player(name)}, 201)
        except NameTaken:
            raise HTTPException(409, "that name is taken") from None

    async def queue(self, request: Request) -> Response:
        """It waits for an opponent. Closing the request leaves the queue."""
        secret = request.headers.get("authorization", "").removeprefix("Bearer ")
        loadout = (await _read_body(request, QueueRequest)).loadout
        finding = asyncio.create_task(self._find_seat(secret, loadout))
        # After the body, the only message is that the client has gone.
        leaving = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([finding, leaving], return_when=asyncio.FIRST_COMPLETED)
            return JSONResponse(msgspec.to_builtins(finding.result())) if finding.done() else Response()
        except Refusal as refusal:
            raise HTTPException(STATUS_BY_PLAYERS_FAULT.get(refusal.code, 502), refusal.message) from None
        except httpx.HTTPError:
            raise HTTPException(503, "the game server does not answer; try again") from None
        finally:
            finding.cancel()
            leaving.cancel()

    async def standings(self, request: Request) -> Response:
        return JSONResponse(self._standings())

    async def standings_page(self, request: Request) -> Response:
        rows = [("Player", "Rating", "Games", "Wins"), *(row.values() for row in self._standings())]
        table = "".join("<tr>" + "".join(f"<td>{escape(str(cell))}" for cell in row) for row in rows)
        return HTMLResponse(f"<!doctype html><title>Ladder</title><table>{table}</table>")

    def _standings(self) -> list[Json]:
        return [
            {"name": player.name, "rating": round(player.mu), "games": player.games, "wins": player.wins}
            for player in self.database.standings()
        ]

    async def _find_seat(self, secret: str, loadout: Json | None) -> Seat:
        """A player who asks again returns to their live game."""
        while player := self.database.player_with_secret(secret):
            if seat := await self._seat_in_live_game(player) or await self._seat_for_ticket(player, loadout):
                return seat
            self.database.use_up_ticket(player)
        raise HTTPException(401, "send your secret as `Authorization: Bearer SECRET`")

    async def _seat_in_live_game(self, player: Player) -> Seat | None:
        """The server remembers a ticket for only an hour, and a game can last longer."""
        async for run in self.api.all_runs(player_id=player.id, finished=False):
            for seat_id, seat in (run.seats or {}).items():
                # A seat that was matched while its player was away gets its loadout only with the ticket.
                if run.queue == QUEUE and seat.player_id == player.id and seat.loadout is not None:
                    return Seat(run.run_id, seat_id, await self.api.token(run.run_id, seat_id))
        return None

    async def _seat_for_ticket(self, player: Player, loadout: Json | None) -> Seat | None:
        """None if the game of the player's ticket is over, or has been deleted."""
        try:
            match = await self.api.quick_match(
                ENCOUNTER,
                f"{player.id}/{player.ticket}",
                player_id=player.id,
                queue=QUEUE,
                rating=player.mu,
                profile={"name": player.name},
                loadout=loadout,
            )
            is_over = (await self.api.summary(match.run_id)).finished
            return None if is_over else Seat(match.run_id, match.seat_id, match.token)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            # If it is the encounter that is missing, this raises, since no new ticket would help.
            await self.api.request("GET", f"/content/encounters/{ENCOUNTER}")
            return None


async def _read_body(request: Request, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(await request.body() or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, str(error)) from None

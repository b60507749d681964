"""Keeps all the bots of one address on one worker.

A request for a bot is repeated every minute, and reaches any worker. If each seated its own, they would take
the seat from one another, take each other for people, and count an address's bots apart.
"""

from collections.abc import Awaitable, Callable
from zlib import crc32

import httpx
from msgspec import Struct, json
from starlette.responses import Response

from tiltyard_protocol.bodies import BotRequest, SeatedBot
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.responses import json_response
from tiltyard_server.api.http.routing import Access, RouteTable
from tiltyard_server.limits.caller import Caller
from tiltyard_server.node import Node
from tiltyard_server.workers.private_client import private_client

# Long enough for that worker to be restarted.
TIMEOUT_SECONDS = 10

SeatBot = Callable[[str, BotRequest, Caller], Awaitable[SeatedBot]]

# For a worker's private port.
routes = RouteTable()


class Forwarded(Struct):
    run_id: str
    # `Caller.address`.
    address: str


class BotRouter:
    def __init__(
        self, node: Node, callers: Callers, seat_here: SeatBot, urls: tuple[str, ...], own_number: int
    ) -> None:
        self._keys = node.keys
        self._callers = callers
        self._seat_here = seat_here
        self._urls = urls
        self._own_number = own_number
        self._http = private_client(TIMEOUT_SECONDS)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def seat_bot(self, run_id: str, request: BotRequest, caller: Caller) -> SeatedBot | Response:
        """The bots of callers without limits, such as a backend, are spread by their run."""
        number = crc32((caller.address or run_id).encode()) % len(self._urls)
        if number == self._own_number:
            return await self._seat_here(run_id, request, caller)
        try:
            answer = await self._http.post(
                f"{self._urls[number]}/bots",
                params={"run_id": run_id, "address": caller.address},
                content=json.encode(request),
                headers={b"authorization": f"Bearer {self._keys.admin_key}".encode("latin-1")},
            )
        except httpx.HTTPError:
            raise Refusal("unavailable", "the bot did not answer; send the same request again") from None
        response = json_response(answer.content, answer.status_code)
        if retry_after := answer.headers.get("retry-after"):
            response.headers["retry-after"] = retry_after
        return response

    async def seat_forwarded(self, forwarded: Forwarded, request: BotRequest) -> SeatedBot:
        caller = self._callers.for_key(forwarded.address) if forwarded.address else self._callers.exempt
        return await self._seat_here(forwarded.run_id, request, caller)


@routes.add("POST", "/bots", "Seat a bot for another worker", Access.ADMIN, body=BotRequest, query=Forwarded)
async def seat_forwarded_bot(request: ApiRequest) -> SeatedBot:
    router: BotRouter = request.http.app.state.bot_router
    body = await request.body(BotRequest)
    return await router.seat_forwarded(request.query(Forwarded), body)

"""The seats of the server's own bot. It is an ordinary client, so it knows only what its seat does."""

import asyncio
from hashlib import sha256
from typing import NamedTuple

import anyio

from tiltyard_protocol.bodies import BotRequest, Claim
from tiltyard_protocol.in_process import InProcessServer
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.auth.keys import Keys, RunKeys
from tiltyard_server.limits.caller import Caller
from tiltyard_server.matches.claims import Claims
from tiltyard_server.monitoring.logs import log
from tiltyard_server.settings import ServerBot, Settings


def bot_claim_id(keys: RunKeys, seat: str) -> str:
    """Only a server can work it out, so the invite does not open the bot's hand to anyone."""
    return sha256(keys.token(seat).encode()).hexdigest()


class _BotSeat(NamedTuple):
    run_id: str
    caller: Caller
    # Its deadline is when the bot leaves.
    scope: anyio.CancelScope
    task: asyncio.Task[None]


class ServerBots:
    """A bot keeps its seat only while a client goes on asking for it, so an abandoned game costs nothing."""

    def __init__(self, claims: Claims, keys: Keys, settings: Settings) -> None:
        self._claims = claims
        self._keys = keys
        self._settings = settings
        self._bot: ServerBot | None = None
        # By token.
        self._seats: dict[str, _BotSeat] = {}

    async def seat_bot(
        self, run_id: str, request: BotRequest, server: InProcessServer, caller: Caller
    ) -> str:
        """Return the seat's id. It is safe to repeat, also after a restart."""
        keys, settings = self._keys.for_run(run_id), self._settings
        if not settings.server_bot:
            raise Refusal("not_found", "this server has no bot")
        bot = self._bot = self._bot or settings.server_bot(server)
        token = keys.token(seat := keys.read_invite(request.invite))
        claim = Claim(request.invite, bot_claim_id(keys, seat), loadout=request.loadout)
        # The limits are checked before the claim, so that a refusal leaves the invite unused. They are
        # checked again after it, since other requests may have come meanwhile.
        await self._make_room(token, run_id, caller)
        claimed = await self._claims.claim_seat(run_id, claim, Credentials())
        await self._make_room(token, run_id, caller)
        if token not in self._seats:
            caller.bot_seats += 1
            scope = anyio.CancelScope()
            self._seats[token] = _BotSeat(
                run_id, caller, scope, asyncio.create_task(self._play(bot, scope, run_id, token, caller))
            )
        self._seats[token].scope.deadline = anyio.current_time() + settings.bot_stay_seconds
        return claimed.seat_id

    async def close(self) -> None:
        await _leave(list(self._seats.values()))
        if self._bot:
            await self._bot.aclose()

    async def _make_room(self, token: str, run_id: str, caller: Caller) -> None:
        """At a limit, the caller's bots leave the games that its players have left. Else it refuses."""
        while token not in self._seats:
            try:
                self._require_within_limits(caller)
                return
            except Refusal:
                if not (deserted := self._find_deserted_seats(caller, except_run_id=run_id)):
                    raise
            await _leave(deserted)

    def _find_deserted_seats(self, caller: Caller, except_run_id: str) -> list[_BotSeat]:
        """Those of one run: the one that was asked for longest ago."""
        own = [
            seat for seat in self._seats.values() if seat.caller is caller and seat.run_id != except_run_id
        ]
        for oldest in sorted(own, key=lambda seat: seat.scope.deadline):
            if self._bot and self._bot.is_alone(oldest.run_id):
                return [seat for seat in own if seat.run_id == oldest.run_id]
        return []

    def _require_within_limits(self, caller: Caller) -> None:
        if len(self._seats) >= self._settings.limits.bot_seats:
            raise Refusal("busy", "all of this server's bots are playing; try again in a while")
        caller.require_free_bot_seat()

    async def _play(
        self, bot: ServerBot, scope: anyio.CancelScope, run_id: str, token: str, caller: Caller
    ) -> None:
        try:
            with scope:
                await bot.play(run_id, token)
        except Exception as error:
            log.warning("a bot left run %s: %r", run_id, error)
        finally:
            caller.bot_seats -= 1
            del self._seats[token]


async def _leave(seats: list[_BotSeat]) -> None:
    for seat in seats:
        seat.scope.cancel()
    await asyncio.gather(*(seat.task for seat in seats))

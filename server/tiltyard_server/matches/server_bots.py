"""The seats of the server's own bot. It is an ordinary client, so it knows only what its seat does."""

import asyncio
from hashlib import sha256

import anyio

from tiltyard_protocol.bodies import Claim
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.callers import Caller
from tiltyard_server.matches.claims import claim_seat
from tiltyard_server.node import Node
from tiltyard_server.refusals import log
from tiltyard_server.settings import HouseBot


class House:
    """A bot keeps its seat only while somebody goes on asking for it, so an abandoned game costs nothing."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._bot: HouseBot | None = None
        # By token.
        self._stays: dict[str, tuple[anyio.CancelScope, asyncio.Task[None]]] = {}

    async def seat(self, run_id: str, invite: str, own_url: str, caller: Caller) -> str:
        """Return the seat's id. It is safe to repeat, also after a restart."""
        keys, settings = self._node.keys.of(run_id), self._node.settings
        if not settings.house_bot:
            raise Refusal("not_found", "this server has no bot")
        bot = self._bot = self._bot or settings.house_bot(own_url)
        own_token = keys.token(keys.invited(invite))
        # Only a server can name this claim, so the invite does not open the bot's hand to anyone.
        claim = Claim(invite, sha256(own_token.encode()).hexdigest())
        # Before the claim, so that a refusal leaves the invite unused; and after it, since it waits.
        self._require_room(own_token, caller)
        seat = await claim_seat(self._node, run_id, claim)
        self._require_room(seat.token, caller)
        if seat.token not in self._stays:
            caller.bots += 1
            stay = anyio.CancelScope()
            playing = asyncio.create_task(self._play(bot, stay, run_id, seat.token, caller))
            self._stays[seat.token] = stay, playing
        self._stays[seat.token][0].deadline = anyio.current_time() + settings.bot_stay_seconds
        return seat.seat_id

    async def close(self) -> None:
        stays = list(self._stays.values())
        for stay, _ in stays:
            stay.cancel()
        await asyncio.gather(*(task for _, task in stays))
        if self._bot:
            await self._bot.aclose()

    def _require_room(self, token: str, caller: Caller) -> None:
        if token not in self._stays:
            if len(self._stays) >= self._node.settings.limits.bot_seats:
                raise Refusal("busy", "all of this server's bots are playing; try again in a while")
            caller.admit_bot()

    async def _play(
        self, bot: HouseBot, stay: anyio.CancelScope, run_id: str, token: str, caller: Caller
    ) -> None:
        try:
            with stay:
                await bot.play(run_id, token)
        except Exception as error:
            log.warning("a bot left run %s: %r", run_id, error)
        finally:
            caller.bots -= 1
            del self._stays[token]

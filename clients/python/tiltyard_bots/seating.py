"""Playing a seat on a server. Decisions are made off the event loop, so the socket stays alive."""

from math import inf
from random import Random

from anyio import CapacityLimiter, Lock, to_process, to_thread
from msgspec import json

from tiltyard_bots.arenas import rules_of
from tiltyard_bots.naming import find_policy
from tiltyard_bots.policy import Policy
from tiltyard_client import Api, Connection, play
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import Outcome, View


class Stable:
    """Seats any number of bots on one server, and fetches each revision's rules once.

    Each seat has one policy, which decides in a thread and may block for as long as it likes. With
    `workers`, a new policy makes each decision in one of that many processes instead. That suits a bot
    that computes and remembers nothing, as `greedy` and `search`.
    """

    def __init__(self, api: Api, workers: int = 0) -> None:
        self._api = api
        self._in_processes = workers > 0
        self._limiter = CapacityLimiter(workers or inf)
        self._revisions: dict[str, bytes] = {}
        self._fetching = Lock()

    async def play(self, run_id: str, token: str, bot: str, seed: int | str | None = None) -> Json:
        """Play the token's seat to the end of the run. Return its outcome, with `seatId` and `won`."""
        find_policy(bot)
        seeds, policies = Random(seed), dict[str, Policy]()
        async with self._api.connect(run_id, token) as connection:

            async def decide(view: View, actions: list[LegalAction]) -> LegalAction:
                id, seat = connection.revision or "", actions[0]["payload"]["actorId"]
                revision, luck = await self._revision(id), seeds.getrandbits(64)
                if self._in_processes:
                    task = bot, revision, seat, luck, view, actions
                    return await to_process.run_sync(_decide, *task, cancellable=True, limiter=self._limiter)

                def act() -> LegalAction:
                    if id not in policies:
                        policies[id] = find_policy(bot)(rules_of(revision), seat, luck)
                    return policies[id].act(view, actions)

                return await to_thread.run_sync(act, abandon_on_cancel=True, limiter=self._limiter)

            return _result(connection, await play(connection, decide))

    async def _revision(self, id: str) -> bytes:
        async with self._fetching:
            if id not in self._revisions:
                self._revisions[id] = json.encode(await self._api.request("GET", f"/content/revisions/{id}"))
        return self._revisions[id]


def _decide(
    bot: str, revision: bytes, seat: str, seed: int, view: View, actions: list[LegalAction]
) -> LegalAction:
    return find_policy(bot)(rules_of(revision), seat, seed).act(view, actions)


def _result(connection: Connection, outcome: Outcome) -> Json:
    actor = connection.view["entities"].get(connection.seat_id or "")
    return outcome | {
        "seatId": connection.seat_id,
        "won": actor is not None and actor["sideId"] in outcome["winners"],
    }

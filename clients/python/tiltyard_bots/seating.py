"""Plays seats on a server. Bots decide outside the event loop, so a slow one does not block the socket."""

from math import inf
from random import Random

from anyio import CapacityLimiter, Lock, to_process, to_thread
from msgspec import json

from tiltyard_bots.loading import compile_revision
from tiltyard_bots.policy import Policy
from tiltyard_bots.registry import find_policy
from tiltyard_client import Api, Connection, play
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import Outcome, View


class SeatResult(Outcome):
    seatId: str | None
    won: bool


class Stable:
    """Seats any number of bots on one server, and fetches each revision's rules once.

    Each seat has one policy, which decides in a thread and may block for as long as it likes. With
    `workers`, a new policy makes each decision in one of that many processes instead. That suits a bot
    that needs much CPU time and keeps no state, such as `greedy` or `search`.
    """

    def __init__(self, api: Api, workers: int = 0) -> None:
        self._api = api
        self._in_processes = workers > 0
        self._limiter = CapacityLimiter(workers or inf)
        self._revisions: dict[str, bytes] = {}
        self._fetch_lock = Lock()

    async def play(self, run_id: str, token: str, bot: str, seed: int | str | None = None) -> SeatResult:
        """Play the token's seat to the end of the run."""
        find_policy(bot)
        seeds, policies = Random(seed), dict[str, Policy]()
        async with self._api.connect(run_id, token) as connection:

            async def decide(view: View, actions: list[LegalAction]) -> LegalAction:
                revision_id, seat = connection.revision or "", connection.seat_id or ""
                revision, policy_seed = await self._fetch_revision(revision_id), seeds.getrandbits(64)
                if self._in_processes:
                    arguments = bot, revision, seat, policy_seed, view, actions
                    return await to_process.run_sync(
                        _decide_in_worker, *arguments, cancellable=True, limiter=self._limiter
                    )

                def act() -> LegalAction:
                    if revision_id not in policies:
                        policies[revision_id] = find_policy(bot)(
                            compile_revision(revision), seat, policy_seed
                        )
                    return policies[revision_id].act(view, actions)

                return await to_thread.run_sync(act, abandon_on_cancel=True, limiter=self._limiter)

            return _seat_result(connection, await play(connection, decide))

    async def _fetch_revision(self, revision_id: str) -> bytes:
        async with self._fetch_lock:
            if revision_id not in self._revisions:
                self._revisions[revision_id] = json.encode(
                    await self._api.request("GET", f"/content/revisions/{revision_id}")
                )
        return self._revisions[revision_id]


def _decide_in_worker(
    bot: str, revision: bytes, seat: str, seed: int, view: View, actions: list[LegalAction]
) -> LegalAction:
    return find_policy(bot)(compile_revision(revision), seat, seed).act(view, actions)


def _seat_result(connection: Connection, outcome: Outcome) -> SeatResult:
    actor = connection.view["entities"].get(connection.seat_id or "")
    has_won = actor is not None and actor["sideId"] in outcome["winners"]
    return {**outcome, "seatId": connection.seat_id, "won": has_won}

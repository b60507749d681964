"""A server's HTTP routes: the players' here, and the backend's in the base class."""

import asyncio
import uuid
from typing import Any, TypedDict, Unpack, cast

import msgspec
from msgspec import convert

from tiltyard_client.backend import BackendRoutes
from tiltyard_client.connection import Connection
from tiltyard_client.retrying import MAX_RETRY_DELAY, is_transient
from tiltyard_client.transport import path_segment, run_path, with_query
from tiltyard_protocol.bodies import (
    Claim,
    ClaimedSeat,
    CreatedCombat,
    CreatedRun,
    LoadoutCheck,
    LoadoutVerdict,
    LobbyPage,
    Match,
    MatchRequest,
    NewCombat,
    NewGame,
    NewRun,
    PublicCombat,
    SeatRequest,
)
from tiltyard_protocol.history import DerivedRun
from tiltyard_protocol.messages import Snapshot
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.responses import NumbersAtSequence

REMATCH_POLL_SECONDS = 1


class PlayerFields(TypedDict, total=False):
    player_id: str | None
    profile: Json | None
    loadout: Json | None


class GameFields(PlayerFields, total=False):
    seat: str | None
    seed: str | None
    seats: dict[str, SeatRequest] | None
    metadata: Any
    request_id: str | None
    join_seconds: float | None
    absence_seconds: float | None
    abandon_seconds: float | None
    allow_rematch: bool | None


class MatchFields(PlayerFields, total=False):
    queue: str | None
    rating: float | None
    allow_rematch: bool | None


class Api(BackendRoutes):
    """Use it with `async with`. A method raises `Refusal` when the server refuses."""

    async def create_run(
        self, mode_id: str, *, options: dict[str, str] | None = None, **fields: Unpack[GameFields]
    ) -> CreatedRun:
        body = NewRun(mode_id, options=options or {}, **fields)
        return convert(await self._create("/runs", body), CreatedRun)

    async def create_combat(
        self,
        encounter_id: str,
        *,
        options: dict[str, str] | None = None,
        public: bool = False,
        **fields: Unpack[GameFields],
    ) -> CreatedCombat:
        body = NewCombat(encounter_id, public, options=options or {}, **fields)
        return convert(await self._create("/combats", body), CreatedCombat)

    async def lobby(self) -> list[PublicCombat]:
        """The newest public combats."""
        return convert(await self.request("GET", "/lobby"), LobbyPage).combats

    async def quick_match(
        self, encounter_id: str, claim_id: str | None = None, **fields: Unpack[MatchFields]
    ) -> Match:
        """Wait until the encounter's seats are full, however long that takes. Cancel it to leave."""
        body = MatchRequest(encounter_id, claim_id or str(uuid.uuid4()), **fields)
        return await self._wait_for_seat("/matches", body)

    async def rematch(self, run_id: str, token: str) -> Match:
        """Ask for a rematch, and wait until every seat has. A seat that cancels the wait has still asked."""
        path = f"{run_path(run_id)}/rematch"
        return await self._wait_for_seat(path, token=token, pause=REMATCH_POLL_SECONDS)

    async def claim(
        self, run_id: str, invite: str, claim_id: str | None = None, **player: Unpack[PlayerFields]
    ) -> ClaimedSeat:
        """An invite works again only with the same `claim_id`."""
        claim = Claim(invite, claim_id or str(uuid.uuid4()), **player)
        return convert(await self._repeat("POST", f"{run_path(run_id)}/seats", claim), ClaimedSeat)

    async def check_loadout(
        self, mode_id: str, loadout: Json, options: dict[str, str] | None = None
    ) -> LoadoutVerdict:
        body = LoadoutCheck(mode_id, loadout, options or {})
        return convert(await self.request("POST", "/content/loadouts/check", body), LoadoutVerdict)

    def connect(self, run_id: str, token: str, *, details: bool = False, numbers: bool = False) -> Connection:
        return Connection(
            self.url, run_id, token, details=details, numbers=numbers, in_process=self._in_process
        )

    async def definitions(self, kind: str, revision: str | None = None) -> list[Json]:
        """Those of one kind, such as "cards". With no `revision`, they are those of every current pack."""
        path = with_query(f"/content/{path_segment(kind)}", {"revision": revision})
        return convert((await self.request("GET", path))["items"], list[Json])

    async def read_numbers(self, run_id: str, token: str) -> NumbersAtSequence:
        """The live numbers now."""
        return cast(NumbersAtSequence, await self.request("GET", f"{run_path(run_id)}/numbers", token=token))

    async def read_state(self, run_id: str, token: str, sequence: int, *, numbers: bool = False) -> Snapshot:
        """What the token's holder saw at a sequence."""
        path = with_query(f"{run_path(run_id)}/timeline/{sequence}/state", {"numbers": numbers})
        return convert(await self.request("GET", path, token=token), Snapshot)

    async def export_save(self, run_id: str, token: str, sequence: int | None = None) -> str:
        """The run's whole state as text, now or at an earlier sequence. Any client can import it."""
        path = with_query(f"{run_path(run_id)}/save", {"sequence": sequence})
        return msgspec.json.encode(await self.request("GET", path, token=token)).decode()

    async def import_save(self, save: str) -> DerivedRun:
        """Start a new run from a save's text."""
        return convert(await self.request("POST", "/runs/import", msgspec.Raw(save)), DerivedRun)

    async def _create(self, path: str, body: NewGame) -> Any:
        """Only a `request_id` makes a repeat safe, and that needs a key."""
        if not self._key:
            return await self.request("POST", path, body)
        if body.request_id is None:
            body.request_id = str(uuid.uuid4())
        return await self._repeat("POST", path, body)

    async def _wait_for_seat(
        self, path: str, body: Any = None, token: str | None = None, pause: float = 0
    ) -> Match:
        while True:
            try:
                if "token" in (answer := await self._repeat("POST", path, body, token)):
                    return convert(answer, Match)
            except Refusal as refusal:
                if not is_transient(refusal):
                    raise
                await asyncio.sleep(MAX_RETRY_DELAY)
            await asyncio.sleep(pause)

"""A server's HTTP routes."""

import asyncio
import uuid
from typing import Any, Self

import httpx
import msgspec

from tiltyard_client.connection import Connection
from tiltyard_protocol.bodies import (
    Claim,
    ClaimedSeat,
    CreatedCombat,
    CreatedRun,
    Error,
    LobbyPage,
    Match,
    MatchRequest,
    NewCombat,
    NewRun,
    PublicCombat,
)
from tiltyard_protocol.history import DerivedRun
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal


class Api:
    """Use it with `async with`. A method raises `Refusal` when the server refuses."""

    def __init__(self, url: str = "http://127.0.0.1:8000", admin_key: str | None = None) -> None:
        self.url = url.rstrip("/")
        self._admin_key = admin_key
        self._http = httpx.AsyncClient(
            base_url=f"{self.url}/api/v1",
            timeout=30,
            trust_env=False,
            limits=httpx.Limits(max_connections=None),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def create_run(
        self, mode_id: str, *, seed: str | None = None, options: dict[str, str] | None = None
    ) -> CreatedRun:
        created = await self.request("POST", "/runs", NewRun(mode_id, seed=seed, options=options or {}))
        return msgspec.convert(created, CreatedRun)

    async def create_combat(
        self,
        encounter_id: str,
        *,
        seat: str | None = None,
        seed: str | None = None,
        options: dict[str, str] | None = None,
        public: bool = False,
    ) -> CreatedCombat:
        body = NewCombat(encounter_id, public, seat=seat, seed=seed, options=options or {})
        return msgspec.convert(await self.request("POST", "/combats", body), CreatedCombat)

    async def lobby(self) -> list[PublicCombat]:
        """The newest public combats."""
        return msgspec.convert(await self.request("GET", "/lobby"), LobbyPage).combats

    async def quick_match(self, encounter_id: str, claim_id: str | None = None) -> Match:
        """Wait until the encounter's seats are full, however long that takes."""
        body = MatchRequest(encounter_id, claim_id or str(uuid.uuid4()))
        while True:
            try:
                if "token" in (answer := await self.request("POST", "/matches", body)):
                    return msgspec.convert(answer, Match)
            except Refusal as refusal:
                if refusal.code not in RETRYABLE_CODES:
                    raise
                await asyncio.sleep(1)

    async def claim(self, run_id: str, invite: str, claim_id: str | None = None) -> ClaimedSeat:
        """An invite works again only with the same `claim_id`."""
        claim = Claim(invite, claim_id or str(uuid.uuid4()))
        return msgspec.convert(await self.request("POST", f"/runs/{run_id}/seats", claim), ClaimedSeat)

    def connect(self, run_id: str, token: str, *, details: bool = False) -> Connection:
        return Connection(self.url, run_id, token, details=details)

    async def export_save(self, run_id: str, token: str, sequence: int | None = None) -> str:
        """The run's whole state as text, now or at an earlier sequence. Any client can import it."""
        query = "" if sequence is None else f"?sequence={sequence}"
        save = await self.request("GET", f"/runs/{run_id}/save{query}", token=token)
        return msgspec.json.encode(save).decode()

    async def import_save(self, save: str) -> DerivedRun:
        """Start a new run from a save's text."""
        return msgspec.convert(await self.request("POST", "/runs/import", msgspec.Raw(save)), DerivedRun)

    async def request(self, method: str, path: str, body: Any = None, token: str | None = None) -> Any:
        """Call any route below /api/v1, with `token` or else the admin key, and return its JSON."""
        bearer = token or self._admin_key
        headers = {"content-type": "application/json"} | (
            {"authorization": f"Bearer {bearer}"} if bearer else {}
        )
        content = None if body is None else msgspec.json.encode(body)
        response = await self._http.request(method, path, content=content, headers=headers)
        if response.is_error and response.headers.get("content-type") == "application/json":
            error = msgspec.json.decode(response.content, type=Error)
            raise Refusal(error.code, error.message)
        return response.raise_for_status().json()

"""Sends requests to a server's HTTP API."""

import json
import logging
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Any, Self
from urllib.parse import quote

import httpx
import msgspec

from tiltyard_client.retrying import MIN_RETRY_DELAY, back_off, is_transient
from tiltyard_protocol.bodies import Error
from tiltyard_protocol.in_process import InProcessServer
from tiltyard_protocol.refusal import Refusal

log = logging.getLogger("tiltyard.client")

# The server holds a request for 40 s at most. One that takes longer than this counts as lost.
REQUEST_TIMEOUT_SECONDS = 60


class Transport:
    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        admin_key: str | None = None,
        *,
        creator_key: str | None = None,
        patience: float = 60,
        in_process: InProcessServer | None = None,
    ) -> None:
        """A request that gives a seat is repeated for `patience` seconds."""
        self.url = url.rstrip("/")
        self._key = _read_key(admin_key or creator_key or "")
        self._patience = patience
        self._in_process = in_process
        self._http = httpx.AsyncClient(
            base_url=f"{self.url}/api/v1",
            timeout=REQUEST_TIMEOUT_SECONDS,
            trust_env=False,
            limits=httpx.Limits(max_connections=None),
            transport=httpx.ASGITransport(in_process.app) if in_process else None,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def request(self, method: str, path: str, body: Any = None, token: str | None = None) -> Any:
        """Call any route below /api/v1 once, with `token` or else the key, and return its JSON."""
        headers = {"content-type": "application/json"}
        if bearer := token or self._key:
            headers["authorization"] = f"Bearer {bearer}"
        if token and self._key:
            headers["tiltyard-key"] = self._key
        content = None if body is None else encode_json(body)
        response = await self._http.request(method, path, content=content, headers=headers)
        if response.is_error and (refusal := _read_refusal(response)):
            raise refusal
        return response.raise_for_status().json()

    async def _repeat(
        self,
        method: str,
        path: str,
        body: Any = None,
        token: str | None = None,
        patience: float | None = None,
    ) -> Any:
        """Send an idempotent request until it is answered, or `patience` is spent."""
        delay, deadline = MIN_RETRY_DELAY, None
        while True:
            try:
                return await self.request(method, path, body, token)
            except (Refusal, httpx.HTTPError) as error:
                if not is_transient(error):
                    raise
                if deadline is None:
                    deadline = monotonic() + (self._patience if patience is None else patience)
                    if deadline == inf:
                        # Nothing will be raised, so a wrong address would otherwise go unnoticed.
                        log.warning("The server does not answer (%r); trying until it does", error)
                if monotonic() >= deadline:
                    raise
            delay = await back_off(delay)


def _read_key(key: str) -> str:
    """A key from a file ends with a line break. httpx would refuse that with an error that quotes the key."""
    if not (key := key.strip()).isprintable():
        raise ValueError("a key cannot hold a line break or another control character")
    return key


def encode_json(body: Any) -> bytes:
    """msgspec would write NaN and infinity as null, which the server reads as a field that was not given."""
    if isinstance(body, msgspec.Raw):
        return bytes(body)
    text = json.dumps(msgspec.to_builtins(body), allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    return text.encode()


def _read_refusal(response: httpx.Response) -> Refusal | None:
    """None for a proxy's own error, which may be JSON too."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        error = msgspec.json.decode(response.content, type=Error)
        return Refusal(error.code, error.message)
    return None


def path_segment(text: str) -> str:
    """Dots are escaped too, or the id ".." would mean the parent path."""
    return quote(text, safe="").replace(".", "%2E")


def run_path(run_id: str) -> str:
    return f"/runs/{path_segment(run_id)}"


def with_query(path: str, fields: dict[str, Any]) -> str:
    """`path` may have a query already. Fields that are None are left out."""
    return str(httpx.URL(path).copy_merge_params({k: v for k, v in fields.items() if v is not None}))

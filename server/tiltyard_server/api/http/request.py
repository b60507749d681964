"""One HTTP request as the routes see it, and how answers and errors go back."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from anyio import to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, compile_path

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.parts import encode
from tiltyard_protocol.reading import parse, read_as
from tiltyard_protocol.refusal import ErrorCode, Refusal
from tiltyard_server.api.addresses import Headers
from tiltyard_server.api.callers import Caller
from tiltyard_server.api.http.descriptions import DESCRIPTIONS, description_key
from tiltyard_server.auth.revocation import require_unrevoked
from tiltyard_server.delivery.delay import delay_for, last_by
from tiltyard_server.fields import field_names, require_known_fields
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.position import Scene, parse_combat_id
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.node import Node
from tiltyard_server.refusals import as_refusal, note_refusal
from tiltyard_server.runs.actor import Actor

T = TypeVar("T")

# For the creator key, on a route whose bearer is a token.
KEY_HEADER = "tiltyard-key"
PARSING_SECONDS_A_BYTE = 2e-7
STATUSES = {
    "malformed": 400,
    "ambiguous": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "stale": 409,
    "conflict": 409,
    "too_large": 413,
    "illegal": 422,
    "content_fault": 422,
    "invalid_content": 422,
    "busy": 429,
    "internal": 500,
    "damaged": 500,
    "unavailable": 503,
}


@dataclass
class Exchange:
    node: Node
    request: Request
    # For the log.
    command_id: str | None = None

    @cached_property
    def _place(self) -> tuple[str, int | None]:
        path = self.request.path_params
        return parse_combat_id(path["combatId"]) if "combatId" in path else (path["runId"], None)

    @property
    def run_id(self) -> str:
        return self._place[0]

    @property
    def encounter(self) -> int | None:
        """Its number in the run, on the route of a combat."""
        return self._place[1]

    @property
    def bearer(self) -> str:
        return _bearer(self.request.headers)

    @property
    def caller(self) -> Caller:
        caller: Caller = self.request.scope["caller"]
        return caller

    def admit_creation(self) -> None:
        if self.node.settings.creator_key and not has_key(self.node, self.request.headers):
            code: ErrorCode = (
                "forbidden" if self.bearer or KEY_HEADER in self.request.headers else "unauthorized"
            )
            raise Refusal(code, "on this server, creating a run needs the creator key")
        self.caller.admit_creation()

    @property
    def by_admin(self) -> bool:
        return self.node.keys.is_admin(self.bearer)

    def require_admin(self) -> None:
        if not self.by_admin:
            code: ErrorCode = "forbidden" if self.bearer else "unauthorized"
            raise Refusal(code, "this needs the admin key, which `tiltyard admin-key` prints")

    def holder(self) -> str:
        """Whose token of the run came with the request. Refuses a request without one."""
        if not self.bearer:
            raise Refusal("unauthorized", "send a token of this run as `Authorization: Bearer TOKEN`")
        return self.node.keys.of(self.run_id).holder(self.bearer)

    async def refuse_revoked(self) -> None:
        if self.bearer and self.request.path_params.keys() & {"runId", "combatId"}:
            try:
                bearer = self.node.keys.of(self.run_id).bearer(self.bearer)
            except Refusal:
                # Whether the route needs a token is for the route to say.
                return
            await require_unrevoked(self.node.store, self.run_id, *bearer)

    def actor(self) -> Actor:
        self.holder()
        return self.node.actor(self.run_id)

    def query(self, shape: type[T]) -> T:
        try:
            return msgspec.convert(dict(self.request.query_params), shape, strict=False)
        except msgspec.ValidationError as error:
            raise Refusal("malformed", str(error)) from None

    async def body(self, shape: type[T], limit: int | None = None) -> T:
        """If `shape` is a struct, a field that it lacks is refused."""
        value = await self._json(limit)
        if isinstance(shape, msgspec.StructMeta):
            require_known_fields(value, field_names(shape))
        return read_as(value, shape)

    async def _json(self, limit: int | None) -> Any:
        limits = self.node.settings.limits
        limit, data = limit or limits.message_bytes, bytearray()
        too_large = Refusal("too_large", f"this body may have at most {limit} bytes")
        if int(self.request.headers.get("content-length", 0)) > limit:
            raise too_large
        try:
            async for chunk in self.request.stream():
                data += chunk
                if len(data) > limit:
                    raise too_large
        except ClientDisconnect:
            raise Refusal("malformed", "the body was cut short") from None
        if len(data) <= limits.message_bytes:
            return parse(data or b"{}", limits.nesting)
        # Reading this much would hold up the games, and a thread's time is not metered.
        self.caller.requests.charge(len(data) * PARSING_SECONDS_A_BYTE)
        return await to_thread.run_sync(parse, data, limits.nesting)

    async def look(self, see: Callable[[Scene, str], Any]) -> bytes:
        return await self.find(lambda scene, holder: encode(see(scene, holder)))

    async def find(self, see: Callable[[Scene, str], T]) -> T:
        """What `see` finds for the holder: in the run now, or at the end of an earlier combat.

        It must not return part of the scene's views, which the next commit changes.
        """
        holder, encounter = self.holder(), self.encounter

        def look(scene: Scene) -> tuple[T] | tuple[Entry, float]:
            delay = delay_for(scene.mode, scene.entry, holder)
            if not delay and encounter in (None, scene.entry.encounter):
                return (self.caller.requests.call(see, scene, holder),)
            return scene.entry, delay

        found = await self.actor().read(look)
        if len(found) == 1:
            return found[0]
        (head, delay), journal = found, self.node.journal(self.run_id)
        last = await last_by(journal, head, self.node.ambient.now() - delay) if delay else head.sequence
        scene = await journal.scene(await journal.last_of(encounter, last) if encounter else last)
        if encounter not in (None, scene.entry.encounter):
            raise Refusal("not_found", "there is no such combat")
        return see(scene, holder)


def route(
    method: str,
    path: str,
    handle: Callable[[Exchange], Awaitable[Any]],
    status: int = 200,
    *,
    checks_revocation: bool = True,
) -> Route:
    """`handle` returns a value to encode, JSON's bytes, or a whole response. A 201 creates a run."""
    description = DESCRIPTIONS.get(description_key(method, compile_path(path)[1]))
    takes_body = bool(description and description.body)

    async def endpoint(request: Request) -> Response:
        exchange = Exchange(request.app.state.node, request)
        try:
            if status == 201:
                exchange.admit_creation()
            if checks_revocation:
                await exchange.refuse_revoked()
            if not takes_body:
                require_known_fields(await exchange.body(object), ())
            body = await handle(exchange)
            return body if isinstance(body, Response) else answer(body, status)
        except Exception as error:
            path = request.path_params
            run_id = (path.get("runId") or path.get("combatId", "")).partition(".")[0][:64] or None
            return refusing(as_refusal(error, run_id), run_id, exchange.command_id)

    return Route(path, endpoint, methods=[method], name=handle.__name__)


def refusing(refusal: Refusal, run_id: str | None = None, command_id: str | None = None) -> Response:
    note_refusal(refusal.code, run_id, command_id)
    response = answer(Error(refusal.code, refusal.message), STATUSES.get(refusal.code, 500))
    if isinstance(refusal, OverLimit):
        response.headers["retry-after"] = str(refusal.seconds)
    return response


def has_key(node: Node, headers: Headers) -> bool:
    """Whether the creator key or the admin key came with the request."""
    shown = [key.encode() for key in (_bearer(headers), headers.get(KEY_HEADER)) if key]
    kept = [key.encode() for key in (node.settings.creator_key, node.keys.admin_key) if key]
    return any(hmac.compare_digest(one, other) for one in shown for other in kept)


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def answer(body: Any, status: int) -> Response:
    headers = {"cache-control": "no-store"} | ({"www-authenticate": "Bearer"} if status == 401 else {})
    return Response(body if isinstance(body, bytes) else encode(body), status, headers, "application/json")

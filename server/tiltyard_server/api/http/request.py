"""One HTTP request as a route's handler sees it."""

import hmac
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from anyio import to_thread
from starlette.requests import ClientDisconnect, Request

from tiltyard_protocol.reading import parse, read_as
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import Headers
from tiltyard_server.auth.revocation import require_unrevoked
from tiltyard_server.fields import field_names, require_known_fields
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import parse_combat_id
from tiltyard_server.limits.caller import Caller
from tiltyard_server.node import Node
from tiltyard_server.runs.actor import RunActor

T = TypeVar("T")

# Carries the creator key on a route whose bearer is a run's token.
KEY_HEADER = "tiltyard-key"
# The CPU time that is charged for a large body. It is parsed in a thread, whose time is not measured.
PARSING_SECONDS_PER_BYTE = 2e-7


@dataclass
class ApiRequest:
    node: Node
    http: Request
    # A handler sets it so that a refusal's line in the log names the command.
    command_id: str | None = None

    @cached_property
    def _run_and_encounter(self) -> tuple[str, int | None]:
        path = self.http.path_params
        return parse_combat_id(path["combatId"]) if "combatId" in path else (path["runId"], None)

    @property
    def run_id(self) -> str:
        return self._run_and_encounter[0]

    @property
    def encounter(self) -> int | None:
        """The combat's number in its run, on the route of a combat."""
        return self._run_and_encounter[1]

    @property
    def journal(self) -> Journal:
        return self.node.runs.journal(self.run_id)

    @property
    def actor(self) -> RunActor:
        """The run's actor. Give it work before the next `await`, or it may be released as idle."""
        return self.node.runs.actor(self.run_id)

    @property
    def caller(self) -> Caller:
        caller: Caller = self.http.scope["caller"]
        return caller

    @property
    def bearer(self) -> str:
        """The token or key in the `Authorization` header, or an empty text."""
        return _bearer(self.http.headers)

    @property
    def by_admin(self) -> bool:
        return self.node.keys.is_admin(self.bearer)

    @property
    def holder(self) -> str:
        """Whose token of the run came with the request."""
        return self.read_token()[0]

    def read_token(self) -> tuple[str, int]:
        """Return the holder and the generation. It refuses a request that has no token of the run."""
        if not self.bearer:
            raise Refusal("unauthorized", "send a token of this run as `Authorization: Bearer TOKEN`")
        return self.node.keys.for_run(self.run_id).read_token(self.bearer)

    def require_admin(self) -> None:
        if not self.by_admin:
            message = "this needs the admin key, which `tiltyard admin-key` prints"
            raise Refusal("forbidden" if self.bearer else "unauthorized", message)

    def require_may_create_run(self) -> None:
        """It also counts against the caller's limit on new runs."""
        if self.node.settings.creator_key and not has_creator_or_admin_key(self.node, self.http.headers):
            has_credentials = self.bearer or KEY_HEADER in self.http.headers
            message = "on this server, creating a run needs the creator key"
            raise Refusal("forbidden" if has_credentials else "unauthorized", message)
        self.caller.count_new_run()

    async def refuse_revoked_token(self) -> None:
        if self.bearer and self.http.path_params.keys() & {"runId", "combatId"}:
            try:
                holder, generation = self.read_token()
            except Refusal:
                # The bearer may be a key. Whether the route needs a token is checked apart.
                return
            await require_unrevoked(self.node.store, self.run_id, holder, generation)

    def path_parameter(self, name: str) -> str:
        value: str = self.http.path_params[name]
        return value

    def query(self, shape: type[T]) -> T:
        try:
            return msgspec.convert(dict(self.http.query_params), shape, strict=False)
        except msgspec.ValidationError as error:
            raise Refusal("malformed", str(error)) from None

    async def body(self, shape: type[T], max_bytes: int | None = None) -> T:
        """If `shape` is a struct, a field that it lacks is refused."""
        value = await self._read_json(max_bytes or self.node.settings.limits.message_bytes)
        if isinstance(shape, msgspec.StructMeta):
            require_known_fields(value, field_names(shape))
        return read_as(value, shape)

    async def _read_json(self, max_bytes: int) -> Any:
        limits, data = self.node.settings.limits, bytearray()
        too_large = Refusal("too_large", f"this body may have at most {max_bytes} bytes")
        if int(self.http.headers.get("content-length", 0)) > max_bytes:
            raise too_large
        try:
            async for chunk in self.http.stream():
                data += chunk
                if len(data) > max_bytes:
                    raise too_large
        except ClientDisconnect:
            raise Refusal("malformed", "the body was cut short") from None
        if len(data) <= limits.message_bytes:
            return parse(data or b"{}", limits.nesting)
        # Parsing this much on the event loop would hold up the games.
        self.caller.request_budget.charge(len(data) * PARSING_SECONDS_PER_BYTE)
        return await to_thread.run_sync(parse, data, limits.nesting)


def has_creator_or_admin_key(node: Node, headers: Headers) -> bool:
    sent = [key.encode() for key in (_bearer(headers), headers.get(KEY_HEADER)) if key]
    valid = [key.encode() for key in (node.settings.creator_key, node.keys.admin_key) if key]
    return any(hmac.compare_digest(sent_key, valid_key) for sent_key in sent for valid_key in valid)


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""

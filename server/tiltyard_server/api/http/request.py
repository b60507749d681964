"""One HTTP request as a route's handler sees it."""

import hmac
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from anyio import to_thread
from starlette.requests import ClientDisconnect, Request

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.reading import parse, read_as
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import Headers
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.directory.players import has_player_id
from tiltyard_server.fields import MAX_QUOTED_CHARACTERS, field_names, require_known_fields
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import parse_combat_id
from tiltyard_server.limits.caller import Caller
from tiltyard_server.node import Node
from tiltyard_server.refusals import no_such_run
from tiltyard_server.runs.actor import RunActor
from tiltyard_server.stores.base import Head

T = TypeVar("T")
StructT = TypeVar("StructT", bound=msgspec.Struct)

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
    # Whose view a request gets that has a key in place of a token.
    _reading_as: str | None = None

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

    @cached_property
    def credentials(self) -> Credentials:
        headers = self.http.headers
        has_key = has_creator_or_admin_key(self.node, headers)
        return Credentials(
            has_key, self.node.keys.is_admin(self.bearer), bool(self.bearer) or KEY_HEADER in headers
        )

    @property
    def by_admin(self) -> bool:
        return self.credentials.is_admin

    @property
    def holder(self) -> str:
        """Whose token of the run came with the request, or as whom its key reads."""
        return self._reading_as or self.read_token()[0]

    def read_token(self) -> tuple[str, int]:
        """Return the holder and the generation. It refuses a request that has no token of the run."""
        if not self.bearer:
            raise Refusal("unauthorized", "send a token of this run as `Authorization: Bearer TOKEN`")
        return self.node.keys.for_run(self.run_id).read_token(self.bearer)

    def require_may_create_run(self) -> None:
        """It also counts against the caller's limit on new runs."""
        if self.node.settings.creator_key and not self.credentials.has_key:
            message = "on this server, creating a run needs the creator key"
            raise Refusal("forbidden" if self.credentials.is_sent else "unauthorized", message)
        self.caller.count_new_run()

    async def require_support_key(self) -> None:
        """The admin key, or the creator key for a run that has a `playerId`."""
        self.credentials.require_key("this")
        if not self.by_admin and not has_player_id((await self.read_head()).notes):
            raise Refusal("forbidden", "this run has no playerId, so this needs the admin key")

    async def require_reader(self) -> None:
        """A token reads as its holder. A key reads as a spectator, or with `?as=` as any holder."""
        if (holder := self.http.query_params.get("as")) is not None:
            self.credentials.require_admin("`as`")
            self._reading_as = await self.require_holder(holder)
        elif has_creator_or_admin_key(
            self.node, {"authorization": self.http.headers.get("authorization", "")}
        ):
            await self.require_support_key()
            self._reading_as = SPECTATOR
        else:
            self.read_token()

    async def require_holder(self, holder: str) -> str:
        holders = [*(await self.journal.entry((await self.read_head()).sequence)).hashes, OWNER]
        if holder not in holders:
            raise Refusal("not_found", describe_unknown("holder", holder[:MAX_QUOTED_CHARACTERS], holders))
        return holder

    async def read_head(self) -> Head:
        if head := await self.node.store.head(self.run_id):
            return head
        raise no_such_run()

    async def check_any_token(self) -> None:
        if self.bearer and self.http.path_params.keys() & {"runId", "combatId"}:
            try:
                holder, generation = self.read_token()
            except Refusal:
                # The bearer may be a key. Whether the route needs a token is checked apart.
                return
            await self.node.runs.admit(self.run_id, holder, generation)

    def path_parameter(self, name: str) -> str:
        value: str = self.http.path_params[name]
        return value

    def query(self, shape: type[T]) -> T:
        try:
            return msgspec.convert(dict(self.http.query_params), shape, strict=False)
        except msgspec.ValidationError as error:
            raise Refusal("malformed", str(error)) from None

    def exact_query(self, shape: type[StructT]) -> StructT:
        """A parameter that `shape` lacks is refused."""
        require_known_fields(dict(self.http.query_params), field_names(shape))
        return self.query(shape)

    async def body(self, shape: type[T], max_bytes: int | None = None) -> T:
        """If `shape` is a struct, a field that it lacks is refused."""
        value = await self._read_json(max_bytes or self.node.settings.limits.message_bytes)
        if isinstance(shape, msgspec.StructMeta):
            require_known_fields(value, field_names(shape))
        return read_as(value, shape)

    async def until_closed(self) -> None:
        """Return once the client has gone. Read the body first."""
        while (await self.http.receive())["type"] != "http.disconnect":
            pass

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

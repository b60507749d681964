"""Declares routes. One entry gives a route its path, its access checks and its place in the OpenAPI document.

@routes.add("GET", f"{RUN}/provenance", "The run's origin", Access.READER)
async def read_provenance(request: ApiRequest) -> Provenance: ...
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar, get_type_hints

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.responses import error_response, json_response
from tiltyard_server.fields import require_known_fields
from tiltyard_server.refusals import as_refusal

API = "/api/v1"
RUN = f"{API}/runs/{{runId}}"
COMBAT = f"{API}/combats/{{combatId}}"

# Returns a value to encode, bytes of JSON, or a whole response. It refuses by raising `Refusal`.
Handler = Callable[[ApiRequest], Awaitable[Any]]
H = TypeVar("H", bound=Handler)


class Access(Enum):
    """Who may use a route. It is checked before the handler is called."""

    ANYONE = auto()
    # Anyone, but a key may be needed or allow more, as `creates_run` or the handler decides.
    OPTIONAL_KEY = auto()
    # A token of the run in the path.
    TOKEN = auto()
    # A token of the run, or a key that has `SUPPORT` access. Use `request.holder` for what it may see.
    READER = auto()
    TOKEN_OR_ADMIN = auto()
    # The creator key or the admin key.
    KEY = auto()
    # The admin key, or the creator key if the run in the path has a `playerId`.
    SUPPORT = auto()
    ADMIN = auto()


@dataclass(frozen=True)
class Operation:
    """One method on one path. `RouteTable.add` describes the fields."""

    method: str
    path: str
    summary: str
    access: Access
    handler: Handler
    status: int
    body: Any
    query: Any
    response: Any
    pending_response: Any
    creates_run: bool
    accepts_revoked_token: bool

    async def serve(self, http: Request) -> Response:
        request = ApiRequest(http.app.state.node, http)
        try:
            await self._check(request)
            result = await self.handler(request)
            return result if isinstance(result, Response) else json_response(result, self.status)
        except Exception as error:
            path = http.path_params
            run_id = (path.get("runId") or path.get("combatId", "")).partition(".")[0][:64] or None
            return error_response(as_refusal(error, run_id), run_id, request.command_id)

    async def _check(self, request: ApiRequest) -> None:
        if self.creates_run:
            request.require_may_create_run()
        if not self.accepts_revoked_token:
            await request.check_any_token()
        if not self.body:
            require_known_fields(await request.body(object), ())
        match self.access:
            case Access.TOKEN:
                request.read_token()
            case Access.READER:
                await request.require_reader()
            case Access.TOKEN_OR_ADMIN if not request.by_admin:
                request.read_token()
            case Access.KEY:
                request.credentials.require_key("this")
            case Access.SUPPORT:
                await request.require_support_key()
            case Access.ADMIN:
                request.credentials.require_admin()


class ApiRoute(Route):
    def __init__(self, operation: Operation) -> None:
        super().__init__(operation.path, operation.serve, methods=[operation.method])
        self.operation = operation


class RouteTable(list[ApiRoute]):
    """The routes of one module. Of two that match a request, the first is used."""

    def add(
        self,
        method: str,
        paths: str | list[str],
        summary: str,
        access: Access,
        *,
        status: int = 200,
        body: Any = None,
        query: Any = None,
        response: Any = None,
        pending_response: Any = None,
        creates_run: bool = False,
        accepts_revoked_token: bool = False,
    ) -> Callable[[H], H]:
        """A decorator for the route's handler.

        `body` and `query` are the types that the handler reads. A route with no `body` refuses any field.
        `response` is by default the handler's return type. `pending_response` is that of a 202, which
        means "send the same request again". With `creates_run`, the creator key and the limit on new runs
        apply. With `accepts_revoked_token`, the handler must check the token's generation itself.
        """

        def add_handler(handler: H) -> H:
            for path in [paths] if isinstance(paths, str) else paths:
                operation = Operation(
                    method=method,
                    path=path,
                    summary=summary,
                    access=access,
                    handler=handler,
                    status=status,
                    body=body,
                    query=query,
                    response=response or get_type_hints(handler)["return"],
                    pending_response=pending_response,
                    creates_run=creates_run,
                    accepts_revoked_token=accepts_revoked_token,
                )
                self.append(ApiRoute(operation))
            return handler

        return add_handler


def on_run_and_combat(suffix: str = "") -> list[str]:
    """The two paths of a route that serves a whole run, or one combat of it."""
    return [RUN + suffix, COMBAT + suffix]

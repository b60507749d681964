"""The first thing that every HTTP request passes: its origin is checked, and its address's limits apply."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import Headers, read_peer, require_allowed_origin, scope_headers
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.request import has_creator_or_admin_key
from tiltyard_server.api.http.responses import error_response
from tiltyard_server.limits.caller import Caller
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.node import Node

# A POST to these mostly waits, for other players or for its run, so it takes none of the caller's slots.
WAITING_PATH_SUFFIXES = ("/matches", "/commands")


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, node: Node, callers: Callers, sees_connections: bool) -> None:
        self._app = app
        self._node = node
        self._callers = callers
        self._sees_connections = sees_connections

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def count_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                meters.responses[str(message["status"])] += 1
            await send(message)

        try:
            await self._admit(scope, receive, count_and_send)
        except Refusal as refusal:
            await error_response(refusal)(scope, receive, count_and_send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = scope_headers(scope)
        require_allowed_origin(headers, self._node.settings)
        caller, counts_as_connection = self._identify(scope, headers)
        scope["caller"] = caller
        if counts_as_connection:
            caller.add_connection()
        serve = caller.request_budget.metered(self._app)
        try:
            is_waiting = scope["method"] == "POST" and scope["path"].endswith(WAITING_PATH_SUFFIXES)
            if caller.limits and not is_waiting:
                # With few at once, a flood is refused as soon as its first requests have spent the budget.
                async with caller.request_slots:
                    await serve(scope, receive, send)
            else:
                await serve(scope, receive, send)
        finally:
            if counts_as_connection:
                caller.remove_connection()

    def _identify(self, scope: Scope, headers: Headers) -> tuple[Caller, bool]:
        """Return the caller, and whether the request must count as one of its connections.

        It must if its own connection is counted for nobody: that of a proxy, or of a host's server.
        """
        peer = read_peer(scope.get("client"))
        if has_creator_or_admin_key(self._node, headers):
            return self._callers.exempt, False
        if scope["http_version"] == "1.0":
            # nginx with its default settings adds no header, and shows itself only by HTTP/1.0.
            headers = {**headers, "via": "1.0"}
        is_counted = self._sees_connections and not self._callers.may_be_proxy(peer)
        return self._callers.for_request(peer, headers), not is_counted

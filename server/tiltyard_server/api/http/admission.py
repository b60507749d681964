"""The first thing that every HTTP request passes: its origin is checked, and its address's limits apply."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import Headers, join_headers, read_address, require_allowed_origin
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.request import has_creator_or_admin_key
from tiltyard_server.api.http.responses import error_response
from tiltyard_server.limits.caller import Caller
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.node import Node

# A POST to these mostly waits, for other players or for its run, so it takes none of the caller's slots.
WAITING_PATH_SUFFIXES = ("/matches", "/commands")


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, node: Node, callers: Callers) -> None:
        self._app = app
        self._node = node
        self._callers = callers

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
        headers = join_headers(
            (name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"]
        )
        require_allowed_origin(headers, self._node.settings)
        caller, is_from_proxy = self._identify(scope, headers)
        scope["caller"] = caller
        # A proxy's connection is not counted for any caller, so each request on it counts as one.
        if is_from_proxy:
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
            if is_from_proxy:
                caller.remove_connection()

    def _identify(self, scope: Scope, headers: Headers) -> tuple[Caller, bool]:
        """Return the caller, and whether the connection may be a proxy's."""
        peer = read_address(scope["client"][0])
        if has_creator_or_admin_key(self._node, headers):
            return self._callers.exempt, False
        if scope["http_version"] == "1.0":
            # nginx with its default settings adds no header, and shows itself only by HTTP/1.0.
            headers = {**headers, "via": "1.0"}
        return self._callers.for_request(peer, headers), self._callers.may_be_proxy(peer)

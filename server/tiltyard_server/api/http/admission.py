"""What every HTTP request passes first: its origin is checked, and its address pays for the work."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import Headers, joined, read_address, require_allowed_origin
from tiltyard_server.api.callers import Caller, Callers
from tiltyard_server.api.http.request import has_key, refusing
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.node import Node

# These mostly wait, on other players or on their own run, so they do not take turns.
WAITING = ("/matches", "/commands")


class Gate:
    def __init__(self, app: ASGIApp, node: Node, callers: Callers) -> None:
        self._app = app
        self._node = node
        self._callers = callers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                meters.responses[str(message["status"])] += 1
            await send(message)

        try:
            await self._admit(scope, receive, send_counted)
        except Refusal as refusal:
            await refusing(refusal)(scope, receive, send_counted)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = joined(
            (name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"]
        )
        require_allowed_origin(headers, self._node.settings)
        caller, is_uncounted = self._identify(scope, headers)
        scope["caller"] = caller
        if is_uncounted:
            caller.connect()
        serve = caller.requests.paying(self._app)
        try:
            if caller.limits and not (scope["method"] == "POST" and scope["path"].endswith(WAITING)):
                # A flood is refused once its first requests have run up the debt, not after all have.
                async with caller.turns:
                    await serve(scope, receive, send)
            else:
                await serve(scope, receive, send)
        finally:
            if is_uncounted:
                caller.disconnect()

    def _identify(self, scope: Scope, headers: Headers) -> tuple[Caller, bool]:
        """The caller, and whether the connection is a proxy's, which was not counted as theirs."""
        peer = read_address(scope["client"][0])
        if has_key(self._node, headers):
            return self._callers.exempt, False
        if scope["http_version"] == "1.0":
            # nginx with no settings at all gives no other sign of itself.
            headers = {**headers, "via": "1.0"}
        return self._callers.behind(peer, headers), self._callers.is_proxy(peer)

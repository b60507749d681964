"""A node on another's ASGI server. It applies the limits that `uvicorn_adapter.py` applies to connections."""

import asyncio

import anyio
from starlette.types import Message, Receive, Scope, Send

from tiltyard_protocol.messages import CLOSE_RESTARTING
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.responses import send_refusal
from tiltyard_server.api.http.shutdown import SHUTDOWN_SECONDS, ShutdownMiddleware
from tiltyard_server.api.in_process import InProcessNode
from tiltyard_server.api.listener import build_node_app, release_clients
from tiltyard_server.api.server_limits import headers_too_large, request_too_slow, require_room
from tiltyard_server.api.websocket.asgi import AsgiConnection
from tiltyard_server.api.websocket.limited import CLOSING_SECONDS
from tiltyard_server.node import Node
from tiltyard_server.settings import Limits


class MountedNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._callers = Callers(node.settings)
        app = build_node_app(node, self._callers, sees_connections=False)
        self._http = ShutdownMiddleware(app)
        self.in_process: InProcessNode = app.state.in_process
        self._sockets: set[AsgiConnection] = set()
        # The requests and sockets that are open.
        self._open_count = 0
        self._is_idle = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limits = self._node.settings.limits
        # The host keeps its own scope, and a parameter of its prefix is not taken for one of a route.
        scope = {**scope, "path": _full_path(scope), "path_params": {}}
        self._open_count += 1
        self._is_idle.clear()
        try:
            require_room(self._open_count, limits)
            if _header_bytes(scope) > limits.header_bytes:
                raise headers_too_large(limits)
            if scope["type"] == "websocket":
                await self._serve_socket(scope, receive, send)
            else:
                await self._http(scope, _with_deadline(receive, limits), send)
        except Refusal as refusal:
            await send_refusal(refusal, scope, receive, send)
        finally:
            self._open_count -= 1
            if not self._open_count:
                self._is_idle.set()

    async def stop(self) -> None:
        """End what the host's server has left open. The caller must pass on no more requests."""
        self._http.end_requests_within(SHUTDOWN_SECONDS)
        for connection in self._sockets:
            connection.close(CLOSE_RESTARTING, "the server is stopping")
        await release_clients(self._node, self.in_process)
        if self._open_count:
            with anyio.move_on_after(SHUTDOWN_SECONDS + CLOSING_SECONDS):
                await self._is_idle.wait()

    async def _serve_socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._sockets.add(connection := AsgiConnection(self._node, self._callers))
        try:
            await connection.serve(scope, receive, send)
        finally:
            self._sockets.remove(connection)


def _full_path(scope: Scope) -> str:
    """Routing needs a path that starts with `root_path`. `FastAPI(root_path=...)` does not add its own."""
    path: str = scope["path"]
    is_full = f"{path}/".startswith(f"{scope.get('root_path', '')}/")
    return path if is_full else scope.get("app_root_path", "") + path


def _header_bytes(scope: Scope) -> int:
    lines = sum(len(name) + len(b": \r\n") + len(value) for name, value in scope["headers"])
    return len(scope["path"]) + len(scope.get("query_string", b"")) + lines


def _with_deadline(receive: Receive, limits: Limits) -> Receive:
    """Only the body has a deadline. After it, `receive` waits for the client to leave."""
    deadline: float | None = asyncio.get_running_loop().time() + limits.request_seconds

    async def receive_in_time() -> Message:
        nonlocal deadline
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise request_too_slow(limits) from None
        if not message.get("more_body"):
            deadline = None
        return message

    return receive_in_time

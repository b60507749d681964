"""Serves the clients in the node's own process: its bots, and a host app."""

import asyncio
import socket
from weakref import WeakSet

from starlette.types import ASGIApp

from tiltyard_protocol.bodies import BotRequest, SeatedBot
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.websocket.connection import WebSocketConnection
from tiltyard_server.limits.caller import Caller
from tiltyard_server.node import Node


class InProcessNode:
    """An `InProcessServer`. It needs no port, so it works whatever the host's TLS, prefix and middleware."""

    def __init__(self, app: ASGIApp, node: Node, callers: Callers) -> None:
        self.app = app
        self._node = node
        self._callers = callers
        self._connections: WeakSet[WebSocketConnection] = WeakSet()
        self._is_closed = False

    async def open_socket(self) -> socket.socket:
        if self._is_closed:
            raise ConnectionRefusedError("the server has stopped")
        client_end, server_end = socket.socketpair()
        try:
            _, connection = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: WebSocketConnection(self._node, self._callers), server_end
            )
        except BaseException:
            client_end.close()
            raise
        self._connections.add(connection)
        return client_end

    async def seat_bot(self, run_id: str, request: BotRequest, caller: Caller) -> SeatedBot:
        return SeatedBot(await self._node.bots.seat_bot(run_id, request, self, caller))

    def close(self) -> None:
        self._is_closed = True
        for connection in list(self._connections):
            connection.shutdown()

"""How a client reaches a server in its own process, with no port."""

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    # Every command of the CLI imports this file, and most need no socket.
    from socket import socket

# No request goes there. It only gives each request a `Host`.
IN_PROCESS_URL = "http://localhost"


class InProcessServer(Protocol):
    @property
    def app(self) -> Any:
        """The ASGI app that answers HTTP requests."""

    async def open_socket(self) -> "socket":
        """A connected socket, on which the client begins a WebSocket handshake. Raises OSError."""

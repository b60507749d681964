"""Answers the requests that are still under way when a server stops."""

from math import inf

import anyio
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.responses import error_response

# How long the requests under way may still take once the server is told to stop.
SHUTDOWN_SECONDS = 2


class ShutdownMiddleware:
    """uvicorn alone answers such a request with a plain 500, and logs a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._deadline = inf
        self._requests: set[anyio.CancelScope] = set()

    def end_requests_within(self, seconds: float) -> None:
        self._deadline = anyio.current_time() + seconds
        for request in self._requests:
            request.deadline = self._deadline

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_answered = False

        async def send_and_remember(message: Message) -> None:
            nonlocal is_answered
            await send(message)
            is_answered = True

        with anyio.CancelScope(deadline=self._deadline) as request:
            self._requests.add(request)
            try:
                await self._app(scope, receive, send_and_remember)
            finally:
                self._requests.remove(request)
        if request.cancelled_caught and not is_answered:
            refusal = Refusal("unavailable", "the server is stopping; send the same request again")
            await error_response(refusal)(scope, receive, send)

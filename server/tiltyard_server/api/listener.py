"""Serves a node on its port, and its metrics on theirs."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from socket import socket

from starlette.applications import Starlette

from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.app import build_app
from tiltyard_server.api.in_process import InProcessNode
from tiltyard_server.api.uvicorn_adapter import bind, node_protocols, serve_app, serve_on
from tiltyard_server.monitoring.logs import log
from tiltyard_server.node import Node


def listen(node: Node) -> AbstractAsyncContextManager[str]:
    """Yield the server's URL."""
    settings, callers = node.settings, Callers(node.settings)
    return serve_node(node, callers, build_node_app(node, callers), bind(settings.host, settings.port))


def build_node_app(node: Node, callers: Callers, *, sees_connections: bool = True) -> Starlette:
    """The routes, with `in_process` in their state, and a `seat_bot` that connects through it."""
    app = build_app(node, callers, sees_connections=sees_connections)
    app.state.in_process = in_process = InProcessNode(app, node, callers)
    app.state.seat_bot = in_process.seat_bot
    return app


@asynccontextmanager
async def serve_node(node: Node, callers: Callers, app: Starlette, listener: socket) -> AsyncIterator[str]:
    async with serve_on(app, listener, node_protocols(node, callers)) as url:
        try:
            yield url
        finally:
            await release_clients(node, app.state.in_process)


async def release_clients(node: Node, in_process: InProcessNode) -> None:
    """The first step of a stop: requests that wait are answered, and the clients in this process leave."""
    node.feed.stop_waiting()
    node.quick_match.is_stopping = True
    await node.bots.close()
    in_process.close()


@asynccontextmanager
async def listen_for_metrics(node: Node, port: int) -> AsyncIterator[str]:
    """Yield their URL. This port has no limits, so that a full node still answers its probes."""
    # Imported late, since prometheus_client is a good part of the start-up time.
    from tiltyard_server.api.metrics import build_metrics_app, measuring_loop_lag

    async with (
        serve_app(build_metrics_app(node), node.settings.metrics_host, port) as url,
        measuring_loop_lag(),
    ):
        log.info("Metrics are at %s/metrics", url)
        yield url

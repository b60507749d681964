"""Serves a node on its port, and its metrics on theirs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.app import build_app
from tiltyard_server.api.in_process import InProcessNode
from tiltyard_server.api.uvicorn_adapter import node_protocols, serve_app
from tiltyard_server.monitoring.logs import log
from tiltyard_server.node import Node


@asynccontextmanager
async def listen(node: Node) -> AsyncIterator[str]:
    """Yield the server's URL."""
    settings, callers = node.settings, Callers(node.settings)
    app = build_app(node, callers)
    app.state.in_process = InProcessNode(app, node, callers)
    async with serve_app(app, settings.host, settings.port, node_protocols(node, callers)) as url:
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
    from tiltyard_server.api.metrics import build_metrics_app, keep_measuring_loop_lag

    async with serve_app(build_metrics_app(node), node.settings.metrics_host, port) as url:
        log.info("Metrics are at %s/metrics", url)
        measuring = asyncio.create_task(keep_measuring_loop_lag())
        try:
            yield url
        finally:
            measuring.cancel()

"""Serves a node on its port, and its metrics on theirs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.app import build_app
from tiltyard_server.api.uvicorn_adapter import node_protocols, serve_app
from tiltyard_server.node import Node


@asynccontextmanager
async def listen(node: Node) -> AsyncIterator[str]:
    """Yield the server's URL."""
    settings, callers = node.settings, Callers(node.settings)
    app = build_app(node, callers)
    async with serve_app(app, settings.host, settings.port, node_protocols(node, callers)) as url:
        try:
            yield url
        finally:
            node.feed.stop_waiting()
            node.quick_match.is_stopping = True
            # The bots are clients of this port, so they leave before it closes.
            await node.bots.close()


@asynccontextmanager
async def listen_for_metrics(node: Node, port: int) -> AsyncIterator[str]:
    """Yield their URL. This port has no limits, so that a full node still answers its probes."""
    # Imported late, since prometheus_client is a good part of the start-up time.
    from tiltyard_server.api.metrics import build_metrics_app, keep_measuring_loop_lag

    async with serve_app(build_metrics_app(node), node.settings.metrics_host, port) as url:
        measuring = asyncio.create_task(keep_measuring_loop_lag())
        try:
            yield url
        finally:
            measuring.cancel()

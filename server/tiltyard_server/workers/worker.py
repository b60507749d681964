"""A worker's own process: one node, on the port that it shares with the others."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from socket import socket
from typing import NamedTuple

from tiltyard_server import process
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.listener import build_node_app, serve_node
from tiltyard_server.api.metrics import build_metrics_app, measuring_loop_lag
from tiltyard_server.api.uvicorn_adapter import serve_on
from tiltyard_server.limits.shared_usage import SharedUsage
from tiltyard_server.monitoring.logs import name_worker
from tiltyard_server.node import Node
from tiltyard_server.settings import Settings
from tiltyard_server.tools.running import run_or_exit
from tiltyard_server.workers import bots
from tiltyard_server.workers.bots import BotRouter


@dataclass(frozen=True)
class Worker:
    """What a worker gets from the supervisor. It stays the same when the worker is restarted."""

    number: int
    settings: Settings
    listener: socket
    # On loopback, for the supervisor's probes and the other workers.
    private_listener: socket
    # Every worker's, by number.
    private_urls: tuple[str, ...]
    usage: SharedUsage


class Serving(NamedTuple):
    """A worker's report that it has started. If it cannot, it reports the reason as a text."""

    pack_ids: tuple[str, ...]


def run_worker(worker: Worker, running_packs: tuple[str, ...], supervisor: Connection) -> None:
    """It stops on a signal, or when the supervisor's end of the pipe closes, as it does if that is killed."""
    # The bot's process must not keep them open.
    for inherited in worker.listener, worker.private_listener, supervisor:
        os.set_inheritable(inherited.fileno(), False)
    name_worker(worker.number)
    settings = worker.settings
    try:
        run_or_exit(_serve(worker, running_packs, supervisor), settings.log_format, settings.log_level)
    except SystemExit as failure:
        with suppress(OSError):
            supervisor.send(str(failure.code).removeprefix("tiltyard: "))
        raise SystemExit(1) from None


async def _serve(worker: Worker, running_packs: tuple[str, ...], supervisor: Connection) -> None:
    stop, loop = process.stop_on_signals(), asyncio.get_running_loop()

    def on_pipe_closed() -> None:
        loop.remove_reader(supervisor.fileno())
        stop.set()

    loop.add_reader(supervisor.fileno(), on_pipe_closed)
    settings = process.fit_to_open_files(replace(worker.settings, metrics_port=None))
    async with process.serving(settings, partial(_listen, worker, supervisor), running_packs):
        process.tune_garbage_collector()
        await stop.wait()


@asynccontextmanager
async def _listen(worker: Worker, supervisor: Connection, node: Node) -> AsyncIterator[str]:
    callers = Callers(node.settings, worker.usage, worker.number)
    app, private_app = build_node_app(node, callers), build_metrics_app(node)
    private_app.router.routes.extend(bots.routes)
    router = BotRouter(node, callers, app.state.seat_bot, worker.private_urls, worker.number)
    app.state.seat_bot, private_app.state.bot_router = router.seat_bot, router
    async with (
        aclosing(router),
        measuring_loop_lag(),
        serve_node(node, callers, app, worker.listener) as url,
        serve_on(private_app, worker.private_listener),
    ):
        with suppress(OSError):
            supervisor.send(Serving(tuple(node.library.in_folders)))
        yield url

"""The first process of `serve --workers N`. It opens the ports, and serves no game itself.

The workers accept from one listener. So a busy or frozen one takes no connections, and none is refused
while one restarts.
"""

import asyncio
from contextlib import AsyncExitStack, ExitStack, aclosing

import anyio

from tiltyard_server.api.uvicorn_adapter import bind, serve_app, url_of
from tiltyard_server.limits.shared_usage import SharedUsage
from tiltyard_server.monitoring.logs import log
from tiltyard_server.process import greet, stop_on_signals
from tiltyard_server.settings import Settings
from tiltyard_server.workers.child import WorkerProcess
from tiltyard_server.workers.metrics import CombinedMetrics
from tiltyard_server.workers.worker import Worker


async def serve(settings: Settings) -> None:
    """Serve until SIGINT or SIGTERM."""
    stop = stop_on_signals()
    async with AsyncExitStack() as running:
        ports = running.enter_context(ExitStack())
        listener = ports.enter_context(bind(settings.host, settings.port))
        private = [ports.enter_context(bind("127.0.0.1", 0)) for _ in range(settings.workers)]
        urls, usage = tuple(map(url_of, private)), SharedUsage(settings.workers)
        workers = [
            WorkerProcess(Worker(number, settings, listener, private_listener, urls, usage))
            for number, private_listener in enumerate(private)
        ]
        if settings.metrics_port is not None:
            metrics = await running.enter_async_context(aclosing(CombinedMetrics(workers)))
            serving = serve_app(metrics.app, settings.metrics_host, settings.metrics_port)
            log.info("Metrics are at %s/metrics", await running.enter_async_context(serving))
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_start_and_keep_running, workers, settings, url_of(listener))
                await stop.wait()
                tasks.cancel_scope.cancel()
        finally:
            # Otherwise new clients would wait in the backlog for a worker that never comes.
            ports.close()
            await asyncio.gather(*(worker.stop() for worker in workers))


async def _start_and_keep_running(workers: list[WorkerProcess], settings: Settings, url: str) -> None:
    """If one cannot start the first time, none does: the settings or the packs are wrong."""
    async with anyio.create_task_group() as starting:
        for worker in workers:
            starting.start_soon(worker.start)
    greet(settings, url)
    async with anyio.create_task_group() as tasks:
        for worker in workers:
            tasks.start_soon(worker.keep_running)

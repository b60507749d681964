"""A server as a process: its signals, its limit on open files, and its garbage collector."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

import anyio

from tiltyard_server.api.listener import listen, listen_for_metrics
from tiltyard_server.limits.open_files import allow_connections
from tiltyard_server.monitoring.logs import log
from tiltyard_server.node import Node, open_node
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store

# A command's garbage has no cycles, so the collector is seldom needed, and every game waits while it runs.
# So the young generations are collected often, while they are small, and the old at most every five minutes.
GC_THRESHOLDS = (20_000, 1, 600)
YOUNG_GC_SECONDS = 0.5


@asynccontextmanager
async def serving(
    settings: Settings,
    listen: Callable[[Node], AbstractAsyncContextManager[str]] = listen,
    running_packs: tuple[str, ...] = (),
) -> AsyncIterator[str]:
    """Yield the URL of a running server."""
    async with AsyncExitStack() as running:
        store = await running.enter_async_context(open_store(settings))
        node = await running.enter_async_context(open_node(settings, store, running_packs=running_packs))
        if settings.metrics_port is not None:
            await running.enter_async_context(listen_for_metrics(node, settings.metrics_port))
        background = await running.enter_async_context(anyio.create_task_group())
        running.callback(background.cancel_scope.cancel)
        background.start_soon(_keep_collecting_after_peaks, node.runs, settings.idle_seconds / 2)
        background.start_soon(_keep_collecting_young_generations)
        yield await running.enter_async_context(listen(node))


async def serve(settings: Settings) -> None:
    """Serve until SIGINT or SIGTERM."""
    stop = stop_on_signals()
    async with serving(fit_to_open_files(settings)) as url:
        tune_garbage_collector()
        greet(settings, url)
        await stop.wait()


def stop_on_signals() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def on_signal(*_: object) -> None:
        # Another signal may come when the loop has closed.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(stop.set)

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, on_signal)
    return stop


def tune_garbage_collector() -> None:
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)


def greet(settings: Settings, url: str) -> None:
    store_name = "Redis" if settings.redis else settings.data
    archive = f" and the archive {settings.archive}" if settings.archive else ""
    greeting = f"Tiltyard is serving at {url}, and keeps its games in {store_name}{archive}."
    if settings.log_format == "json":
        log.info("%s", greeting)
    else:
        # The output may be a file on a disk that is full.
        with suppress(OSError):
            print(greeting, flush=True)


def fit_to_open_files(settings: Settings) -> Settings:
    connections = allow_connections(settings.limits.connections)
    if connections < settings.limits.connections:
        log.warning("`ulimit -Hn` lets this node take only %d connections", connections)
    return replace(settings, limits=replace(settings.limits, connections=connections))


async def _keep_collecting_after_peaks(runs: RunRegistry, interval: float) -> None:
    """A released actor is a reference cycle, and a quiet process never triggers a collection."""
    peak = 0
    while True:
        await anyio.sleep(interval)
        peak = max(peak, len(runs.actors))
        # A collection's pause grows with the live objects, so it waits until few actors are left.
        if len(runs.actors) * 10 < peak:
            gc.collect()
            peak = len(runs.actors)


async def _keep_collecting_young_generations() -> None:
    """Play replaces objects without adding any, so the young generation grows but triggers no collection."""
    while True:
        await anyio.sleep(YOUNG_GC_SECONDS)
        gc.collect(1)

"""A server as a process: its event loop, log, signals and exit."""

import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, Literal

import anyio
from uvicorn.loops.auto import auto_loop_factory

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.listener import listen, listen_for_metrics
from tiltyard_server.limits.open_files import allow_connections
from tiltyard_server.monitoring.logs import start_log
from tiltyard_server.node import Node, open_node
from tiltyard_server.refusals import log
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import CannotWrite, StoreUnavailable

# A command's garbage has no cycles, so the collector need seldom look. Every game waits while it does, so
# the young are searched while they are few, and the old at most every five minutes.
GC_THRESHOLDS = (20_000, 1, 600)
YOUNG_SECONDS = 0.5


def run(
    main: Coroutine[Any, Any, None], log_format: Literal["text", "json"] = "text", log_level: str = "info"
) -> None:
    """Run `main`, and turn what the operator can mend into a message and exit status 1."""
    start_log(log_format, log_level)
    try:
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            runner.run(main)
    except* (CannotStart, Refusal, StoreUnavailable) as failures:
        reason = _explain(failures)
    else:
        return
    # Outside `except*`, where Python 3.11.2 would wrap it in a group and print a traceback.
    sys.exit(f"tiltyard: {reason}")


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[str]:
    """Yield the URL of a running server."""
    async with AsyncExitStack() as running:
        store = await running.enter_async_context(open_store(settings))
        node = await running.enter_async_context(open_node(settings, store))
        if settings.metrics_port is not None:
            metrics = await running.enter_async_context(listen_for_metrics(node, settings.metrics_port))
            log.info("Metrics are at %s/metrics", metrics)
        chores = await running.enter_async_context(anyio.create_task_group())
        running.callback(chores.cancel_scope.cancel)
        chores.start_soon(_collect_after_crowds, node)
        chores.start_soon(_collect_the_young)
        yield await running.enter_async_context(listen(node))


async def serve(settings: Settings) -> None:
    """Serve until SIGINT or SIGTERM."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with serving(_within_open_files(settings)) as url:
        gc.freeze()
        gc.set_threshold(*GC_THRESHOLDS)
        kept = "Redis" if settings.redis else settings.data
        started = f"Tiltyard is serving at {url}, and keeps its games in {kept}."
        if settings.log_format == "json":
            log.info("%s", started)
        else:
            # The output may be a file on a disk that is full.
            with suppress(OSError):
                print(started, flush=True)
        await stop.wait()


def _within_open_files(settings: Settings) -> Settings:
    connections = allow_connections(settings.limits.connections)
    if connections < settings.limits.connections:
        log.warning("`ulimit -Hn` lets this node take only %d connections", connections)
    return replace(settings, limits=replace(settings.limits, connections=connections))


async def _collect_after_crowds(node: Node) -> None:
    """Departed actors are cycles, and a quiet process allocates too little to set off the collector."""
    most = 0
    while True:
        await anyio.sleep(node.settings.idle_seconds / 2)
        most = max(most, len(node.actors))
        # A collection's pause grows with what is alive, so it waits until that is little.
        if len(node.actors) * 10 < most:
            gc.collect()
            most = len(node.actors)


async def _collect_the_young() -> None:
    """Play replaces objects without adding any. That never sets off the collector, yet they are all young."""
    while True:
        await anyio.sleep(YOUNG_SECONDS)
        gc.collect(1)


def _explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _explain(error.exceptions[0])
        case CannotWrite():
            return f"the store cannot be written: {error}"
        case StoreUnavailable():
            return f"the store did not answer: {error}"
        case Refusal():
            return error.message
    return str(error)

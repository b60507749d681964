"""A server as a process: its event loop, log, signals and exit."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from uvicorn.loops.auto import auto_loop_factory

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.failures import log
from tiltyard_server.listener import listen
from tiltyard_server.node import open_node
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import StoreUnavailable

# A command's garbage has no cycles, so the collector need seldom look.
GC_THRESHOLDS = (20_000, 20, 20)


def run(main: Coroutine[Any, Any, None]) -> None:
    """Run `main`, and turn what the operator can mend into a message and exit status 1."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    try:
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            runner.run(main)
    except* (CannotStart, Refusal, StoreUnavailable) as failures:
        sys.exit(f"tiltyard: {_explain(failures)}")


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[str]:
    """Yield the URL of a running server."""
    async with open_store(settings) as store, open_node(settings, store) as node, listen(node) as url:
        yield url


async def serve(settings: Settings) -> None:
    """Serve until SIGINT or SIGTERM."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with serving(settings) as url:
        gc.freeze()
        gc.set_threshold(*GC_THRESHOLDS)
        kept = "Redis" if settings.redis else settings.data
        print(f"Tiltyard is serving at {url}, and keeps its games in {kept}.", flush=True)
        await stop.wait()


def _explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _explain(error.exceptions[0])
        case StoreUnavailable():
            return f"the store did not answer: {error}"
        case Refusal():
            return error.message
    return str(error)

"""Runs a command's coroutine on the fastest event loop that is installed."""

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.monitoring.logs import LogFormat, configure_log
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import ArchiveUnavailable, CannotWrite, StoreDamaged, StoreUnavailable

try:
    from uvloop import run
except ImportError:
    # uvloop does not exist for Windows.
    run = asyncio.run  # type: ignore[assignment]

T = TypeVar("T")


def run_on_loop(main: Coroutine[Any, Any, T]) -> T:
    return run(main)


def run_or_exit(main: Coroutine[Any, Any, T], log_format: LogFormat = "text", log_level: str = "info") -> T:
    """An error that the operator can mend ends the process with a message and exit status 1."""
    configure_log(log_format, log_level)
    try:
        return run_on_loop(main)
    except* (CannotStart, Refusal, StoreUnavailable) as failures:
        reason = _explain(failures)
    # This is outside `except*`, where Python 3.11.2 would wrap it in a group and print a traceback.
    sys.exit(f"tiltyard: {reason}")


def _explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _explain(error.exceptions[0])
        case StoreDamaged():
            return f"the store is damaged: {error}. `tiltyard backup` and `restore` save what can be read."
        case ArchiveUnavailable():
            return str(error)
        case CannotWrite():
            return f"the store cannot be written: {error}"
        case StoreUnavailable():
            return f"the store cannot be used: {error}"
        case Refusal():
            return error.message
    return str(error)

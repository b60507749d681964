"""Logs the faults of a pack that only keep a move from being offered. No client is told of them."""

from functools import partial

from tiltyard_engine.kernel.transaction import FaultListener
from tiltyard_server.monitoring.logs import log

MAX_REMEMBERED_FAULTS = 10_000
# Each is a revision and a fault's text.
_logged_faults: set[tuple[str, str]] = set()


def fault_logger(run_id: str, revision: str) -> FaultListener:
    """The listener logs each fault once, since every later prompt meets it again."""
    return partial(_log_once, run_id, revision)


def _log_once(run_id: str, revision: str, fault: str) -> None:
    if (revision, fault) not in _logged_faults:
        if len(_logged_faults) >= MAX_REMEMBERED_FAULTS:
            _logged_faults.clear()
        _logged_faults.add((revision, fault))
        log.warning("A move is not offered, since %s", fault, extra={"runId": run_id, "revision": revision})

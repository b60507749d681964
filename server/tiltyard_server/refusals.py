"""What a client is told of an exception."""

import logging

from tiltyard_engine import Rejection
from tiltyard_engine.kernel.transaction import FaultListener
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.token_bucket import Allowance
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.stores.base import StoreUnavailable

log = logging.getLogger("tiltyard")
# An outage fails every request, and a few lines a second say as much as thousands.
_outage_lines = Allowance(rate=2, most=20)
_MOST_LOGGED_FAULTS = 10_000
_logged_faults: set[tuple[str, str]] = set()


def as_refusal(error: Exception, run_id: str | None = None) -> Refusal:
    """The text of an unexpected error may hold secrets, so it goes to the log alone."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Rejection):
        if error.code == "content_fault":
            log.warning("A fault of content refused a command: %s", error.detail, extra={"runId": run_id})
        return Refusal(error.code, error.message)
    if isinstance(error, StoreUnavailable):
        if _outage_lines.take():
            log.warning("The store is unavailable: %s", error, extra={"runId": run_id})
        return Refusal("unavailable", "the store did not answer; send the same request again")
    log.error("A request failed", exc_info=error, extra={"runId": run_id})
    return Refusal("internal", "the server failed; its log has the cause")


def fault_logger(run_id: str, revision: str) -> FaultListener:
    """Logs the faults of content that refuse nothing, each once, since every prompt meets them again."""

    def log_once(fault: str) -> None:
        if (revision, fault) not in _logged_faults:
            if len(_logged_faults) >= _MOST_LOGGED_FAULTS:
                _logged_faults.clear()
            _logged_faults.add((revision, fault))
            log.warning(
                "A move is not offered, since %s", fault, extra={"runId": run_id, "revision": revision}
            )

    return log_once


def note_refusal(code: str, run_id: str | None, command_id: str | None) -> None:
    """Only a fault of the server or of a pack is the operator's business. Messages may quote a client."""
    meters.rejections[code] += 1
    level = logging.WARNING if code in ("internal", "content_fault") else logging.DEBUG
    log.log(level, "Refused", extra={"code": code, "runId": run_id, "commandId": command_id})

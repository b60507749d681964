"""Turns an exception into the refusal that a client gets, and logs what the operator should know."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard_engine import Rejection
from tiltyard_protocol.refusal import ErrorCode, Refusal
from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.monitoring.logs import log
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.stores.base import ArchiveUnavailable, StoreDamaged, StoreUnavailable

# An outage fails every request, and a client may retry a damaged run for ever, so these logs are throttled.
_outage_log_limit = TokenBucket(rate=2, capacity=20)
_archive_log_limit = TokenBucket(rate=1 / 60, capacity=1)
_damage_log_limit = TokenBucket(rate=2, capacity=20)


class NeedsNewerRelease(Refusal):
    """A newer release has written to the run. A node of that release can serve it."""

    def __init__(self) -> None:
        super().__init__("unavailable", "this run needs a newer release of the server")


def as_refusal(error: Exception, run_id: str | None = None) -> Refusal:
    """The text of an unexpected error may hold secrets, so it goes only to the log."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Rejection):
        if error.code == "content_fault":
            log.warning("A fault of content refused a command: %s", error.detail, extra={"runId": run_id})
        return Refusal(error.code, error.message)
    if isinstance(error, StoreDamaged):
        return damaged(f"data that the run {run_id} needs" if run_id else "stored data", error)
    if isinstance(error, ArchiveUnavailable):
        if _archive_log_limit.take():
            log.warning("Requests for archived runs are refused: %s", error)
        return Refusal("unavailable", "the archive cannot be read now; send the same request again later")
    if isinstance(error, StoreUnavailable):
        if _outage_log_limit.take():
            log.warning("The store is unavailable: %s", error, extra={"runId": run_id})
        return Refusal("unavailable", "the store did not answer; send the same request again")
    log.error("A request failed", exc_info=error, extra={"runId": run_id})
    return Refusal("internal", "the server failed; its log has the cause")


def damaged(subject: str, fault: object) -> Refusal:
    """Log the damage, and return its refusal. `fault` must quote no stored value, which may be secret."""
    message = f"{subject} is damaged: {fault}"
    if _damage_log_limit.take():
        log.error("Refused, since %s", message)
    return Refusal("damaged", message)


@contextmanager
def not_logging_damage() -> Iterator[None]:
    """For a command that names each damaged run itself."""

    def is_other_record(record: logging.LogRecord) -> bool:
        return record.funcName != damaged.__name__

    log.addFilter(is_other_record)
    try:
        yield
    finally:
        log.removeFilter(is_other_record)


def no_such_run() -> Refusal:
    return Refusal("not_found", "there is no such run")


def no_such_combat() -> Refusal:
    return Refusal("not_found", "there is no such combat")


def record_refusal(code: ErrorCode, run_id: str | None, command_id: str | None) -> None:
    """Count and log a refusal that was sent. Its message is left out, since it may quote the client."""
    meters.rejections[code] += 1
    level = logging.WARNING if code in ("internal", "content_fault") else logging.DEBUG
    log.log(level, "Refused", extra={"code": code, "runId": run_id, "commandId": command_id})

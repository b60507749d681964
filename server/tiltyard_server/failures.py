"""What a client is told of an exception."""

import logging

from tiltyard_engine import Rejection
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.stores.base import StoreUnavailable

log = logging.getLogger("tiltyard")


def as_refusal(error: Exception) -> Refusal:
    """The text of an unexpected error may hold secrets, so it goes to the log alone."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Rejection):
        return Refusal(error.code, error.message)
    if isinstance(error, StoreUnavailable):
        log.warning("The store is unavailable: %s", error)
        return Refusal("unavailable", "the store did not answer; send the same request again")
    log.error("A request failed", exc_info=error)
    return Refusal("internal", "the server failed; its log has the cause")

"""What an error of Redis means to the server."""

import logging

from redis.exceptions import AskError, MovedError

from tiltyard_server.limits.token_bucket import Allowance
from tiltyard_server.stores.base import CannotWrite, StoreUnavailable

UNWRITABLE = "OOM", "READONLY", "MISCONF", "NOREPLICAS"
# How Redis 7.0, and later versions, say that the ACL refused a command inside a script.
DENIED_IN_SCRIPT = "The user executing the script", "ACL failure in script"

_log = logging.getLogger("tiltyard")
_denial_lines = Allowance(rate=0.1, most=5)


class Redirected(StoreUnavailable):
    """The command did not run, since another member of the cluster has its keys."""

    def __init__(self, error: AskError) -> None:
        super().__init__(f"the slot {error.slot_id} is moving to another primary")
        self.address: tuple[str, int] = error.host, error.port
        # Otherwise the move is still under way.
        self.has_moved = isinstance(error, MovedError)


def code_of(reply: object) -> str | None:
    return getattr(reply, "status_code", None)


def as_store_error(error: Exception) -> StoreUnavailable:
    if isinstance(error, AskError):
        return Redirected(error)
    # Redis quotes the arguments of a command that it does not know, and those of AUTH are the password.
    text = str(error).partition(", with args beginning")[0] or "Redis did not answer in time"
    if code_of(error) in UNWRITABLE:
        return CannotWrite(text)
    if code_of(error) == "NOPERM" or any(words in text for words in DENIED_IN_SCRIPT):
        text = f"the Redis user lacks a permission that docs/reference/clustering.md lists: {text}"
        # Background work waits out an outage in silence, but this does not pass by itself.
        if _denial_lines.take():
            _log.error("Refused by Redis: %s", text)
    return StoreUnavailable(text)

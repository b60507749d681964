"""Translates the errors of redis-py into those of a store."""

from redis.exceptions import AskError, MovedError

from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.monitoring.logs import log
from tiltyard_server.stores.base import CannotWrite, StoreDamaged, StoreUnavailable

UNWRITABLE_CODES = "OOM", "READONLY", "MISCONF", "NOREPLICAS"
# How Redis 7.0, and later versions, say that the ACL refused a command inside a script.
DENIED_IN_SCRIPT = "The user executing the script", "ACL failure in script"

_denial_log_limit = TokenBucket(rate=0.1, capacity=5)


class Redirected(StoreUnavailable):
    """The command did not run, since another member of the cluster has its keys."""

    def __init__(self, error: AskError) -> None:
        super().__init__(f"the slot {error.slot_id} is moving to another primary")
        self.address: tuple[str, int] = error.host, error.port
        # True for MOVED. False for ASK, which means that the slot's migration is still under way.
        self.has_moved = isinstance(error, MovedError)


def error_code(reply: object) -> str | None:
    return getattr(reply, "status_code", None)


def as_store_error(error: Exception) -> StoreUnavailable:
    if isinstance(error, AskError):
        return Redirected(error)
    # Redis quotes the arguments of a command that it does not know, and those of AUTH are the password.
    text = str(error).partition(", with args beginning")[0] or "Redis did not answer in time"
    if error_code(error) in UNWRITABLE_CODES:
        return CannotWrite(text)
    if text.startswith("WRONGTYPE"):
        return StoreDamaged("a key in Redis holds a value of the wrong type")
    if error_code(error) == "NOPERM" or any(words in text for words in DENIED_IN_SCRIPT):
        text = f"the Redis user lacks a permission that docs/reference/clustering.md lists: {text}"
        # Background tasks retry an outage silently. A missing permission does not go away, so it is logged.
        if _denial_log_limit.take():
            log.error("Refused by Redis: %s", text)
    return StoreUnavailable(text)

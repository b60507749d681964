"""The refusal of stored data that is missing, or is not what was written."""

from typing import Final

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.token_bucket import Allowance
from tiltyard_server.refusals import log

DAMAGED: Final = "damaged"
# A client may ask again and again.
_log_lines = Allowance(rate=2, most=20)


def damaged(subject: str, fault: object) -> Refusal:
    """Also tells the operator. `fault` must name no stored value, since a live game's may be secret."""
    message = f"{subject} is damaged: {fault}"
    if _log_lines.take():
        log.error("Refused, since %s", message)
    return Refusal(DAMAGED, message)

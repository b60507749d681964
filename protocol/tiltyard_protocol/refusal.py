"""The one way in which the server says no, on a socket and over HTTP."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    ErrorCode = Literal[
        "malformed",
        "ambiguous",
        "unauthorized",
        "forbidden",
        "not_found",
        "stale",
        "conflict",
        "too_large",
        "illegal",
        "content_fault",
        "invalid_content",
        "busy",
        "internal",
        "damaged",
        "unavailable",
    ]
else:
    # A client must be able to decode a code that a newer server adds.
    ErrorCode = str
# These mean "send the same command again".
RETRYABLE_CODES = frozenset({"busy", "unavailable"})


class Refusal(Exception):
    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code: ErrorCode = code
        self.message = message

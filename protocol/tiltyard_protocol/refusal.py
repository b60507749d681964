"""The error with which the server refuses a message or a request."""

from typing import TYPE_CHECKING, Literal

KnownErrorCode = Literal[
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
if TYPE_CHECKING:
    ErrorCode = KnownErrorCode
else:
    # A client must be able to decode a code that a newer server adds.
    ErrorCode = str
# After one of these, send the same command again.
RETRYABLE_CODES = frozenset({"busy", "unavailable"})


class Refusal(Exception):
    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code: ErrorCode = code
        self.message = message

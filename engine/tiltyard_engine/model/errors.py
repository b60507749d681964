"""The ways in which a command fails. Any other exception is a bug of the engine."""

from collections.abc import Collection
from typing import Literal

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.base import MAX_ID_LENGTH
from tiltyard_engine.model.references import Key
from tiltyard_protocol.refusal import ErrorCode

WRONG_TYPE = "a value of the wrong type"
NOT_THERE = "a read of an entity, key or position that is not there"
NOT_FINITE = "a number that is not finite"


class Rejection(Exception):
    """A refused command. With `stalls` the game cannot go on, and the caller must commit STALL.

    `detail` is the message with no secret left out, for a pack's designer and the server's log.
    """

    def __init__(self, code: ErrorCode, message: str, stalls: bool = False, detail: str = "") -> None:
        super().__init__(code, message, stalls, detail)
        self.code: ErrorCode = code
        self.message = message
        self.stalls = stalls
        self.detail = detail or message

    def __str__(self) -> str:
        return self.message


class ContentFault(Exception):
    """Content asked for the impossible. The message may reach any player, so it holds no game value."""

    # The label of the formula or effect at fault, and the entity that it ran for.
    place: tuple[str, Key | None] | None = None

    def secret_detail(self) -> str:
        """What only the pack's designer and the server's log may be told."""
        return ""


class UnknownId(ContentFault):
    """A formula has given something that is no id of that kind."""

    def __init__(self, kind: str, given: object, known: Collection[str]) -> None:
        super().__init__(f"a use of an id that no {kind} has")
        self._kind, self._given, self._known = kind, given, known

    def secret_detail(self) -> str:
        if not isinstance(self._given, str):
            return "the formula gave no text"
        return describe_unknown(self._kind, self._given[:MAX_ID_LENGTH], self._known)


class OverBudget(ContentFault):
    def __init__(self) -> None:
        super().__init__("more work than one command may do")


class UnknownToViewer(Exception):
    """A transaction that holds only what one viewer knows has needed more."""

    def __init__(self, reason: Literal["hidden", "random"]) -> None:
        super().__init__(reason)
        self.reason = reason


def illegal(message: str) -> Rejection:
    return Rejection("illegal", message)


def malformed(message: str) -> Rejection:
    return Rejection("malformed", message)


def forbidden(message: str) -> Rejection:
    return Rejection("forbidden", message)

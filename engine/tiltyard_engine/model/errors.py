"""The ways in which a command fails. Any other exception is a bug of the engine."""

from typing import Literal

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

"""The ways in which a command fails. Any other exception is a bug of the engine."""

from typing import Any

WRONG_TYPE = "a value of the wrong type"
NOT_THERE = "a read of an entity, key or position that is not there"
NOT_FINITE = "a number that is not finite"


class Rejection(Exception):
    """A refused command. With `stalls` the game cannot go on, and the caller must commit STALL.

    `detail` is the message with no secret left out, for a pack's designer and the server's log.
    """

    def __init__(self, code: str, message: str, stalls: bool = False, detail: str = "") -> None:
        super().__init__(code, message, stalls, detail)
        self.code = code
        self.message = message
        self.stalls = stalls
        self.detail = detail or message

    def __str__(self) -> str:
        return self.message


class ContentFault(Exception):
    """Content asked for the impossible. The message may reach any player, so it holds no game value."""

    # The label of the formula or effect at fault, and the entity that it ran for.
    place: tuple[str, Any] | None = None


class OverBudget(ContentFault):
    def __init__(self) -> None:
        super().__init__("more work than one command may do")


class UnknownToViewer(Exception):
    """A game played on one viewer's knowledge needed more. The argument is "hidden" or "random"."""


def illegal(message: str) -> Rejection:
    return Rejection("illegal", message)


def malformed(message: str) -> Rejection:
    return Rejection("malformed", message)


def forbidden(message: str) -> Rejection:
    return Rejection("forbidden", message)

"""The ways in which a command fails."""


class Rejection(Exception):
    """A refused command. With `stalls` the game cannot go on, and the caller must commit STALL."""

    def __init__(self, code: str, message: str, stalls: bool = False) -> None:
        super().__init__(code, message, stalls)
        self.code = code
        self.message = message
        self.stalls = stalls

    def __str__(self) -> str:
        return self.message


class ContentFault(Exception):
    """Content asked for the impossible. The message may reach any player, so it holds no game value."""


class Unknowable(Exception):
    """A game played on one viewer's knowledge needed more. The argument is "hidden" or "random"."""


# What a formula raises when it meets values that its author did not expect.
CONTENT_ERRORS = (ContentFault, ArithmeticError, LookupError, TypeError, ValueError, AttributeError)


def illegal(message: str) -> Rejection:
    return Rejection("illegal", message)


def malformed(message: str) -> Rejection:
    return Rejection("malformed", message)


def forbidden(message: str) -> Rejection:
    return Rejection("forbidden", message)


def cause_of(error: Exception) -> str:
    """Describe one of `CONTENT_ERRORS` without Python's text, which may quote a hidden value."""
    match error:
        case ContentFault():
            return str(error)
        case ZeroDivisionError():
            return "a division by zero"
        case OverflowError():
            return "a number that is not finite"
        case LookupError():
            return "a read of an entity, key or position that is not there"
    return "a value of the wrong type"

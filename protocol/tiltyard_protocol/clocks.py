"""The fields of a seat's clock, as clients get it."""

from typing import Literal, TypedDict


class ClockReading(TypedDict, total=False):
    """The times are those at which the message was sent. What has no limit is left out."""

    # For a seat that the game waits for.
    running: Literal["turn", "window"]
    millisecondsLeft: int
    bankMilliseconds: int
    # While the seat is away.
    graceMilliseconds: int

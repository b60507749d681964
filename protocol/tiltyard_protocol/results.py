"""How a run ended for each of its seats."""

from typing import Literal, NotRequired, TypedDict

from tiltyard_protocol.patch import Json

Result = Literal["won", "lost", "draw", "void"]
Left = Literal["conceded", "timed_out", "disconnected", "no_show"]
# Why the server ends a run that its rules have not ended.
ServerReason = Literal["no_show", "abandoned", "admin"]


class SeatResult(TypedDict):
    result: Result
    # How its player left, if the player did not play to the end.
    left: NotRequired[Left]
    # The decisions that the built-in AI made for this seat.
    aiCommands: int
    # The mode's `report` formulas for this seat.
    report: Json

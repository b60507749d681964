"""The fields of a prompt: what a seat may do now, and what each action would do."""

from typing import Any, Literal, NotRequired, TypedDict

from tiltyard_protocol.clocks import ClockReading
from tiltyard_protocol.frames import Frame
from tiltyard_protocol.patch import Json

PreviewStop = Literal["random", "hidden", "choice", "opponent", "fault", "limit", "rejected"]


class Choose(TypedDict):
    """Set `payload[field]` to a list of `min` to `max` distinct options."""

    field: str
    options: list[Any]
    min: int
    max: int


class Preview(TypedDict):
    frames: list[Frame]
    complete: bool
    stoppedAt: NotRequired[PreviewStop]
    message: NotRequired[str]


class LegalAction(TypedDict):
    type: str
    payload: Json
    choose: NotRequired[list[Choose]]
    preview: NotRequired[Preview]


class Prompt(TypedDict):
    legalActions: list[LegalAction]
    text: NotRequired[str]
    clock: NotRequired[ClockReading]


class Evaluation(TypedDict):
    """A card in hand, with its legal plays or the `reason` why it has none."""

    cardInstanceId: str
    definitionId: str
    costs: dict[str, dict[str, float]]
    playable: bool
    actions: list[LegalAction]
    reason: NotRequired[str]

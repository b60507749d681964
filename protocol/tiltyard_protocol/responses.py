"""The types of the responses that the server builds as dicts, and not as structs."""

from typing import Literal, NotRequired, TypedDict

from tiltyard_protocol.frames import Frame
from tiltyard_protocol.numbers import Numbers
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Evaluation, LegalAction, Preview, Prompt


class Part(TypedDict):
    """A piece of a long message. Validate the message once its parts are joined."""

    kind: Literal["snapshot", "resolution"]
    sequence: int
    more: Literal[True]
    view: NotRequired[Json]
    frames: NotRequired[list[Frame]]
    prompt: NotRequired[Prompt | None]


class SequenceAndStep(TypedDict):
    sequence: int
    step: int


class LegalActions(SequenceAndStep):
    legalActions: list[LegalAction]


class ActionPreview(SequenceAndStep):
    preview: Preview


class NumbersAtSequence(SequenceAndStep):
    numbers: Numbers


class CardEvaluations(SequenceAndStep):
    cards: list[Evaluation]


class CardEvaluation(Evaluation, SequenceAndStep):
    pass


class Definitions(TypedDict):
    items: list[Json]

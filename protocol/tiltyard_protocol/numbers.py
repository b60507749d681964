"""Live numbers: what the rules make of a description's numbers now, on what one viewer knows."""

import re
from collections.abc import Callable
from typing import Literal, NotRequired, TypedDict

# As in "Deal {damage} damage".
PLACEHOLDER = re.compile(r"{([^{}\s]+)}")
UNKNOWN = "X"


class LiveNumber(TypedDict, total=False):
    """With neither `value` nor `byTarget`, it cannot be known."""

    value: float
    # In place of `value`, if the targets would get different amounts.
    byTarget: dict[str, float]
    # A roll, a hidden card or another player's move may still change it.
    isEstimate: Literal[True]


class Hit(TypedDict):
    targetId: str
    resourceId: str
    amount: float
    # The part of `amount` that Block or the like will take.
    absorbed: NotRequired[float]


class IntentForecast(TypedDict, total=False):
    """What a published intent will do, if the players only end their turns and pass until then."""

    # From 1, among the intents.
    order: int
    targetIds: list[str]
    numbers: dict[str, LiveNumber]
    # Each time that it deals damage.
    hits: list[Hit]
    # The actor will not take the action: it is prevented, or falls first.
    isSkipped: Literal[True]
    isEstimate: Literal[True]


class TurnForecast(TypedDict):
    """What happens between ending the turn now and the seat's next one, leaving out the cards it draws."""

    # By actor and resource: the sum of the damage, the healing and other effects. Regeneration is left out.
    changes: dict[str, dict[str, float]]
    defeatedIds: NotRequired[list[str]]
    isEstimate: NotRequired[Literal[True]]


class Numbers(TypedDict, total=False):
    # By entity and name. A number that is left out is its definition's base number.
    entities: dict[str, dict[str, LiveNumber]]
    # By actor.
    intents: dict[str, IntentForecast]
    # The actors of `flow.queue` in the order in which they will really act, if that is another.
    turnOrder: list[str]
    # For the seat whose turn it is.
    endTurn: TurnForecast


def fill_template(template: str, text_of: Callable[[str], str | None]) -> str:
    """A placeholder for which `text_of` gives None stays as it is written."""
    return PLACEHOLDER.sub(lambda found: text_of(found[1]) or found[0], template)

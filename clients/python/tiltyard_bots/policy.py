"""The interface of a bot. It is the same in this process and on a socket."""

from abc import ABC, abstractmethod
from random import Random
from typing import ClassVar, cast

from tiltyard_client import complete
from tiltyard_engine import Rules
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

NO_VIEW = cast(View, {})


class Policy(ABC):
    """Plays one seat of one game. It is given nothing that the seat's socket would not get."""

    # If false, a simulation saves time by passing `NO_VIEW` instead of building the view.
    reads_view: ClassVar[bool] = True

    def __init__(self, rules: Rules, seat: str, seed: int | str | None = None) -> None:
        self.rules = rules
        self.seat = seat
        self.random = Random(seed)

    @abstractmethod
    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        """Return one of `actions`. A `choose` list that its payload leaves out gets the fewest options."""


class RandomPolicy(Policy):
    """Any legal action, with any options."""

    reads_view = False

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        return complete(self.random.choice(actions), self.random)

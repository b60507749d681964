"""Makes a policy of any function from text to text."""

import logging
from abc import abstractmethod
from collections.abc import Callable

from tiltyard_bots.moves import PASSING_COMMANDS, is_forced
from tiltyard_bots.policy import Policy
from tiltyard_bots.text.answers import INSTRUCTIONS, UnusableAnswer, read_answer
from tiltyard_bots.text.position import Position
from tiltyard_client import complete
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View

_log = logging.getLogger(__name__)


class TextPolicy(Policy):
    """Each prompt stands alone. A forced move is made without asking."""

    attempts = 3
    # How many decisions got no usable answer.
    fallbacks = 0

    @abstractmethod
    def ask(self, prompt: str) -> str:
        """An exception is no unusable answer: it ends the bot's game, so that a wrong setup shows."""

    def act(self, view: View, actions: list[LegalAction]) -> LegalAction:
        if is_forced(actions):
            return actions[0]
        position, complaint = Position(view, actions, self.rules), ""
        for _ in range(self.attempts):
            answer = self.ask(f"{position.text}\n\n{complaint}{INSTRUCTIONS}")
            # Some models' libraries give None for a refusal. Any other type is a mistake of the function.
            if not isinstance(answer, str | None):
                raise TypeError(f"the answer must be a str, not {type(answer).__name__}")
            try:
                return read_answer(answer or "", position.actions)
            except UnusableAnswer as error:
                complaint = f"Your previous answer was unusable: {error}. "
        self.fallbacks += 1
        _log.warning(
            "%s got no usable answer in %d attempts, and makes a default move", self.seat, self.attempts
        )
        passes = [action for action in actions if action["type"] in PASSING_COMMANDS]
        return passes[0] if passes else complete(self.random.choice(actions), self.random)


def text_policy(function: Callable[[str], str], attempts: int = 3) -> type[TextPolicy]:
    """A subclass of `Policy` that asks `function`, up to `attempts` times for each decision."""
    if attempts < 1:
        raise ValueError("attempts must be at least 1")
    return type("FunctionPolicy", (TextPolicy,), {"ask": staticmethod(function), "attempts": attempts})

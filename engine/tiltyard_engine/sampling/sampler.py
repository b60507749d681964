"""From a view back to a whole state, with what the view leaves out drawn anew."""

from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model import randomness
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import PENDING_EFFECTS, RUN, PendingEffects, Scope, State, Task, Zone
from tiltyard_engine.play.commands import step
from tiltyard_engine.sampling.hidden_decks import hidden_decks
from tiltyard_engine.sampling.view_reader import ViewReader
from tiltyard_engine.visibility.projection import Json

_MAX_GUESSES = 8


def sample(rules: Rules, view: Json, seed: int | str = 0) -> State:
    """A state that shows exactly this view. `seed` decides its hidden cards and all its future luck."""
    return Sampler(rules, view).draw(seed)


class Sampler:
    """Reads a view once, for any number of draws."""

    def __init__(self, rules: Rules, view: Json) -> None:
        reading = ViewReader(rules, view)
        self._rows = reading.rows
        self._unordered = reading.unordered
        self._decks = hidden_decks(Transaction(rules, self._rows), reading.hidden_slots)
        if "choice" in view:
            self._guess_variables(rules, view["choice"]["actorId"])

    def draw(self, seed: int | str) -> State:
        rows, secret = dict(self._rows), sha256(f"sample:{seed}".encode()).hexdigest()
        rows[RUN] = replace(rows[RUN], seed=secret)

        def shuffled(stream: str, items: Any) -> list[Any]:
            return randomness.pick_by_draws(
                items, randomness.draw_below(secret, stream, 0, range(len(items), 0, -1))[0]
            )

        for holder, (slots, unseen, every_card) in self._decks.items():
            cards = shuffled(holder, unseen)
            if (lacking := len(slots) - len(cards)) > 0:
                picks, _ = randomness.draw_below(secret, holder, 1, [len(every_card)] * lacking)
                cards = shuffled(f"{holder}+", cards + [every_card[pick] for pick in picks])
            for key, card in zip(slots, cards, strict=False):
                slot = rows[key]
                rows[key] = replace(
                    slot,
                    definition=card.definition,
                    resources=card.resources,
                    attributes=card.attributes,
                    tags=card.tags,
                )
        for key in self._unordered:
            rows[key] = Zone(tuple(shuffled(key, rows[key].members)))
        return rows

    def _guess_variables(self, rules: Rules, chooser: str) -> None:
        """A view keeps back the variables of what follows a choice. Find those that it stumbles on."""
        work: PendingEffects = self._rows[PENDING_EFFECTS]
        own = work.choices[chooser]
        answer = {"chosen": [_to_wire_value(self._rows, option) for option in own.options[: own.maximum]]}
        others = {
            actor: replace(choice, answer=choice.answer or ()) for actor, choice in work.choices.items()
        }

        def error_after(agenda: tuple[Task, ...]) -> BaseException | None:
            state = self.draw(0) | {
                PENDING_EFFECTS: replace(work, agenda=agenda, choices=others | {chooser: own})
            }
            try:
                step(rules, state, chooser, "CHOOSE", answer, record=False)
            except Rejection as rejection:
                # The fault of content, and behind it the formula's own error.
                return rejection.__cause__ and (rejection.__cause__.__cause__ or rejection.__cause__)
            return None

        agenda, error = work.agenda, error_after(work.agenda)
        for _ in range(_MAX_GUESSES):
            if not isinstance(error, KeyError):
                break
            name = error.args[0]
            for guess in (list(own.options), 1, chooser):
                guessed = tuple(
                    (block, index, _with_guess(scope, name, guess)) for block, index, scope in agenda
                )
                error = error_after(guessed)
                if error is None or (isinstance(error, KeyError) and str(error.args[0]).isidentifier()):
                    agenda = guessed
                    break
        self._rows[PENDING_EFFECTS] = replace(work, agenda=agenda)


def _with_guess(scope: Scope, name: str, guess: Any) -> Scope:
    """The name is a variable's or a field's of the event; there is no telling which."""
    return {name: guess, **scope, "event": {name: guess, **scope["event"]}} if "event" in scope else scope


def _to_wire_value(rows: State, option: Any) -> Any:
    return rows[option].handle if type(option) is Ref else option

"""From a view back to a whole state, with what the view leaves out drawn anew."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from typing import TypeVar

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import stats
from tiltyard_engine.model import randomness
from tiltyard_engine.model.errors import ContentFault, Rejection
from tiltyard_engine.model.rows import Scope, Task, Zone, replace
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import PENDING_EFFECTS, RUN, State
from tiltyard_engine.play.commands import step
from tiltyard_engine.sampling.hidden_decks import hidden_decks
from tiltyard_engine.sampling.hidden_units import guess_commits, guess_units
from tiltyard_engine.sampling.view_reader import ViewReader
from tiltyard_engine.visibility.knowledge import to_wire_value
from tiltyard_protocol.commands import CHOOSE
from tiltyard_protocol.views import View

T = TypeVar("T")
_MAX_GUESSES = 8


def sample(rules: Rules, view: View, seed: int | str = 0) -> State:
    """A state that shows exactly this view. `seed` decides its hidden cards and all its future luck."""
    return Sampler(rules, view).draw(seed)


class Sampler:
    """Reads a view once, for any number of draws."""

    def __init__(self, rules: Rules, view: View) -> None:
        reader = ViewReader(rules, view)
        self._rules = rules
        self._viewer = reader.viewer
        self._rows = reader.rows
        self._unordered = reader.unordered
        self._decks = hidden_decks(Transaction(rules, self._rows), reader.hidden_slots)
        if "choice" in view:
            self._guess_variables(rules, view["choice"]["actorId"])

    def draw(self, seed: int | str) -> State:
        rows, secret = self._rows.copy(), sha256(f"sample:{seed}".encode()).hexdigest()
        rows[RUN] = replace(rows[RUN], seed=secret)

        def shuffled(stream: str, items: Sequence[T]) -> list[T]:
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
        return self._with_other_guesses(rows)

    def _with_other_guesses(self, rows: State) -> State:
        """Those that need the rules: hidden units, the stats of what was guessed, and others' commits."""
        tx = Transaction(self._rules, rows)
        has_commits = tx.in_battle and tx.flow.committed
        # Seats that wait for loadouts are bare actors, which have no stats yet.
        if tx.run.awaiting_loadouts or not (tx.mode.spec.hides_units or tx.rules.stats or has_commits):
            return rows
        tx.listeners = {}
        if tx.mode.spec.hides_units:
            guess_units(tx, self._viewer)
        stats.invalidate(tx)
        # A guess may be one that the pack's formulas fail on.
        with suppress(ContentFault):
            tx.update_stats()
            if has_commits:
                guess_commits(tx)
        return tx.rows

    def _guess_variables(self, rules: Rules, chooser: str) -> None:
        """A view keeps back the variables of what follows a choice. Guess those that are read."""
        pending = self._rows[PENDING_EFFECTS]
        own = pending.choices[chooser]
        answer = {
            "chosen": [
                to_wire_value(Transaction(rules, self._rows), option) for option in own.options[: own.maximum]
            ]
        }
        others = {
            actor: replace(choice, answer=choice.answer or ()) for actor, choice in pending.choices.items()
        }

        def error_after(agenda: tuple[Task, ...]) -> BaseException | None:
            state = self.draw(0)
            state[PENDING_EFFECTS] = replace(pending, agenda=agenda, choices=others | {chooser: own})
            try:
                step(rules, state, chooser, CHOOSE, answer, record=False)
            except Rejection as rejection:
                # The fault of content, and behind it the formula's own error.
                return rejection.__cause__ and (rejection.__cause__.__cause__ or rejection.__cause__)
            return None

        agenda, error = pending.agenda, error_after(pending.agenda)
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
        self._rows[PENDING_EFFECTS] = replace(pending, agenda=agenda)


def _with_guess(scope: Scope, name: str, guess: object) -> Scope:
    """Give the name this value both as a variable and as a field of the event, since it may be either."""
    return {name: guess, **scope, "event": {name: guess, **scope["event"]}} if "event" in scope else scope

"""Each seat's pass settings. They are notes of the run: outside its sequence and its hashes."""

from typing import NamedTuple

from msgspec import Struct, msgpack

from tiltyard_engine import Rules, awaited_seats, legal_actions
from tiltyard_engine.kernel.queries import relation
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, State
from tiltyard_protocol.commands import PASS_PRIORITY
from tiltyard_protocol.messages import PassSettings

NOTE = "pass "


class Wish(Struct, frozen=True, array_like=True):
    when_no_response: bool = False
    # The encounter and activation through which the seat passes whatever it holds.
    through: tuple[int, int] | None = None


class Passing(NamedTuple):
    wishes: dict[str, Wish]

    @classmethod
    def from_notes(cls, notes: dict[str, bytes]) -> "Passing":
        ours = {name.removeprefix(NOTE): note for name, note in notes.items() if name.startswith(NOTE)}
        return cls({seat: msgpack.decode(note, type=Wish) for seat, note in ours.items()})

    def notes_since(self, earlier: "Passing") -> dict[str, bytes]:
        if self is earlier:
            return {}
        changed = {seat: wish for seat, wish in self.wishes.items() if wish != earlier.wishes.get(seat)}
        return {NOTE + seat: msgpack.encode(wish) for seat, wish in changed.items()}

    def settings(self) -> dict[str, PassSettings]:
        return {
            seat: PassSettings(wish.when_no_response, wish.through is not None)
            for seat, wish in self.wishes.items()
        }

    def choosing(self, seat: str, settings: PassSettings, state: State) -> "Passing":
        through = _turn(state) if settings.until_end_of_turn else None
        return Passing({**self.wishes, seat: Wish(settings.when_no_response, through)})

    def after(self, rules: Rules, state: State, frames: list[Frame]) -> "Passing":
        """Passing until the end of the turn stops there, or at an enemy's new action."""
        if not self.wishes:
            return self
        proposers = [
            frame.facts.get("actorId") for frame in frames if frame.type == "combat.reaction.proposed"
        ]
        ended = {
            seat: Wish(wish.when_no_response)
            for seat, wish in self.wishes.items()
            if wish.through
            and (
                wish.through != _turn(state)
                or any(_opposed(rules, state, seat, other) for other in proposers)
            )
        }
        return Passing(self.wishes | ended) if ended else self

    def passer(self, rules: Rules, state: State) -> str | None:
        """The seat that holds priority, if the server is to pass for it."""
        flow = state.get(FLOW)
        if not (self.wishes and flow and flow.window) or PENDING_EFFECTS in state:
            return None
        seat: str = flow.window[0]
        wish = self.wishes.get(seat)
        if not wish or seat not in awaited_seats(state):
            return None
        if wish.through:
            return seat
        if wish.when_no_response and {a["type"] for a in legal_actions(rules, state, seat)} == {
            PASS_PRIORITY
        }:
            return seat
        return None


def _turn(state: State) -> tuple[int, int] | None:
    return (state[RUN].encounters, state[FLOW].activation) if FLOW in state else None


def _opposed(rules: Rules, state: State, seat: str, other: object) -> bool:
    """A pack can announce an event of any name, so `other` may be anything."""
    if seat not in state or not isinstance(other, str) or other not in state[ACTORS].members:
        return True
    return relation(Transaction(rules, state), state[seat].actor.side, state[other].actor.side) == "Enemy"

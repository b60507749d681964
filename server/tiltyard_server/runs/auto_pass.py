"""When the server passes priority for a seat. The settings are notes, so they take no sequence."""

from typing import NamedTuple

from msgspec import Struct, msgpack

from tiltyard_engine import Rules, are_opposed, awaited_seats, legal_actions
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, State, commander_of
from tiltyard_protocol.commands import PASS_PRIORITY
from tiltyard_protocol.messages import PassSettings
from tiltyard_server.stores.contents import AUTO_PASS_NOTE


class SeatAutoPass(Struct, frozen=True, array_like=True):
    """The stored form of one seat's `PassSettings`."""

    when_no_response: bool = False
    # The turn, as its encounter and activation, in which the seat passes even if it could respond.
    during_turn: tuple[int, int] | None = None


class AutoPass(NamedTuple):
    by_seat: dict[str, SeatAutoPass]

    @classmethod
    def from_notes(cls, notes: dict[str, bytes]) -> "AutoPass":
        return cls(
            {
                name.removeprefix(AUTO_PASS_NOTE): msgpack.decode(note, type=SeatAutoPass)
                for name, note in notes.items()
                if name.startswith(AUTO_PASS_NOTE)
            }
        )

    def notes_changed_since(self, earlier: "AutoPass") -> dict[str, bytes]:
        if self is earlier:
            return {}
        return {
            AUTO_PASS_NOTE + seat: msgpack.encode(setting)
            for seat, setting in self.by_seat.items()
            if setting != earlier.by_seat.get(seat)
        }

    def settings(self) -> dict[str, PassSettings]:
        return {
            seat: PassSettings(setting.when_no_response, setting.during_turn is not None)
            for seat, setting in self.by_seat.items()
        }

    def with_settings(self, seat: str, settings: PassSettings, state: State) -> "AutoPass":
        turn = _current_turn(state) if settings.until_end_of_turn else None
        return AutoPass({**self.by_seat, seat: SeatAutoPass(settings.when_no_response, turn)})

    def after(self, rules: Rules, state: State, frames: list[Frame]) -> "AutoPass":
        """`untilEndOfTurn` is switched off when the turn ends, or when an enemy proposes an action."""
        if not self.by_seat:
            return self
        proposers = [
            frame.facts.get("actorId") for frame in frames if frame.type == "combat.reaction.proposed"
        ]
        ended = {
            seat: SeatAutoPass(setting.when_no_response)
            for seat, setting in self.by_seat.items()
            if setting.during_turn
            and (
                setting.during_turn != _current_turn(state)
                or any(_is_enemy(rules, state, seat, proposer) for proposer in proposers)
            )
        }
        return AutoPass(self.by_seat | ended) if ended else self

    def seat_to_pass_for(self, rules: Rules, state: State) -> str | None:
        """The seat that holds priority, if its settings say to pass."""
        flow = state.get(FLOW)
        if not (self.by_seat and flow and flow.window) or PENDING_EFFECTS in state:
            return None
        seat = commander_of(state, flow.window[0])
        setting = self.by_seat.get(seat)
        if not setting or seat not in awaited_seats(state):
            return None
        if setting.during_turn or (setting.when_no_response and _can_only_pass(rules, state, seat)):
            return seat
        return None


def _current_turn(state: State) -> tuple[int, int] | None:
    return (state[RUN].encounters, state[FLOW].activation) if FLOW in state else None


def _can_only_pass(rules: Rules, state: State, seat: str) -> bool:
    return {action["type"] for action in legal_actions(rules, state, seat)} == {PASS_PRIORITY}


def _is_enemy(rules: Rules, state: State, seat: str, other: object) -> bool:
    """A pack can announce an event of any name, so `other` may be anything."""
    if seat not in state or not isinstance(other, str) or other not in state[ACTORS].members:
        return True
    return are_opposed(rules, state, seat, other)

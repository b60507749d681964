"""A new game's time limits: its request's, else its mode's, else the defaults for strangers."""

from itertools import combinations

from msgspec import Struct

from tiltyard_content.schema.modes import Clock, Mode
from tiltyard_engine import Rules, are_opposed, seats
from tiltyard_engine.model.state import State
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.directory.players import NOBODY, Player

JOIN_SECONDS, PUBLIC_JOIN_SECONDS = 60, 600
ABSENCE_SECONDS = 120
ABANDON_SECONDS = 3600


class TimeLimits(Struct, frozen=True, array_like=True, gc=False):
    """A game's `joinSeconds`, `absenceSeconds` and `abandonSeconds`. None is no limit."""

    join: float | None = None
    absence: float | None = None
    abandon: float | None = None


NO_LIMITS = TimeLimits()


def has_known_opponents(rules: Rules, state: State, players: dict[str, Player]) -> bool:
    """Whether two opposed seats each have a `playerId`."""
    known = [seat for seat in seats(state) if players.get(seat, NOBODY).alias]
    return any(are_opposed(rules, state, *pair) for pair in combinations(known, 2))


def defaults_for_strangers(mode: Mode, *, is_public: bool = False) -> TimeLimits:
    turn_seconds = _turn_seconds(mode)
    join = max(PUBLIC_JOIN_SECONDS if is_public else JOIN_SECONDS, turn_seconds)
    # A clock that limits turns ends a game by itself.
    return TimeLimits(join) if turn_seconds else TimeLimits(join, ABSENCE_SECONDS, ABANDON_SECONDS)


def choose_limits(
    mode: Mode, requested: TimeLimits = NO_LIMITS, defaults: TimeLimits = NO_LIMITS
) -> TimeLimits:
    return TimeLimits(
        requested.join or mode.join_seconds or defaults.join,
        requested.absence or mode.absence_seconds or defaults.absence,
        requested.abandon or mode.abandon_seconds or defaults.abandon,
    )


def require_fair_absence(mode: Mode, requested: TimeLimits) -> None:
    """Whoever opens a public table could otherwise win it before the stranger has had time to move."""
    least = mode.absence_seconds or max(ABSENCE_SECONDS, _turn_seconds(mode))
    if requested.absence and requested.absence < least:
        raise Refusal("forbidden", f"at a public table, `absenceSeconds` under {least:g} needs a key")


def _turn_seconds(mode: Mode) -> float:
    clock = mode.clock or Clock()
    return clock.turn_seconds or clock.bank_seconds or 0

"""A new game's time limits: its request's, else its mode's, else the defaults for strangers."""

from tiltyard_content.schema.modes import Clock, Mode
from tiltyard_server.directory.match_info import NO_LIMITS, TimeLimits

JOIN_SECONDS, PUBLIC_JOIN_SECONDS = 60, 600
ABSENCE_SECONDS = 120
ABANDON_SECONDS = 3600


def defaults_for_strangers(mode: Mode, *, is_public: bool = False) -> TimeLimits:
    clock = mode.clock or Clock()
    turn_seconds = clock.turn_seconds or clock.bank_seconds
    join = max(PUBLIC_JOIN_SECONDS if is_public else JOIN_SECONDS, turn_seconds or 0)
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

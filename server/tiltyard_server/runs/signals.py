"""Checks a seat's signals. They are passed on to the other sockets, and never stored."""

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.modes import Mode
from tiltyard_protocol.messages import Signal
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.limits.token_bucket import TokenBucket

BURST = 5


class SignalLimiter:
    """One run's. The host keeps it, so a seat gains nothing by reconnecting."""

    __slots__ = ("_by_seat", "_per_minute")

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._by_seat: dict[str, TokenBucket] = {}

    def admit(self, mode: Mode, seat: str, name: str) -> Signal:
        if name not in mode.signals:
            raise Refusal("illegal", describe_unknown("signal", name, mode.signals))
        if not self._by_seat.setdefault(seat, TokenBucket(self._per_minute / 60, BURST)).take():
            raise OverLimit("signals_per_minute", f"a seat may send {self._per_minute} signals a minute")
        return Signal(name, seat)

"""What a viewer knows of the players. None of it is part of the view or its hash."""

from collections.abc import Callable
from time import monotonic

from tiltyard_protocol.clocks import ClockReading
from tiltyard_protocol.messages import Presence, Resolution, Snapshot
from tiltyard_protocol.patch import Json


class LatestPresence:
    def __init__(self) -> None:
        super().__init__()
        # The seats that have a socket.
        self.present: list[str] = []
        # By seat.
        self.profiles: dict[str, Json] = {}
        # The seats that have not arrived.
        self.waiting_for: list[str] = []
        # The seats over which the others may claim victory.
        self.absent: list[str] = []
        # Whether the seats may ask for a rematch once the run is over.
        self.allows_rematch = False
        # The seats that have asked for a rematch.
        self.rematch: list[str] = []
        # By seat, as they stood at the last news of presence.
        self.clocks: dict[str, ClockReading] = {}
        self._join_deadline: float | None = None
        self._now: Callable[[], float] = monotonic

    @property
    def join_milliseconds(self) -> int | None:
        """The time that `waiting_for` have left now, if there is a limit."""
        if self._join_deadline is None:
            return None
        return max(0, round((self._join_deadline - self._now()) * 1000))

    def _keep_presence(self, message: Snapshot | Resolution | Presence) -> bool:
        """Return whether the message had any news of presence."""
        earlier_clocks, self.clocks = self.clocks, message.clocks or {}
        if isinstance(message, Resolution):
            return bool(earlier_clocks or self.clocks)
        if isinstance(message, Snapshot):
            self.allows_rematch = message.allows_rematch
        self.present = message.seats if isinstance(message, Presence) else message.present or []
        self.profiles, self.waiting_for = message.profiles or {}, message.waiting_for or []
        self.absent, self.rematch = message.absent or [], message.rematch or []
        left = message.join_milliseconds
        self._join_deadline = None if left is None else self._now() + left / 1000
        return True

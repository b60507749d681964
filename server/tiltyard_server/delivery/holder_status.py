"""What a run's host knows of the holders of its tokens, across all nodes. It is not in the journal."""

from math import ceil

from msgspec import Struct

from tiltyard_protocol.messages import PassSettings, Presence, Snapshot
from tiltyard_protocol.patch import Json


class PlayerStatus(Struct, frozen=True, array_like=True, gc=False):
    """The part that every viewer gets. `Presence` explains the fields."""

    profiles: dict[str, Json] = {}
    waiting_for: list[str] = []
    # In seconds since the epoch.
    join_deadline: float | None = None
    absent: list[str] = []
    rematch: list[str] = []
    allows_rematch: bool = False

    def add_to(self, message: Snapshot | Presence, now: float) -> None:
        message.profiles, message.waiting_for = self.profiles or None, self.waiting_for or None
        message.absent, message.rematch = self.absent or None, self.rematch or None
        if isinstance(message, Snapshot):
            message.allows_rematch = self.allows_rematch
        if self.join_deadline is not None:
            message.join_milliseconds = max(ceil((self.join_deadline - now) * 1000), 0)


class HolderStatus(Struct, frozen=True, array_like=True, gc=False):
    # By holder with a seat: when its newest socket joined.
    joined_at: dict[str, float] = {}
    # By seat.
    pass_settings: dict[str, PassSettings] = {}
    # By holder: how often its token has been revoked.
    generations: dict[str, int] = {}
    players: PlayerStatus = PlayerStatus()


NO_HOLDERS = HolderStatus()

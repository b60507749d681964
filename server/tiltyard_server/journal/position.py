"""A run as it stands after one entry, and the change from one such position to the next."""

from msgspec import Struct

from tiltyard_content.schema.modes import Mode
from tiltyard_engine import Rules, RunStatus, Views, ViewUpdate
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import OWNER, RUN, SPECTATOR, State
from tiltyard_protocol.clocks import ClockReading
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.directory.players import NOBODY, Player
from tiltyard_server.journal.entries import Entry
from tiltyard_server.refusals import no_such_combat


def parse_combat_id(text: str) -> tuple[str, int]:
    """Return the run's id and the encounter's number."""
    run_id, _, number = text.rpartition(".")
    if not (run_id and number.isdecimal() and len(number) < 10 and int(number)):
        raise no_such_combat()
    return run_id, int(number)


class RunPosition(Struct, frozen=True, gc=False):
    """`views` is shared with the next position, which changes it. The other fields never change."""

    keys: RunKeys
    rules: Rules
    state: State
    status: RunStatus
    views: Views
    entry: Entry
    # By seat, as the host last read them. Only a live position of a mode with a clock has them.
    clocks: dict[str, ClockReading] | None = None

    @property
    def mode(self) -> Mode:
        return self.rules.modes[self.state[RUN].mode].spec

    @property
    def seats(self) -> list[str]:
        return [viewer for viewer in self.entry.hashes if viewer != SPECTATOR]

    @property
    def combat_id(self) -> str | None:
        return f"{self.keys.run_id}.{self.entry.encounter}" if self.entry.encounter else None

    def viewer(self, holder: str) -> str:
        """The seat whose view a token's holder gets, or `SPECTATOR`."""
        if holder in self.entry.hashes:
            return holder
        if holder == OWNER and self.mode.solo and (seats := self.seats):
            return seats[0]
        return SPECTATOR

    def players_by_seat(self, by_holder: dict[str, Player]) -> dict[str, Player]:
        """In a solo run, both the owner and the seat may have a part of the player."""
        by_seat: dict[str, Player] = {}
        for holder, player in by_holder.items():
            if (seat := self.viewer(holder)) != SPECTATOR:
                by_seat[seat] = by_seat.get(seat, NOBODY).completed_by(player)
        return by_seat

    def invites(self) -> dict[str, str]:
        """By seat: an invite to each that the owner does not play."""
        return {seat: self.keys.invite(seat) for seat in self.seats if seat != self.viewer(OWNER)}


class Change(Struct, frozen=True, gc=False):
    """What one command did: the way from the `previous` entry to `position`."""

    previous: Entry
    # With hidden facts and rows. A viewer gets its frames from `view_update`.
    frames: list[Frame]
    view_update: ViewUpdate
    position: RunPosition

    def hashes(self, viewer: str) -> tuple[str, str]:
        """The hashes of its view, before and after."""
        before = self.previous.hashes
        return before.get(viewer) or before[SPECTATOR], self.position.entry.hashes[viewer]

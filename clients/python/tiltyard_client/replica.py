"""A viewer's copy of a run, checked against every hash."""

from typing import cast

from tiltyard_protocol.canonical import view_hash
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.numbers import Numbers
from tiltyard_protocol.patch import merge
from tiltyard_protocol.views import View


class OutOfStep(Exception):
    """An update has a gap or a wrong hash. The replica needs a new snapshot."""


class Replica:
    def __init__(self) -> None:
        # Each update makes a new view, so a caller may keep an old one.
        self.view = cast(View, {})
        self.head: Snapshot | Resolution = Snapshot(0, 0, self.view, "")
        self.seat_id: str | None = None
        self.revision: str | None = None

    @property
    def numbers(self) -> Numbers:
        """The live numbers of `view`. Empty unless asked for, and while missed resolutions arrive."""
        return self.head.numbers or {}

    def apply(self, update: Snapshot | Resolution) -> bool:
        """Return False for a resolution that was already applied."""
        if isinstance(update, Snapshot):
            view, expected = update.view, update.hash
            self.seat_id = update.seat_id
        elif update.sequence <= self.head.sequence:
            return False
        elif update.sequence != self.head.sequence + 1:
            raise OutOfStep(f"sequence {update.sequence} followed {self.head.sequence}")
        else:
            view, expected = self.view, update.final_hash
            for frame in update.frames:
                if "patch" in frame:
                    view = merge(view, frame["patch"])
        if view_hash(view) != expected:
            raise OutOfStep(f"the view at sequence {update.sequence} has the wrong hash")
        self.view, self.head = view, update
        self.revision = update.revision or self.revision
        return True

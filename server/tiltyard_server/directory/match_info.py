"""How a run was made. It is a note, written with the first commit."""

from typing import Any

from msgspec import Struct, msgpack

from tiltyard_server.directory.time_limits import NO_LIMITS, TimeLimits
from tiltyard_server.stores.contents import MATCH_NOTE


class MatchInfo(Struct, frozen=True, omit_defaults=True, gc=False):
    # In milliseconds since the epoch.
    created_at: int
    # Empty for a campaign, and for a run whose owner has yet to choose its encounter.
    encounter_id: str = ""
    # Whether the run's host is to send START_ENCOUNTER.
    starts_encounter: bool = False
    metadata: Any = None
    limits: TimeLimits = NO_LIMITS
    is_public: bool = False
    allows_rematch: bool = False
    # Whether the request that made it had a key.
    by_backend: bool = False
    queue: str | None = None
    rematch_of: str | None = None
    # Tells a repeat of the request from another one with its `requestId`.
    request_digest: str = ""

    @property
    def started_at_sequence(self) -> int:
        """A combat has started once its seats are there, which its host sees to in the second commit."""
        return 2 if self.starts_encounter else 1


def read_match_info(notes: dict[str, bytes]) -> MatchInfo | None:
    """A run of format 1 has none until it has been indexed."""
    return msgpack.decode(notes[MATCH_NOTE], type=MatchInfo) if MATCH_NOTE in notes else None

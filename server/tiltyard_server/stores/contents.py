"""Everything that a store holds. The values are stored names, so they never change.

A store's methods accept only the maps and sets that are listed here, and `backup` goes through these lists.
So whatever is added here is backed up.
"""

from enum import StrEnum
from typing import Final


class Map(StrEnum):
    """A map from text keys to bytes."""

    # The `..._KEY`s below.
    SERVER = "server"
    # By revision id: the pack's canonical JSON.
    REVISIONS = "revisions"
    # By its name, which is its hash and type: the bytes of an image of any revision.
    IMAGES = "images"
    # Which revisions of each pack are current or proposed. See `packs.library`.
    PUBLISHED = "published"
    # By revision id: its pack's id, and when it was last published. See `packs.history`.
    REVISION_HISTORY = "publications"
    # By content folder: the revision that it held when a node last started on it or published it.
    FOLDERS_SEEN = "folders"
    # By node: its uptime when it last reported. See `cluster.uptime`.
    NODE_UPTIMES = "pulses"
    # By encounter and queue: the players who wait for a quick match.
    MATCH_QUEUES = "tables"
    # By quick-match ticket: the run and the seat that it was given.
    MATCHED_SEATS = "places"
    # By `playerId` its alias, and the reverse. See `directory.aliases`.
    PLAYER_ALIASES = "aliases"
    PLAYER_IDS = "players"
    # By each name of the store's `Location`: the process that last had it. See `archive.ownership`.
    LOCATIONS = "locations"
    # Has `COPY_UNFINISHED_KEY` while a backup or restore is filling this store.
    COPY_STATUS = "copying"
    # The embedded store writes here to find out whether it can.
    WRITE_PROBE = "probe"


class SortedSet(StrEnum):
    """A set of texts, read in their sorted order."""

    # The runs that advance with no client connected. See `cluster.unattended`.
    UNATTENDED_RUNS = "restless"
    # The public combats, newest first.
    LOBBY = "lobby"
    # When each key of `Map.MATCHED_SEATS` is to be removed.
    MATCHED_SEAT_EXPIRY = "places"
    # When each sleeping run must be loaded again. See `cluster.sleeping`.
    WAKE_UPS = "wake-ups"
    # Finds runs by player, by encounter and by whether they are live. See `directory.index`.
    SEARCH_INDEX = "search"
    # The keys of `Map.IMAGES`, which may be too large to read at once.
    IMAGES = "images"
    # See `events.feed`.
    EVENTS = "events"
    # When to look whether a run can be packed. See `archive.queue`.
    PACKING_QUEUE = "packing"
    # When to move a packed run to the archive, or to delete an object there.
    ARCHIVING_QUEUE = "archiving"


# These mean nothing in another store, so a backup leaves them out.
TRANSIENT_MAPS: Final = frozenset({Map.MATCH_QUEUES, Map.LOCATIONS, Map.COPY_STATUS, Map.WRITE_PROBE})

FORMAT_KEY: Final = "format"
IDENTITY_KEY: Final = "identity"
TOKEN_SECRET_KEY: Final = "secret"
GENERATED_ADMIN_KEY: Final = "admin-key"
# The seconds in which any node could commit while a run slept.
SERVICE_TIME_KEY: Final = "service-time"
# The node that posts to the webhook, and the cursor of the last event that was delivered.
WEBHOOK_KEY: Final = "webhook"
# It is there once the runs of format 1 are in `SortedSet.SEARCH_INDEX`.
INDEXED_KEY: Final = "indexed"
# The id of the store's folder in its archive.
ARCHIVE_KEY: Final = "archive"
# What `tiltyard claim-archive` last wrote to the mark in that folder.
ARCHIVE_CLAIM_KEY: Final = "archive-claim"
# It is there once all runs have been in `SortedSet.PACKING_QUEUE`, and says for which archive.
QUEUED_KEY: Final = "queued"
COPY_UNFINISHED_KEY: Final = "unfinished"

# The notes of a run. A backup copies all of them with the run.
# When the run ended, in milliseconds since the epoch.
FINISHED_NOTE: Final = "finished"
# When a host last had the run in memory, if that was long after its last commit. In the same unit.
USED_NOTE: Final = "used"
CLOCKS_NOTE: Final = "clocks"
ATTENDANCE_NOTE: Final = "attendance"
# How the run was made. See `directory.match_info`.
MATCH_NOTE: Final = "match"
# It is there once the run's rematch has been created.
REMATCHED_NOTE: Final = "rematched"
# Followed by a sequence: events that have yet to reach the feed.
EVENTS_NOTE: Final = "events "
# What the lobby shows of a public combat.
LOBBY_NOTE: Final = "lobby"
# Each of these is followed by a seat's id: the `claimId` that took the seat, its pass settings, and its
# request for a rematch.
CLAIM_NOTE: Final = "claim "
AUTO_PASS_NOTE: Final = "pass "
REMATCH_NOTE: Final = "rematch "
# Each of these is followed by a holder. See `directory.players`.
ALIAS_NOTE: Final = "alias "
PROFILE_NOTE: Final = "profile "
LOADOUT_NOTE: Final = "loadout "
# Each of these is followed by a holder: its token's generation, and the revocation that last raised it.
GENERATION_NOTE: Final = "generation "
REVOCATION_NOTE: Final = "revocation "

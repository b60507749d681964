"""Who plays each seat of a run. This is kept in notes, so erasing a player leaves the journal as it is."""

from msgspec import Struct, json
from msgspec.structs import astuple

from tiltyard_protocol.patch import Json
from tiltyard_server.stores.contents import ALIAS_NOTE, LOADOUT_NOTE, PROFILE_NOTE


class Player(Struct, frozen=True, array_like=True):
    # It stands for the `playerId`. See `directory.aliases`.
    alias: str | None = None
    profile: Json | None = None
    # In a mode with loadouts, it is None until the seat is taken. It is empty if the player brings nothing.
    loadout: Json | None = None

    def completed_by(self, other: "Player") -> "Player":
        """Take from `other` only what this one lacks."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Player(*(theirs if own is None else own for own, theirs in pairs))


NOBODY = Player()


def player_notes(holder: str, player: Player) -> dict[str, bytes]:
    fields = {ALIAS_NOTE: player.alias, PROFILE_NOTE: player.profile, LOADOUT_NOTE: player.loadout}
    return {prefix + holder: json.encode(value) for prefix, value in fields.items() if value is not None}


def read_players(notes: dict[str, bytes]) -> dict[str, Player]:
    """By holder: a seat, or the owner of a solo run."""
    prefixes = ALIAS_NOTE, PROFILE_NOTE, LOADOUT_NOTE
    holders = sorted({name.partition(" ")[2] for name in notes if name.startswith(prefixes)})
    return {
        holder: json.decode(
            b"[%s]" % b",".join(notes.get(prefix + holder, b"null") for prefix in prefixes), type=Player
        )
        for holder in holders
    }


def has_player_id(notes: dict[str, bytes]) -> bool:
    return any(name.startswith(ALIAS_NOTE) for name in notes)

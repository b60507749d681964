"""Loads a game from a pack, so that matches of it can be started."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from tiltyard_content.faults import InvalidPack, describe_unknown
from tiltyard_content.loader import UnreadablePack, load_pack
from tiltyard_content.revisions import decode_pack, encode_pack
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import Rules, compile_pack
from tiltyard_protocol.patch import Json

Folder = str | PathLike[str]


@lru_cache(maxsize=16)
def compile_revision(revision: bytes) -> Rules:
    """Rules cannot be pickled, so each process gets the revision's bytes and compiles them once."""
    return compile_pack(decode_pack(revision))


class Arena:
    """A loaded game: one encounter, or a mode's whole run, in one revision of a pack.

    If an encounter and a mode have the same id, `name` means the encounter unless the mode has a map.
    """

    def __init__(
        self,
        revision: bytes,
        name: str,
        options: Mapping[str, str] | None = None,
        loadouts: Mapping[str, Json] | None = None,
    ) -> None:
        self.revision, self.name, self.options = revision, name, dict(options or {})
        # By seat. Any other seat brings the mode's default.
        self.loadouts = dict(loadouts or {})
        mode = self.rules.modes.get(name)
        is_run = name not in self.rules.encounters or bool(mode and mode.spec.map_id)
        self.encounter_id = None if is_run else name
        self.mode_id = name if is_run else self.rules.encounters[name].spec.mode_id

    @cached_property
    def rules(self) -> Rules:
        return compile_revision(self.revision)

    def __reduce__(self) -> tuple[Any, ...]:
        return Arena, (self.revision, self.name, self.options, self.loadouts)


def load_arena(
    name: str, content: Folder | Iterable[Folder] | None = None, options: Mapping[str, str] | None = None
) -> Arena:
    """Look in the packs of `content`, or in the shipped ones. Raises `ValueError` or `UnreadablePack`."""
    folders = [content] if isinstance(content, str | PathLike) else list(content or ())
    # The pack with the game's name is the likeliest, so it is read first.
    shipped = sorted(shipped_packs(), key=lambda folder: folder.name != name)
    known_games: list[str] = []
    for folder in folders or shipped:
        loaded = load_pack(Path(folder))
        known_games += [mode.mode_id for mode in loaded.pack.modes]
        known_games += [encounter.encounter_id for encounter in loaded.pack.encounters]
        if name in known_games:
            try:
                return Arena(encode_pack(loaded.pack), name, options)
            except InvalidPack as error:
                raise UnreadablePack([loaded.locate(fault) for fault in error.faults]) from None
    raise ValueError(describe_unknown("encounter or mode", name, known_games))

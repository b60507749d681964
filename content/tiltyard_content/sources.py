"""A loaded pack with the source of each definition, so that a fault can name its file and path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from tiltyard_content.faults import Fault, JsonPath, format_path, name_first
from tiltyard_content.folders import KINDS
from tiltyard_content.schema import Pack
from tiltyard_content.validation import Validator

_UNKNOWN_NAME = re.compile(r"unknown ([^']*) '([^']+)'")
_LACKING = re.compile(r"unknown (value|attribute) '([^']+)'(?:; did you mean '([^']+)')?")
_ROW = re.compile(r"(?:row |cell [A-Z]+)(\d+)")
# The kinds of name that only a mode declares.
_NAMED_BY_MODES = ("zone", "zone for cards", "phase", "option")
_NO_MODE = (
    "the pack has no mode, and so no zones or phases; add one to modes/, or import one that is not abstract"
)
# By folder: what the compiler calls its definitions.
_NOUNS = {kind: struct.__struct_encode_fields__[0].removesuffix("Id") for kind, struct in KINDS.items()} | {
    "entities": "actor",
    "gambits": "gambit",
    "rewardPools": "reward pool",
    "actions": "action type",
}


class Origin(NamedTuple):
    """Where a value was written. A pack that came as one document has no file."""

    file: Path | None
    path: JsonPath = ()
    # The id of the definition in which it stands.
    owner: str = ""
    # For a value that `extends` has put together: where its parts were written.
    parts: Mapping[str | int, Origin] = {}
    # In a sheet: its cell or its row, such as "cell C4". `path` then starts at the row.
    place: str = ""

    def at(self, *path: str | int) -> Origin:
        origin = self
        for part in path:
            origin = origin.parts.get(part) or Origin(
                origin.file, (*origin.path, part), origin.owner, {}, origin.place
            )
        return origin

    def __str__(self) -> str:
        path = format_path(self.path)
        if self.place:
            path = f"{self.place}, {path[1:].removeprefix('.')}" if self.path else self.place
        return f"{self.file}: {path}" if self.file else path


class Heir(NamedTuple):
    """A definition that has a part from its base or its trait."""

    name: str
    origin: Origin
    how: Literal["inherited", "taken"] = "inherited"


class LocatedFault(NamedTuple):
    origin: Origin
    message: str
    # The definition in which it was found, if the value is not that one's own.
    heir: Heir | None = None


def describe_faults(faults: Iterable[LocatedFault]) -> Iterator[tuple[Path | None, str]]:
    """Each fault's file, and its line "file: $.path: message". A fault that many inherit has one line."""
    alike: dict[tuple[str, str], list[LocatedFault]] = {}
    for fault in faults:
        alike.setdefault((str(fault.origin), fault.message), []).append(fault)
    for same in alike.values():
        origin, message, _ = same[0]
        heirs = [one.heir for one in same if one.heir]
        if len(heirs) < len(same):
            yield origin.file, f"{origin}: {message}"
        else:
            yield _describe_inherited(origin, message, heirs)


def _describe_inherited(origin: Origin, message: str, heirs: list[Heir]) -> tuple[Path | None, str]:
    """What a row of a sheet lacks is told of that row, and not of the formula that needs it."""
    heirs.sort(key=lambda heir: reading_order(str(heir.origin)) if heir.origin.place else ("", 0))
    first = heirs[0]
    note = f"{first.how} by {name_first([heir.name for heir in heirs])}"
    if not first.origin.place:
        return origin.file, f"{origin}: {message} ({note})"
    if not (lacking := _LACKING.match(message)):
        return origin.file, f"{origin}: {message} ({note}; see {first.origin})"
    row, field = first.origin, f"{lacking[1]}s"
    cell = row.at(field, lacking[3] or lacking[2])
    if (cell.file, cell.owner) != (row.file, row.owner) or cell.place == row.place:
        cell = row._replace(path=(field, lacking[2]))
    return cell.file, f"{cell}: {message} (read at {origin}, which is {note})"


def reading_order(line: str) -> tuple[str, int]:
    """The file that a line starts with, and in a sheet the row."""
    file, _, rest = line.partition(": ")
    row = _ROW.match(rest)
    return file, int(row[1]) if row else 0


class Source(NamedTuple):
    """Where a definition was written, and what its validator has left out of it."""

    origin: Origin
    validator: Validator

    def written_path(self, loaded_path: JsonPath) -> JsonPath:
        """Where a part of the loaded definition stood before it was validated."""
        path: JsonPath = ()
        for part in loaded_path:
            if path in self.validator.wrapped_pools:
                path = (*path, "resources")
            indexes = self.validator.original_indexes.get(path, ())
            path = (*path, indexes[part] if isinstance(part, int) and part < len(indexes) else part)
        return path

    def locate(self, fault: Fault) -> LocatedFault:
        """The fault's path is a written one."""
        origin, own = self.origin.at(*fault.path), self.origin
        return LocatedFault(
            origin, fault.message, None if origin.owner == own.owner else Heir(own.owner, own)
        )


@dataclass
class LoadedPack:
    """With `problems`, `pack` is only the well-formed part of the folder."""

    pack: Pack
    problems: list[str]
    manifest: Source
    sources: dict[JsonPath, Source]
    # Every word in the dropped parts. A reference to one of them is not the designer's mistake.
    dropped_words: set[str]
    # By id: the folder of each definition that is only a base.
    abstract_kinds: dict[str, str]
    # By name: the bytes of each image, or None if a document has only named it.
    images: dict[str, bytes | None] = field(default_factory=dict)
    # Why the other paths in `presentation.image` name no image. They stay in the pack as they are.
    image_faults: list[LocatedFault] = field(default_factory=list)
    # By language, owner and text: where each translation is written, but for imported ones.
    translations: dict[tuple[str, str, str], Origin] = field(default_factory=dict)
    # If its imports are written in other languages: by language, all that the packs in that one write.
    texts_by_language: dict[str, set[str]] = field(default_factory=dict)

    def locate(self, fault: Fault) -> str:
        """The fault as "file: $.path: message"."""
        return self.locate_all([fault])[0]

    def locate_all(self, faults: Iterable[Fault]) -> list[str]:
        return [line for _, line in describe_faults(one for fault in faults for one in self._places(fault))]

    def place(self, fault: Fault) -> LocatedFault:
        source, path = self._find_source(fault.path)
        return source.locate(Fault(path, self._with_note_on_base(fault.message)))

    def all_problems(self, faults: Iterable[Fault] = ()) -> list[str]:
        """Its own and the compiler's `faults`, by file and row."""
        located = self.locate_all(fault for fault in faults if not self.is_follow_on_fault(fault))
        return sorted(self.problems + located, key=reading_order)

    def is_follow_on_fault(self, fault: Fault) -> bool:
        """Whether the fault may be only a consequence of dropping a malformed part."""
        source, path = self._find_source(fault.path)
        unknown_name = _UNKNOWN_NAME.match(fault.message)
        if not unknown_name:
            return path in source.validator.incomplete
        word = unknown_name[2]
        if self.problems and self._is_for_lack_of_mode(fault):
            return True
        # The compiler makes some names from an id, as in "card:strike+1" and "resource.health".
        return not self.dropped_words.isdisjoint([word, re.sub(r"^\w+[:.]|\+\d+$", "", word)])

    def _places(self, fault: Fault) -> list[LocatedFault]:
        if self._is_for_lack_of_mode(fault):
            return [LocatedFault(self.manifest.origin, _NO_MODE)]
        placed = self.place(fault)
        takers = [Heir(name, self._find_source(path)[0].origin, "taken") for name, path in fault.takers]
        return [placed._replace(heir=taker) for taker in takers] or [placed]

    def _is_for_lack_of_mode(self, fault: Fault) -> bool:
        unknown = _UNKNOWN_NAME.match(fault.message)
        return bool(unknown and unknown[1] in _NAMED_BY_MODES and not self.pack.modes)

    def _with_note_on_base(self, message: str) -> str:
        unknown = _UNKNOWN_NAME.match(message)
        if not unknown or not (kind := self.abstract_kinds.get(unknown[2])):
            return message
        if not {_NOUNS[kind], "definition", "action", "name"}.isdisjoint(unknown[1].split(" or ")):
            return f"{message} ({kind}/{unknown[2]} is abstract, so only `extends` can name it)"
        return message

    def _find_source(self, path: JsonPath) -> tuple[Source, JsonPath]:
        source = self.sources.get(path[:2])
        return (source, source.written_path(path[2:])) if source else (self.manifest, path)

"""A loaded pack with the source of each definition, so that a fault can name its file and path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tiltyard_content.faults import Fault, JsonPath, format_path, name_first
from tiltyard_content.schema import Pack
from tiltyard_content.validation import Validator

_UNKNOWN_NAME = re.compile(r"unknown ([^']*) '([^']+)'")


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


class LocatedFault(NamedTuple):
    origin: Origin
    message: str
    # The definition in which it was found, if that has only inherited the value.
    heir: str = ""


def describe_faults(faults: Iterable[LocatedFault]) -> Iterator[tuple[Path | None, str]]:
    """Each fault's file, and its line "file: $.path: message". A fault that many inherit has one line."""
    heirs: dict[tuple[Path | None, str], list[str]] = {}
    for origin, message, heir in faults:
        heirs.setdefault((origin.file, f"{origin}: {message}"), []).append(heir)
    for (file, line), ids in heirs.items():
        note = "" if "" in ids else f" (inherited by {name_first(ids)})"
        yield file, line + note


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
        origin, own_id = self.origin.at(*fault.path), self.origin.owner
        return LocatedFault(origin, fault.message, "" if origin.owner == own_id else own_id)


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

    def locate(self, fault: Fault) -> str:
        """The fault as "file: $.path: message"."""
        return self.locate_all([fault])[0]

    def locate_all(self, faults: Iterable[Fault]) -> list[str]:
        return [line for _, line in describe_faults(map(self.place, faults))]

    def place(self, fault: Fault) -> LocatedFault:
        source, path = self._find_source(fault.path)
        return source.locate(Fault(path, self._with_note_on_base(fault.message)))

    def all_problems(self, faults: Iterable[Fault] = ()) -> list[str]:
        """Its own and the compiler's `faults`, by file."""
        located = self.locate_all(fault for fault in faults if not self.is_follow_on_fault(fault))
        return sorted(self.problems + located, key=lambda line: line.partition(": ")[0])

    def is_follow_on_fault(self, fault: Fault) -> bool:
        """Whether the fault may be only a consequence of dropping a malformed part."""
        source, path = self._find_source(fault.path)
        unknown_name = _UNKNOWN_NAME.match(fault.message)
        if not unknown_name:
            return path in source.validator.incomplete
        what, word = unknown_name.groups()
        if self.problems and not self.pack.modes and what in ("zone", "phase"):
            return True
        # The compiler makes some names from an id, as in "card:strike+1" and "resource.health".
        return not self.dropped_words.isdisjoint([word, re.sub(r"^\w+[:.]|\+\d+$", "", word)])

    def _with_note_on_base(self, message: str) -> str:
        if (unknown := _UNKNOWN_NAME.match(message)) and (kind := self.abstract_kinds.get(unknown[2])):
            return f"{message} ({kind}/{unknown[2]} is abstract, so only `extends` can name it)"
        return message

    def _find_source(self, path: JsonPath) -> tuple[Source, JsonPath]:
        source = self.sources.get(path[:2])
        return (source, source.written_path(path[2:])) if source else (self.manifest, path)

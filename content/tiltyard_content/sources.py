"""A loaded pack with the source of each definition, so that a fault can name its file and path."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tiltyard_content.faults import Fault, JsonPath
from tiltyard_content.schema import Pack
from tiltyard_content.validation import Validator


@dataclass
class SourceFile:
    """A file of a pack, with the faults that its validator found."""

    file: Path
    document: Any = None
    validator: Validator = field(default_factory=Validator)
    # The paths of the dropped parts, and of their parents.
    incomplete: set[JsonPath] = field(default_factory=set)

    def format_fault(self, fault: Fault) -> str:
        return f"{self.file}: {fault}"


class Origin(NamedTuple):
    """Where a definition was written."""

    source: SourceFile
    path: JsonPath

    def path_in_file(self, subpath: JsonPath) -> JsonPath:
        """Where a part of the loaded definition stands in the file."""
        validator, path = self.source.validator, self.path
        for part in subpath:
            if path in validator.wrapped_pools:
                path = (*path, "resources")
            indexes = validator.original_indexes.get(path, ())
            path = (*path, indexes[part] if isinstance(part, int) and part < len(indexes) else part)
        return path


@dataclass
class LoadedPack:
    """With `problems`, `pack` is only the well-formed part of the folder."""

    pack: Pack
    problems: list[str]
    manifest: Origin
    origins: dict[JsonPath, Origin]
    # Every word in the dropped parts. A reference to one of them is not the designer's mistake.
    dropped_words: set[str]

    def locate(self, fault: Fault) -> str:
        """The fault as "file: $.path: message"."""
        source, path = self._find_source(fault.path)
        return source.format_fault(Fault(path, fault.message))

    def all_problems(self, faults: Iterable[Fault] = ()) -> list[str]:
        """Its own and the compiler's `faults`, by file."""
        located = [self.locate(fault) for fault in faults if not self.is_follow_on_fault(fault)]
        return sorted(self.problems + located, key=lambda line: line.partition(": ")[0])

    def is_follow_on_fault(self, fault: Fault) -> bool:
        """Whether the fault may be only a consequence of dropping a malformed part."""
        source, path = self._find_source(fault.path)
        unknown_name = re.match(r"unknown ([^']*) '([^']+)'", fault.message)
        if not unknown_name:
            return path in source.incomplete
        what, word = unknown_name.groups()
        if self.problems and not self.pack.modes and what in ("zone", "phase"):
            return True
        # The compiler makes some names from an id, as in "card:strike+1" and "resource.health".
        return not self.dropped_words.isdisjoint([word, re.sub(r"^\w+[:.]|\+\d+$", "", word)])

    def _find_source(self, path: JsonPath) -> tuple[SourceFile, JsonPath]:
        origin = self.origins.get(path[:2])
        return (origin.source, origin.path_in_file(path[2:])) if origin else (self.manifest.source, path)

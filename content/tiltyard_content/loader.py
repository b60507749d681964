"""Reads a pack's folder, and remembers where each definition came from."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import msgspec

from tiltyard_content.faults import Fault, JsonPath, path_text
from tiltyard_content.folders import (
    JSON_SUFFIXES,
    KINDS,
    MANIFEST,
    MAX_BYTES,
    TooLarge,
    id_from_name,
    list_files,
)
from tiltyard_content.schema import Pack
from tiltyard_content.shapes import MISFIT, Fitting, shape_of
from tiltyard_content.syntax import BadSyntax, duplicate_keys, parse, words_in


class UnreadablePack(Exception):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


@dataclass
class Source:
    """A file, and what was wrong with its shape."""

    file: Path
    document: Any = None
    fitting: Fitting = field(default_factory=Fitting)
    # The parts that were left out, and those that held them.
    incomplete: set[JsonPath] = field(default_factory=set)

    def line(self, fault: Fault) -> str:
        return f"{self.file}: {fault}"


class Origin(NamedTuple):
    source: Source
    path: JsonPath

    def follow(self, below: JsonPath) -> JsonPath:
        """Where a part of the loaded definition stands in the file."""
        fitting, path = self.source.fitting, self.path
        for part in below:
            if path in fitting.wrapped:
                path = (*path, "resources")
            kept = fitting.kept.get(path, ())
            path = (*path, kept[part] if isinstance(part, int) and part < len(kept) else part)
        return path


@dataclass
class LoadedPack:
    """With `problems`, `pack` is only the well-formed part of the folder."""

    pack: Pack
    problems: list[str]
    manifest: Origin
    origins: dict[JsonPath, Origin]
    # The words of the parts that were left out.
    lost_words: set[str]

    def locate(self, fault: Fault) -> str:
        """The fault as "file: $.path: message"."""
        source, path = self._place(fault.path)
        return source.line(Fault(path, fault.message))

    def is_echo(self, fault: Fault) -> bool:
        """Whether a fault may only follow from a malformed part's having been left out."""
        source, path = self._place(fault.path)
        missed = re.match(r"unknown ([^']*) '([^']+)'", fault.message)
        if not missed:
            return path in source.incomplete
        what, word = missed.groups()
        if self.problems and not self.pack.modes and what in ("zone", "phase"):
            return True
        # The compiler makes some names from an id, as in "card:strike+1" and "resource.health".
        return not self.lost_words.isdisjoint([word, re.sub(r"^\w+[:.]|\+\d+$", "", word)])

    def _place(self, path: JsonPath) -> tuple[Source, JsonPath]:
        origin = self.origins.get(path[:2])
        return (origin.source, origin.follow(path[2:])) if origin else (self.manifest.source, path)


def load_pack(folder: Path, max_bytes: int = MAX_BYTES) -> LoadedPack:
    """Raises UnreadablePack with every fault of syntax and shape. References are the compiler's to check."""
    loaded = salvage_pack(folder, max_bytes)
    if loaded.problems:
        raise UnreadablePack(loaded.problems)
    return loaded


def salvage_pack(folder: Path, max_bytes: int = MAX_BYTES) -> LoadedPack:
    """Loads as much as is well formed. Raises UnreadablePack only when there is nothing to go on with."""
    try:
        files, strays = list_files(folder, max_bytes)
    except TooLarge as error:
        raise UnreadablePack([f"{folder}: {error}"]) from None
    except OSError as error:
        raise UnreadablePack([f"{error.filename}: cannot read a pack's folder: {error.strerror}"]) from None
    reader = _Reader(folder)
    for path, reason in strays.items():
        reader.refuse(folder / path, reason)
    if not files:
        reader.problems.append(f"{folder}: no pack here: no {MANIFEST}, and no folder such as cards/")
        raise UnreadablePack(reader.problems)
    reader.read_manifest(present=Path(MANIFEST) in files)
    for path in files:
        if path.parts[0] in KINDS:
            reader.read_definitions(path)
    return reader.finish()


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []
        self.lost_words: set[str] = set()
        self.manifest = Source(folder / MANIFEST, {})
        self.heading: dict[str, Any] = {"packId": "unnamed"}
        self.found: dict[str, dict[str, tuple[Any, Origin]]] = {kind: {} for kind in KINDS}

    def refuse(self, file: Path, problem: str) -> None:
        self.problems.append(f"{file}: {problem}")
        with suppress(OSError):
            if file.is_file() and file.suffix.lower() in JSON_SUFFIXES:
                self.lost_words |= words_in(file.read_text(encoding="utf-8", errors="ignore"))

    def read_manifest(self, present: bool) -> None:
        source = self.manifest
        if present and not self._parse(source):
            return
        document = source.document
        if isinstance(document, dict):
            for kind in KINDS.keys() & document.keys():
                source.fitting.faults.append(Fault((kind,), f"definitions go in the folder {kind}/"))
                self.lost_words.update(_strings([document.pop(kind)]))
            document = {"packId": id_from_name(self.folder)} | document
        heading = source.fitting.fit(document, shape_of(Pack), ())
        if heading is not MISFIT:
            self.heading = heading
        self._report(source)

    def read_definitions(self, path: Path) -> None:
        kind, source = path.parts[0], Source(self.folder / path)
        if not self._parse(source):
            return
        names = KINDS[kind].__struct_encode_fields__
        for at, definition in _definitions(source, names):
            fitted = source.fitting.fit(definition, shape_of(KINDS[kind]), at)
            if fitted is MISFIT:
                continue
            id = fitted[names[0]]
            kept, first = self.found[kind].setdefault(id, (fitted, Origin(source, at)))
            if kept is not fitted:
                message = f"duplicate id {id!r}, also at {first.source.file}: {path_text(first.path)}"
                source.fitting.faults.append(Fault((*at, names[0]), message))
        self._report(source)

    def finish(self) -> LoadedPack:
        lists: dict[str, list[Any]] = {kind: [] for kind in KINDS}
        origins: dict[JsonPath, Origin] = {}
        for kind, by_id in self.found.items():
            for index, id in enumerate(sorted(by_id)):
                definition, origins[kind, index] = by_id[id]
                lists[kind].append(definition)
        pack = msgspec.convert(self.heading | lists, Pack)
        return LoadedPack(pack, self.problems, Origin(self.manifest, ()), origins, self.lost_words)

    def _parse(self, source: Source) -> bool:
        try:
            text = normalize("NFC", source.file.read_text(encoding="utf-8-sig"))
            source.document = parse(text)
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            problem = f"line {line}: not UTF-8 text; save the file as UTF-8"
        except BadSyntax as error:
            problem = str(error)
        else:
            source.fitting.faults += duplicate_keys(text)
            return True
        self.refuse(source.file, problem)
        return False

    def _report(self, source: Source) -> None:
        self.problems += map(source.line, source.fitting.faults)
        for path, value in source.fitting.left_out.items():
            source.incomplete |= {path, path[:-1]}
            self.lost_words.update(_strings([value, *path[-1:]]))


def _definitions(source: Source, fields: tuple[str, ...]) -> Iterator[tuple[JsonPath, Any]]:
    """A file holds one definition, a list of them, or an object of them by id."""
    document, id_field = source.document, fields[0]
    if isinstance(document, list):
        yield from (((index,), definition) for index, definition in enumerate(document))
    elif not isinstance(document, dict) or not _is_keyed(document, fields):
        yield (), document
    else:
        for id, definition in document.items():
            if isinstance(definition, dict):
                if definition.get(id_field, id) != id:
                    source.fitting.faults.append(Fault((id, id_field), f"differs from its key {id!r}"))
                yield (id,), definition | {id_field: id}
            elif id != "$schema":
                yield (id,), definition


def _is_keyed(document: dict[str, Any], fields: tuple[str, ...]) -> bool:
    keys = document.keys() - {"$schema"}
    entries = [key for key in keys if key not in fields and isinstance(document[key], dict)]
    return fields[0] not in keys and 2 * len(entries) >= len(keys)


def _strings(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from _strings(value)
        elif isinstance(value, dict):
            yield from _strings([*value, *value.values()])

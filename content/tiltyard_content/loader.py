"""Reads a pack's folder."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec

from tiltyard_content.faults import Fault, JsonPath, format_path
from tiltyard_content.folders import (
    JSON_SUFFIXES,
    KINDS,
    MANIFEST,
    MAX_BYTES,
    TooLarge,
    list_files,
    pack_id_for,
)
from tiltyard_content.schema import Pack
from tiltyard_content.shapes import shape_of
from tiltyard_content.sources import LoadedPack, Origin, SourceFile
from tiltyard_content.syntax import BadSyntax, duplicate_keys, parse, words_in
from tiltyard_content.validation import INVALID


class UnreadablePack(Exception):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def load_pack(folder: Path, max_bytes: int = MAX_BYTES) -> LoadedPack:
    """Raises UnreadablePack with every fault of syntax and shape. References are the compiler's to check."""
    loaded = load_valid_parts(folder, max_bytes)
    if loaded.problems:
        raise UnreadablePack(loaded.problems)
    return loaded


def load_valid_parts(folder: Path, max_bytes: int = MAX_BYTES) -> LoadedPack:
    """Loads as much as is well formed. Raises UnreadablePack only if no file can be listed."""
    try:
        files, rejected = list_files(folder, max_bytes)
    except TooLarge as error:
        raise UnreadablePack([f"{folder}: {error}"]) from None
    except OSError as error:
        raise UnreadablePack([f"{error.filename}: cannot read a pack's folder: {error.strerror}"]) from None
    reader = _PackReader(folder)
    for path, reason in rejected.items():
        reader.reject_file(folder / path, reason)
    if not files:
        reader.problems.append(f"{folder}: no pack here: no {MANIFEST}, and no folder such as cards/")
        raise UnreadablePack(reader.problems)
    reader.read_manifest(exists=Path(MANIFEST) in files)
    for path in files:
        if path.parts[0] in KINDS:
            reader.read_definitions(path)
    return reader.finish()


class _PackReader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []
        self.dropped_words: set[str] = set()
        self.manifest = SourceFile(folder / MANIFEST, {})
        self.manifest_fields: dict[str, Any] = {"packId": "unnamed"}
        self.definitions: dict[str, dict[str, tuple[Any, Origin]]] = {kind: {} for kind in KINDS}

    def reject_file(self, file: Path, problem: str) -> None:
        self.problems.append(f"{file}: {problem}")
        with suppress(OSError):
            if file.is_file() and file.suffix.lower() in JSON_SUFFIXES:
                self.dropped_words |= words_in(file.read_text(encoding="utf-8", errors="ignore"))

    def read_manifest(self, exists: bool) -> None:
        source = self.manifest
        if exists and not self._parse(source):
            return
        document = source.document
        if isinstance(document, dict):
            for kind in KINDS.keys() & document.keys():
                source.validator.faults.append(Fault((kind,), f"definitions go in the folder {kind}/"))
                self.dropped_words.update(_strings_in([document.pop(kind)]))
            document = {"packId": pack_id_for(self.folder)} | document
        manifest_fields = source.validator.validate(document, shape_of(Pack), ())
        if manifest_fields is not INVALID:
            self.manifest_fields = manifest_fields
        self._collect_faults(source)

    def read_definitions(self, path: Path) -> None:
        kind, source = path.parts[0], SourceFile(self.folder / path)
        if not self._parse(source):
            return
        names = KINDS[kind].__struct_encode_fields__
        for json_path, definition in _definitions_in(source, names):
            valid = source.validator.validate(definition, shape_of(KINDS[kind]), json_path)
            if valid is INVALID:
                continue
            id = valid[names[0]]
            kept, first = self.definitions[kind].setdefault(id, (valid, Origin(source, json_path)))
            if kept is not valid:
                message = f"duplicate id {id!r}, also at {first.source.file}: {format_path(first.path)}"
                source.validator.faults.append(Fault((*json_path, names[0]), message))
        self._collect_faults(source)

    def finish(self) -> LoadedPack:
        lists: dict[str, list[Any]] = {kind: [] for kind in KINDS}
        origins: dict[JsonPath, Origin] = {}
        for kind, by_id in self.definitions.items():
            for index, id in enumerate(sorted(by_id)):
                definition, origins[kind, index] = by_id[id]
                lists[kind].append(definition)
        pack = msgspec.convert(self.manifest_fields | lists, Pack)
        return LoadedPack(pack, self.problems, Origin(self.manifest, ()), origins, self.dropped_words)

    def _parse(self, source: SourceFile) -> bool:
        try:
            text = normalize("NFC", source.file.read_text(encoding="utf-8-sig"))
            source.document = parse(text)
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except UnicodeDecodeError as error:
            format_fault = error.object.count(b"\n", 0, error.start) + 1
            problem = f"line {format_fault}: not UTF-8 text; save the file as UTF-8"
        except BadSyntax as error:
            problem = str(error)
        else:
            source.validator.faults += duplicate_keys(text)
            return True
        self.reject_file(source.file, problem)
        return False

    def _collect_faults(self, source: SourceFile) -> None:
        self.problems += map(source.format_fault, source.validator.faults)
        for path, value in source.validator.dropped.items():
            source.incomplete |= {path, path[:-1]}
            self.dropped_words.update(_strings_in([value, *path[-1:]]))


def _definitions_in(source: SourceFile, fields: tuple[str, ...]) -> Iterator[tuple[JsonPath, Any]]:
    """A file holds one definition, a list of them, or an object of them by id."""
    document, id_field = source.document, fields[0]
    if isinstance(document, list):
        yield from (((index,), definition) for index, definition in enumerate(document))
    elif not isinstance(document, dict) or not _is_keyed_by_id(document, fields):
        yield (), document
    else:
        for id, definition in document.items():
            if isinstance(definition, dict):
                if definition.get(id_field, id) != id:
                    source.validator.faults.append(Fault((id, id_field), f"differs from its key {id!r}"))
                yield (id,), definition | {id_field: id}
            elif id != "$schema":
                yield (id,), definition


def _is_keyed_by_id(document: dict[str, Any], fields: tuple[str, ...]) -> bool:
    keys = document.keys() - {"$schema"}
    entries = [key for key in keys if key not in fields and isinstance(document[key], dict)]
    return fields[0] not in keys and 2 * len(entries) >= len(keys)


def _strings_in(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from _strings_in(value)
        elif isinstance(value, dict):
            yield from _strings_in([*value, *value.values()])

"""Reads a pack from its folder, or from one document."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec

from tiltyard_content.faults import Fault, JsonPath
from tiltyard_content.folders import (
    JSON_SUFFIXES,
    KINDS,
    LOCALES,
    MANIFEST,
    MAX_BYTES,
    NO_PACK,
    SHEET_SUFFIX,
    Listing,
    TooLarge,
    list_files,
    pack_id_for,
)
from tiltyard_content.images import FolderImages, ImageFinder, attach_images, sent_images
from tiltyard_content.imports import IMPORTS, ImportGraph, PackFolder, with_imported_presentation
from tiltyard_content.inheritance import ABSTRACT, EXTENDS, DefinitionId, Flattener, Written
from tiltyard_content.locales import LocaleReader, language_of
from tiltyard_content.schema import Pack
from tiltyard_content.shapes import shape_of
from tiltyard_content.sheets.reading import Sheet
from tiltyard_content.sheets.spellings import Spellings
from tiltyard_content.sources import LoadedPack, LocatedFault, Origin, Source, describe_faults, reading_order
from tiltyard_content.syntax import MAX_DEPTH, BadSyntax, duplicate_keys, parse, strings_in, words_in
from tiltyard_content.validation import INVALID, MISSING_FIELD, Validator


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
    """Loads as much as is well formed. Raises UnreadablePack only if it is too large, or has no files."""
    try:
        reader = _read_folder(folder, max_bytes)
        return reader.finish(FolderImages({pack: found.images for pack, found in reader.listings.items()}))
    except TooLarge as error:
        raise UnreadablePack([f"{folder}: {error}"]) from None


def load_document(
    text: str, max_bytes: int = MAX_BYTES, files: Mapping[str, bytes] | None = None
) -> LoadedPack:
    """Like `load_pack`, for one JSON object with a list for each kind. `files` are its images, by path."""
    reader = _PackReader(max_bytes)
    try:
        # It holds each file's definitions two levels down.
        reader.read_document(parse(normalize("NFC", text), MAX_DEPTH + 2))
        loaded = reader.finish(sent_images(files or {}))
    except (BadSyntax, TooLarge) as error:
        raise UnreadablePack([str(error)]) from None
    if problems := [*loaded.problems, *(line for _, line in describe_faults(loaded.image_faults))]:
        raise UnreadablePack(problems)
    return loaded


def load_as_written(folder: Path) -> dict[str, list[Written]]:
    """By kind: the definitions before `extends` is written out. Raises as `load_pack` does."""
    load_pack(folder)
    return {kind: list(by_id.values()) for kind, by_id in _read_folder(folder, MAX_BYTES).definitions.items()}


def written_in(folder: Path, definitions: Iterable[Written]) -> list[Written]:
    return [one for one in definitions if one.origin.file and one.origin.file.is_relative_to(folder)]


def _read_folder(folder: Path, max_bytes: int) -> "_PackReader":
    reader = _PackReader(max_bytes)
    graph = ImportGraph(folder, reader.open_folder)
    reader.faults += graph.faults
    if not graph.is_complete:
        raise UnreadablePack(reader.all_problems())
    *reader.imported, own = graph.packs.values()
    reader.manifest = own.manifest
    for pack in graph.packs.values():
        reader.read_files(pack.path)
    reader.read_sheets()
    for real, kinds in graph.abstract_kinds().items():
        reader.make_abstract(graph.packs[real].path, kinds)
    return reader


class _PackReader:
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        # By the folder of the pack, and of each one that it imports.
        self.listings: dict[Path, Listing] = {}
        self.imported: list[PackFolder] = []
        self.sheets: list[Sheet] = []
        self.locales = LocaleReader()
        # By file, in the order of reading.
        self.problems: dict[Path | None, list[str]] = {}
        self.faults: list[LocatedFault] = []
        self.dropped_words: set[str] = set()
        self.manifest = Written({"packId": "unnamed"}, Origin(None))
        self.definitions: dict[str, dict[str, Written]] = {kind: {} for kind in KINDS}

    def reject_file(self, file: Path, problem: str) -> None:
        self.problems[file] = [f"{file}: {problem}"]
        with suppress(OSError):
            if file.is_file() and file.suffix.lower() in JSON_SUFFIXES:
                self.dropped_words |= words_in(file.read_text(encoding="utf-8", errors="ignore"))

    def open_folder(self, folder: Path) -> Written:
        """Lists a pack's files, and gives its manifest. Raises UnreadablePack or TooLarge."""
        try:
            taken = sum(listing.size for listing in self.listings.values())
            listing = self.listings[folder] = list_files(folder, self.max_bytes, taken)
        except OSError as error:
            problem = f"{error.filename}: cannot read a pack's folder: {error.strerror}"
            raise UnreadablePack([problem]) from None
        for path, reason in listing.rejected.items():
            self.reject_file(folder / path, reason)
        if not listing.files:
            self.reject_file(folder, f"no pack here: {NO_PACK}")
            raise UnreadablePack(self.all_problems())
        return self._read_manifest(folder, exists=Path(MANIFEST) in listing.files)

    def read_files(self, folder: Path) -> None:
        for path in self.listings[folder].files:
            if path.suffix.lower() == SHEET_SUFFIX:
                self._open_sheet(path.parts[0], folder / path)
            elif path.parts[0] in KINDS:
                self.read_definitions(path.parts[0], folder / path)
            elif path.parts[0] == LOCALES and (written := self._parse(folder / path, may_be_empty=True)):
                # Its language is the name of the file, or of its folder.
                self.locales.add(path.parts[1] if path.parts[2:] else path.stem, written, folder)

    def read_sheets(self) -> None:
        """They come last, since their headers follow the way in which the whole pack spells its names."""
        if not self.sheets:
            return
        in_files = [written.value for by_id in self.definitions.values() for written in by_id.values()]
        spellings = Spellings(chain(in_files, *(sheet.texts() for sheet in self.sheets)))
        for sheet in self.sheets:
            for written in sheet.read(spellings):
                self._add(sheet.kind, written)
            self.faults += sheet.faults
            self.dropped_words |= sheet.dropped_words

    def make_abstract(self, folder: Path, kinds: set[str]) -> None:
        for kind in kinds:
            for written in written_in(folder / kind, self.definitions[kind].values()):
                written.value[ABSTRACT] = True

    def _open_sheet(self, kind: str, file: Path) -> None:
        try:
            self.sheets.append(Sheet(kind, file, file.read_bytes()))
        except OSError as error:
            self.reject_file(file, f"cannot be read: {error.strerror}")

    def _read_manifest(self, folder: Path, exists: bool) -> Written:
        origin = Origin(folder / MANIFEST)
        manifest = self._parse(folder / MANIFEST) if exists else None
        if exists and not manifest and IMPORTS in self.dropped_words:
            # Without its imports, the rest would be full of unknown names.
            raise UnreadablePack(self.all_problems())
        document = manifest.value if manifest else {}
        if isinstance(document, dict):
            for kind in KINDS.keys() & document.keys():
                self.faults.append(LocatedFault(origin.at(kind), f"definitions go in the folder {kind}/"))
                self.dropped_words.update(strings_in([document.pop(kind)]))
            if document.pop(LOCALES, None) is not None:
                self.faults.append(
                    LocatedFault(origin.at(LOCALES), f"translations go in the folder {LOCALES}/")
                )
            document = {"packId": pack_id_for(folder)} | document
        return Written(document, origin)

    def read_document(self, document: Any) -> None:
        self.manifest = Written(document, Origin(None))
        if isinstance(document, dict) and IMPORTS in document:
            # A document may come from a request, which must never make the server read a path.
            raise UnreadablePack([f"$.{IMPORTS}: only a pack's folder can import; list all the definitions"])
        for kind in KINDS:
            if isinstance(document, dict) and isinstance(document.get(kind), list):
                self._add_each(kind, self.manifest.at(kind))
                del document[kind]
        if isinstance(document, dict) and LOCALES in document:
            self.locales.add_each(self.manifest.at(LOCALES))
            del document[LOCALES]

    def read_definitions(self, kind: str, file: Path) -> None:
        """A file holds one definition, a list of them, or an object of them by id."""
        if (written := self._parse(file)) is None:
            return
        fields = KINDS[kind].__struct_encode_fields__
        if isinstance(written.value, list):
            self._add_each(kind, written)
        elif isinstance(written.value, dict) and _is_keyed_by_id(written.value, fields):
            for id, definition in written.value.items():
                if isinstance(definition, dict):
                    if definition.get(fields[0], id) != id:
                        origin = written.origin.at(id, fields[0])
                        self.faults.append(LocatedFault(origin, f"differs from its key {id!r}"))
                    self._add(kind, Written(definition | {fields[0]: id}, written.origin.at(id)))
                elif id != "$schema":
                    self._add(kind, written.at(id))
        else:
            self._add(kind, written)

    def finish(self, find_image: ImageFinder) -> LoadedPack:
        """Raises TooLarge."""
        flattener = Flattener(self.definitions, self.max_bytes, frozenset(self.dropped_words))
        flat = flattener.flatten()
        imported = [pack.manifest for pack in self.imported]
        for written in imported:
            self._validate(written, Pack)
        fields, manifest = self._validate(
            with_imported_presentation(self.manifest, imported, flattener), Pack
        )
        lists: dict[str, list[Any]] = {kind: [] for kind in KINDS}
        sources: dict[JsonPath, Source] = {}
        for kind, by_id in self.definitions.items():
            checked = {id: self._check(kind, one, flat[DefinitionId(kind, id)]) for id, one in by_id.items()}
            for id in sorted(checked):
                if found := checked[id]:
                    sources[kind, len(lists[kind])] = found[1]
                    lists[kind].append(found[0])
        fields = {"packId": "unnamed"} if fields is INVALID else fields
        self.locales.pass_to_heirs(flattener, flat, self.definitions)
        texts_by_language = self._texts_by_language()
        self.locales.offer(texts_by_language.keys() - {language_of(self.manifest)})
        pack = self.locales.add_to(msgspec.convert(fields | lists, Pack), self.manifest.origin)
        abstract_kinds = {
            id: kind
            for kind, by_id in self.definitions.items()
            for id, written in by_id.items()
            if written.value.get(ABSTRACT) is True
        }
        loaded = LoadedPack(pack, [], manifest, sources, self.dropped_words, abstract_kinds)
        loaded.texts_by_language = texts_by_language
        attach_images(loaded, find_image)
        self.faults += [*flattener.faults, *self.locales.faults]
        loaded.problems, loaded.translations = self.all_problems(), self.locales.origins(self.manifest.origin)
        return loaded

    def _texts_by_language(self) -> dict[str, set[str]]:
        manifests = [*(pack.manifest for pack in self.imported), self.manifest]
        by_folder = {one.origin.file.parent: language_of(one) for one in manifests if one.origin.file}
        if len(set(by_folder.values())) < 2:
            return {}
        texts: dict[str, set[str]] = {language: set() for language in by_folder.values()}
        for value, origin in chain(manifests, *(by_id.values() for by_id in self.definitions.values())):
            assert origin.file
            language = next(by_folder[folder] for folder in origin.file.parents if folder in by_folder)
            texts[language].update(strings_in([value]))
        return texts

    def all_problems(self) -> list[str]:
        by_file = {file: list(lines) for file, lines in self.problems.items()}
        for file, line in describe_faults(self.faults):
            by_file.setdefault(file, []).append(line)
        return [line for lines in by_file.values() for line in sorted(lines, key=reading_order)]

    def _parse(self, file: Path, may_be_empty: bool = False) -> Written | None:
        """A shell makes the empty file of `check --missing de > locales/de.json` before that runs."""
        try:
            text = normalize("NFC", file.read_text(encoding="utf-8-sig"))
            written = Written({} if may_be_empty and not text.strip() else parse(text), Origin(file))
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            problem = f"line {line}: not UTF-8 text; save the file as UTF-8"
        except BadSyntax as error:
            problem = str(error)
        else:
            self.problems[file] = [f"{file}: {fault}" for fault in duplicate_keys(text)]
            return written
        self.reject_file(file, problem)
        return None

    def _add_each(self, kind: str, written: Written) -> None:
        for index in range(len(written.value)):
            self._add(kind, written.at(index))

    def _add(self, kind: str, written: Written) -> None:
        id_field, is_object = KINDS[kind].__struct_encode_fields__[0], isinstance(written.value, dict)
        id = written.value.get(id_field) if is_object else None
        if not isinstance(id, str):
            # The validator says what is wrong with it.
            self._validate(written.without(EXTENDS, ABSTRACT) if is_object else written, KINDS[kind])
        elif first := self.definitions[kind].get(id):
            message = f"duplicate id {id!r}, also at {first.origin}"
            self.faults.append(LocatedFault(written.origin.at(id_field), message))
        else:
            self.definitions[kind][id] = Written(written.value, written.origin._replace(owner=id))

    def _check(self, kind: str, written: Written, flat: Written | None) -> tuple[Any, Source] | None:
        """The valid part of a definition, unless it has none or is only a base."""
        is_abstract = written.value.get(ABSTRACT, False)
        if not isinstance(is_abstract, bool):
            self.faults.append(LocatedFault(written.origin.at(ABSTRACT), "expected true or false"))
        if flat is None:
            self.dropped_words.update(strings_in([written.value]))
            return None
        valid, source = self._validate(flat, KINDS[kind], is_abstract is True, EXTENDS in written.value)
        return None if valid is INVALID or is_abstract is True else (valid, source)

    def _validate(
        self, written: Written, struct: type[msgspec.Struct], is_partial: bool = False, has_base: bool = False
    ) -> tuple[Any, Source]:
        source = Source(written.origin, Validator((IMPORTS,) if struct is Pack else (EXTENDS, ABSTRACT)))
        valid, faults = (
            source.validator.validate(written.value, shape_of(struct), ()),
            source.validator.faults,
        )
        if is_partial:
            # Its heirs may fill in what it lacks, and they note what is dropped.
            faults = [fault for fault in faults if not fault.message.startswith(MISSING_FIELD)]
        else:
            for path, value in source.validator.dropped.items():
                self.dropped_words.update(strings_in([value, *(written.origin.path + path)[-1:]]))
        self.faults += map(source.locate, map(_with_note_on_lists, faults) if has_base else faults)
        return valid, source


def _with_note_on_lists(fault: Fault) -> Fault:
    if fault.message.startswith(MISSING_FIELD) and fault.path and isinstance(fault.path[-1], int):
        return fault._replace(message=f"{fault.message}; a list replaces the base's, so give its items whole")
    return fault


def _is_keyed_by_id(document: dict[str, Any], fields: tuple[str, ...]) -> bool:
    keys = document.keys() - {"$schema"}
    entries = [key for key in keys if key not in fields and isinstance(document[key], dict)]
    return fields[0] not in keys and 2 * len(entries) >= len(keys)

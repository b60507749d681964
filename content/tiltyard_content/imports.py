"""Follows the `imports` of a pack's manifest to the folders of other packs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

from tiltyard_content.faults import describe_unknown
from tiltyard_content.folders import KINDS, MANIFEST, NO_PACK, TooLarge, is_pack
from tiltyard_content.inheritance import Flattener, Written
from tiltyard_content.schema import Pack
from tiltyard_content.schema.base import Spec
from tiltyard_content.shapes import shape_of
from tiltyard_content.shipped import shipped_packs
from tiltyard_content.sources import LocatedFault, Origin
from tiltyard_content.syntax import BadSyntax, parse
from tiltyard_content.validation import INVALID, Validator

IMPORTS = "imports"
MAX_IMPORTED_PACKS = 64

if TYPE_CHECKING:
    Kind = str
else:
    Kind = Literal[tuple(KINDS)]


class Import(Spec, frozen=True):
    """Another pack, whose definitions this one takes in."""

    pack: str
    """Its folder, such as `../base`, or the name of a shipped pack."""

    abstract: tuple[Kind, ...] = ()
    """Its folders, such as `modes`, whose definitions are only bases here."""


Imports = list[str | Import]


class PackFolder(NamedTuple):
    path: Path
    # Without `imports`.
    manifest: Written
    # By real path: each pack that it imports, and how.
    imports: dict[Path, Import]


class ImportGraph:
    """A pack and all that it imports. A folder that is imported twice counts once. Raises TooLarge."""

    def __init__(self, folder: Path, read_manifest: Callable[[Path], Written]) -> None:
        # By real path. Each comes after those that it imports.
        self.packs: dict[Path, PackFolder] = {}
        self.faults: list[LocatedFault] = []
        self.missing: list[Path] = []
        # Whether every import could be followed. If not, other faults would mostly be a result of that.
        self.is_complete = True
        self._read_manifest = read_manifest
        # The packs that are being read, with their paths as they are shown.
        self._chain: dict[Path, Path] = {}
        self._imported_by_id: dict[str, Path] = {}
        self._visit(folder, read_manifest(folder))

    def abstract_kinds(self) -> dict[Path, set[str]]:
        """By real path: the kinds that are abstract on every way by which a pack is imported."""
        kinds = {real: set(KINDS) for real in self.packs}
        kinds[next(reversed(kinds))].clear()
        for real, pack in reversed(self.packs.items()):
            for other, entry in pack.imports.items():
                kinds[other] &= kinds[real].union(entry.abstract)
        return kinds

    def _visit(self, folder: Path, manifest: Written) -> None:
        real, imports = _real_path(folder), {}
        self._chain[real] = folder
        if isinstance(manifest.value, dict) and IMPORTS in manifest.value:
            for entry, origin in self._entries(manifest.at(IMPORTS)):
                if (other := self._follow(folder, entry.pack, origin)) in imports:
                    self.faults.append(LocatedFault(origin, f"{entry.pack!r} is in this list already"))
                elif other:
                    imports[other] = entry
            manifest = manifest.without(IMPORTS)
        self.packs[real] = PackFolder(self._chain.pop(real), manifest, imports)

    def _entries(self, written: Written) -> list[tuple[Import, Origin]]:
        validator = Validator()
        valid = validator.validate(written.value, shape_of(Imports), ())
        for fault in validator.faults:
            self._refuse(written.origin.at(*fault.path), fault.message)
        if valid is INVALID or validator.faults:
            return []
        return [
            (Import(entry) if isinstance(entry, str) else entry, written.origin.at(index))
            for index, entry in enumerate(msgspec.convert(valid, Imports))
        ]

    def _follow(self, importer: Path, name: str, origin: Origin) -> Path | None:
        """The real path of the imported pack, unless it cannot be taken in."""
        if (folder := self._find(importer, name, origin)) is None:
            return None
        real = _real_path(folder)
        if real in self.packs:
            return real
        if real in self._chain:
            circle = list(self._chain.values())[list(self._chain).index(real) :]
            names = " imports ".join(map(str, [importer, *circle]))
            self.faults.append(LocatedFault(origin, f"the imports form a circle: {names}"))
            return None
        if len(self.packs) + len(self._chain) > MAX_IMPORTED_PACKS:
            raise TooLarge(f"a pack imports at most {MAX_IMPORTED_PACKS} others, with those that they import")
        manifest = self._read_manifest(folder)
        id = manifest.value.get("packId") if isinstance(manifest.value, dict) else None
        if isinstance(id, str) and (first := self._imported_by_id.setdefault(id, folder)) != folder:
            self._refuse(origin, f"{folder} and {first} are both the pack {id!r}; import only one of them")
            return None
        self._visit(folder, manifest)
        return real

    def _find(self, importer: Path, name: str, origin: Origin) -> Path | None:
        if is_shipped_name(name):
            shipped = {folder.name: folder for folder in shipped_packs()}
            if name not in shipped:
                hint = f"for a folder, write './{name}' or '../{name}'"
                self._refuse(origin, f"{describe_unknown('shipped pack', name, shipped)} ({hint})")
            return shipped.get(name)
        folder = importer / name.replace("\\", "/")
        if not is_pack(folder):
            self.missing.append(folder)
            shown = os.path.normpath(folder)
            is_there = os.path.isdir(folder)
            self._refuse(
                origin, f"{shown} is no pack: {NO_PACK}" if is_there else f"there is no folder {shown}"
            )
            return None
        # After a link, `..` leads elsewhere than the short path says.
        short, real = Path(os.path.normpath(folder)), _real_path(folder)
        return short if _real_path(short) == real else real

    def _refuse(self, origin: Origin, message: str) -> None:
        self.faults.append(LocatedFault(origin, message))
        self.is_complete = False


def is_shipped_name(name: str) -> bool:
    return not name.startswith(".") and "/" not in name and "\\" not in name


def read_imports(folder: Path) -> ImportGraph:
    """It reads only the manifests, and passes over their faults. Raises TooLarge."""
    return ImportGraph(folder, _read_manifest_quietly)


def with_imported_presentation(manifest: Written, imported: list[Written], flattener: Flattener) -> Written:
    """An imported pack's hints, such as the names of its tags, are a base of the importer's."""
    layers = [
        one.without(*one.value.keys() - {"presentation"})
        for one in [*imported, manifest]
        if isinstance(one.value, dict) and isinstance(one.value.get("presentation"), dict)
    ]
    if not layers or not isinstance(manifest.value, dict):
        return manifest
    if not isinstance(manifest.value.get("presentation", {}), dict):
        return manifest
    merged = layers[0]
    for layer in layers[1:]:
        merged = flattener.extend(merged, layer, Pack)
    origin = manifest.origin._replace(parts={"presentation": merged.origin.at("presentation")})
    return Written(manifest.value | merged.value, origin)


def _read_manifest_quietly(folder: Path) -> Written:
    file = folder / MANIFEST
    try:
        value: Any = parse(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    except (OSError, UnicodeDecodeError, BadSyntax):
        value = {}
    return Written(value, Origin(file))


def _real_path(folder: Path) -> Path:
    # Unlike `Path.resolve`, it does not raise for a loop of links.
    return Path(os.path.realpath(folder))

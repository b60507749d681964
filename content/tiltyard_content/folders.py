"""Which files of a pack's folder are content."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from tiltyard_content.faults import unknown
from tiltyard_content.schema import Pack

MANIFEST = "pack.json"
# Written by `tiltyard new` for editors.
EDITOR_SCHEMA = "pack.schema.json"
MAX_BYTES = 8 * 2**20
MAX_ENTRIES = 10_000
MAX_FOLDER_DEPTH = 8

# The folder of each list of a Pack, and the type of the definitions in it.
KINDS: dict[str, type[msgspec.Struct]] = {
    field.encode_name: field.type.__args__[0] for field in msgspec.structs.fields(Pack) if field.default == ()
}

JSON_SUFFIXES = (".json", ".json5", ".jsonc")
_BACKUPS = ("~", "#", ".bak", ".orig", ".swp", ".tmp")
_NOTES = ("readme", "license", "licence", "changelog")
_SYSTEM = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")


class TooLarge(Exception):
    pass


class Listing(NamedTuple):
    """Paths from the pack's folder. `strays` has the reason why each cannot be read as content."""

    files: list[Path]
    strays: dict[Path, str]


def id_from_name(folder: Path) -> str:
    return re.sub(r"[^\w.-]|[^\0-\uffff]", "_", folder.resolve().name)[:80]


def list_files(folder: Path, max_bytes: int = MAX_BYTES) -> Listing:
    """Raises TooLarge or OSError. Other files, such as art, may lie anywhere but in a kind's folder."""
    listing = Listing([], {})
    size = 0
    for count, path in enumerate(_walk(folder, Path())):
        if count >= MAX_ENTRIES:
            raise TooLarge(f"a pack holds at most {MAX_ENTRIES} files and folders")
        top, is_json = path.parts[0], path.suffix.lower() in JSON_SUFFIXES
        if (folder / path).is_dir():
            continue
        is_file = (folder / path).is_file()
        size += (folder / path).stat().st_size if is_json and is_file else 0
        if is_json and (top in KINDS or top == MANIFEST):
            if is_file:
                listing.files.append(path)
            else:
                listing.strays[path] = "not a regular file, or a link to nothing"
        elif top in KINDS:
            listing.strays[path] = "not read, as its name does not end in .json"
        elif is_json and len(path.parts) > 1:
            listing.strays[path] = unknown("folder", top, KINDS)
        elif is_json and top != EDITOR_SCHEMA:
            places = [MANIFEST, *(f"{kind}/{top}" for kind in KINDS if kind.lower() == path.stem.lower())]
            listing.strays[path] = f"definitions go in a folder by kind: {unknown('file', top, places[-1:])}"
        if size > max_bytes:
            raise TooLarge(f"a pack holds at most {max_bytes / 2**20:.3g} MiB of JSON")
    return listing


def _walk(folder: Path, below: Path) -> Iterator[Path]:
    if len(below.parts) > MAX_FOLDER_DEPTH:
        raise TooLarge(f"{below.as_posix()}: folders nest at most {MAX_FOLDER_DEPTH} deep")
    for name in sorted(os.listdir(folder / below)):
        if not _is_clutter(name.lower()):
            yield below / name
            if (folder / below / name).is_dir():
                yield from _walk(folder, below / name)


def _is_clutter(name: str) -> bool:
    is_note = (name.startswith(_NOTES) and not name.endswith(JSON_SUFFIXES)) or name.endswith(".md")
    return is_note or name.startswith(".") or name.endswith(_BACKUPS) or name in _SYSTEM

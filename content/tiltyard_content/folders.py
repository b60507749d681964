"""Which files of a pack's folder are content."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema import Pack

MANIFEST = "pack.json"
LOCALES = "locales"
NO_PACK = f"no {MANIFEST}, and no folder such as cards/"
# Written by `tiltyard new` for editors.
EDITOR_SCHEMA = "pack.schema.json"
MAX_BYTES = 8 * 2**20
MAX_ENTRIES = 10_000
MAX_FOLDER_DEPTH = 8

# Each list of a Pack has a folder. By that folder's name: the type of the definitions in it.
KINDS: dict[str, type[msgspec.Struct]] = {
    field.encode_name: field.type.__args__[0] for field in msgspec.structs.fields(Pack) if field.default == ()
}
# By a kind, such as "rewardPools": its list's attribute of a Pack.
ATTRIBUTE_OF_KIND = {
    field.encode_name: field.name for field in msgspec.structs.fields(Pack) if field.encode_name in KINDS
}

JSON_SUFFIXES = (".json", ".json5", ".jsonc")
SHEET_SUFFIX = ".csv"
IMAGE_SUFFIXES = (".png", ".webp", ".jpg", ".jpeg", ".svg")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".tsv")
_BACKUP_SUFFIXES = ("~", "#", ".bak", ".orig", ".swp", ".tmp")
_NOTE_PREFIXES = ("readme", "license", "licence", "changelog")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")


class TooLarge(Exception):
    pass


class Listing(NamedTuple):
    """Paths are relative to the pack's folder. `rejected` says why each file there cannot be read."""

    files: list[Path]
    rejected: dict[Path, str]
    # Only those that a definition names are read.
    images: list[Path]
    # The bytes of its JSON and sheets.
    size: int = 0


def pack_id_for(folder: Path) -> str:
    return re.sub(r"[^\w.-]|[^\0-\uffff]", "_", folder.resolve().name)[:80]


def is_pack(folder: Path) -> bool:
    return os.path.isfile(folder / MANIFEST) or any(os.path.isdir(folder / one) for one in [*KINDS, LOCALES])


def list_files(folder: Path, max_bytes: int = MAX_BYTES, taken: int = 0) -> Listing:
    """Raises TooLarge or OSError. Other files may lie anywhere but in a kind's folder.

    `taken` is how much of `max_bytes` the other folders of a pack with imports have.
    """
    listing = Listing([], {}, [])
    size = 0
    for count, path in enumerate(_walk(folder, Path())):
        if count >= MAX_ENTRIES:
            raise TooLarge(f"a pack holds at most {MAX_ENTRIES} files and folders")
        top, is_json = path.parts[0], path.suffix.lower() in JSON_SUFFIXES
        if (folder / path).is_dir():
            continue
        is_file = (folder / path).is_file()
        is_sheet = top in KINDS and path.suffix.lower() == SHEET_SUFFIX
        size += (folder / path).stat().st_size if (is_json or is_sheet) and is_file else 0
        if is_sheet or (is_json and (top in KINDS or top in (MANIFEST, LOCALES))):
            if is_file:
                listing.files.append(path)
            else:
                listing.rejected[path] = "not a regular file, or a link to nothing"
        elif is_file and path.suffix.lower() in IMAGE_SUFFIXES:
            listing.images.append(path)
        elif top in KINDS and path.suffix.lower() in _WORKBOOK_SUFFIXES:
            listing.rejected[path] = f"not read; save it as CSV UTF-8, and keep this file outside {top}/"
        elif top in KINDS:
            listing.rejected[path] = "not read, as its name does not end in .json or .csv"
        elif is_json and len(path.parts) > 1:
            listing.rejected[path] = describe_unknown("folder", top, [*KINDS, LOCALES])
        elif is_json and top != EDITOR_SCHEMA:
            expected = [MANIFEST, *(f"{kind}/{top}" for kind in KINDS if kind.lower() == path.stem.lower())]
            listing.rejected[path] = (
                f"definitions go in a folder by kind: {describe_unknown('file', top, expected[-1:])}"
            )
        if taken + size > max_bytes:
            raise TooLarge(f"a pack holds at most {max_bytes / 2**20:.3g} MiB of JSON")
    return listing._replace(size=size)


def find_unread_files(folder: Path) -> Iterator[str]:
    """A warning for each file that seems meant as a translation or a sheet. Others are the user's own."""
    for path in _walk(folder, Path()):
        if path.parts[0] == LOCALES:
            if (folder / path).is_file() and path.suffix.lower() not in JSON_SUFFIXES + IMAGE_SUFFIXES:
                yield f"{path.as_posix()} is not read, as its name does not end in .json"
        elif path.suffix.lower() == SHEET_SUFFIX and path.parts[0] not in KINDS:
            for kind in KINDS:
                if Path(path.parts[0]).stem.lower() in (kind.lower(), kind.lower()[:-1]):
                    yield f"{path.as_posix()} is not read; a sheet of {kind} goes in the folder {kind}/"


def _walk(folder: Path, relative: Path) -> Iterator[Path]:
    if len(relative.parts) > MAX_FOLDER_DEPTH:
        raise TooLarge(f"{relative.as_posix()}: folders nest at most {MAX_FOLDER_DEPTH} deep")
    for name in sorted(os.listdir(folder / relative)):
        if not _is_ignored(name.lower()):
            yield relative / name
            if (folder / relative / name).is_dir() and not _is_other_pack(folder, relative / name):
                yield from _walk(folder, relative / name)


def _is_other_pack(folder: Path, relative: Path) -> bool:
    return relative.parts[0] not in KINDS and (folder / relative / MANIFEST).is_file()


def _is_ignored(name: str) -> bool:
    if name.endswith(SHEET_SUFFIX):
        # Excel marks an open file with one whose name starts with ~$.
        return name.startswith((".", "~$")) or name.removesuffix(SHEET_SUFFIX) in _NOTE_PREFIXES
    is_note = (
        name.startswith(_NOTE_PREFIXES) and not name.endswith(JSON_SUFFIXES + IMAGE_SUFFIXES)
    ) or name.endswith(".md")
    return is_note or name.startswith(".") or name.endswith(_BACKUP_SUFFIXES) or name in _SYSTEM_FILES

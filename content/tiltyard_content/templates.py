"""Starts a new pack as a copy of the starter or of another pack."""

import os
import re
import shutil
from pathlib import Path

from tiltyard_content.editors import write_schemas
from tiltyard_content.faults import describe_unknown
from tiltyard_content.folders import MANIFEST, pack_id_for
from tiltyard_content.imports import is_shipped_name, read_imports
from tiltyard_content.loader import load_pack
from tiltyard_content.shipped import shipped_packs
from tiltyard_content.syntax import replace_texts

STARTER = Path(__file__).parent / "starter"


class CannotCopy(Exception):
    pass


def find_template(name: str) -> Path:
    """A shipped pack by its name, or else a pack's folder."""
    shipped = {folder.name: folder for folder in shipped_packs()}
    if name in shipped:
        return shipped[name]
    if Path(name).is_dir():
        return Path(name)
    raise CannotCopy(f"{describe_unknown('pack', name, shipped)}\nThe shipped packs: {', '.join(shipped)}")


def copy_pack(template: Path, folder: Path) -> None:
    """Raises CannotCopy, UnreadablePack or OSError. `folder` may hold hidden files, such as .git."""
    if folder.exists() and not (folder.is_dir() and all(_may_stay(path) for path in folder.iterdir())):
        raise CannotCopy(f"{folder} exists and is not an empty folder; nothing was written")
    if folder.resolve().is_relative_to(template.resolve()):
        raise CannotCopy(f"{folder} lies inside the pack that it would copy")
    old_id = load_pack(template).pack.pack_id
    ignore = shutil.ignore_patterns(".*")
    shutil.copytree(template, folder, ignore=ignore, copy_function=shutil.copyfile, dirs_exist_ok=True)
    if (folder / MANIFEST).exists():
        id_pattern = rf"""(packId["']?\s*:\s*["']){re.escape(old_id)}"""
        text = (folder / MANIFEST).read_text(encoding="utf-8")
        (folder / MANIFEST).write_text(
            re.sub(id_pattern, rf"\g<1>{pack_id_for(folder)}", text), encoding="utf-8"
        )
    _redirect_imports(template, folder)
    write_schemas(folder)


def _redirect_imports(template: Path, copy: Path) -> None:
    """Each pack of the copy imports the same folders as before, except those that were copied with it."""
    old_root, new_root = template.resolve(), copy.resolve()
    for real, pack in read_imports(template).packs.items():
        if not real.is_relative_to(old_root):
            continue
        folder = new_root / real.relative_to(old_root)
        paths = {
            entry.pack: _path_from(folder, other)
            for other, entry in pack.imports.items()
            if not is_shipped_name(entry.pack) and not other.is_relative_to(old_root)
        }
        if paths and (folder / MANIFEST).exists():
            text = (folder / MANIFEST).read_text(encoding="utf-8")
            (folder / MANIFEST).write_text(replace_texts(text, paths), encoding="utf-8")


def _path_from(folder: Path, other: Path) -> str:
    # On Windows, no relative path leads to another drive.
    path = Path(os.path.relpath(other, folder) if other.drive == folder.drive else other).as_posix()
    return f"./{path}" if is_shipped_name(path) else path


def _may_stay(path: Path) -> bool:
    return path.name.startswith(".") and path.name != ".schemas"

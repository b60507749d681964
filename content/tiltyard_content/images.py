"""A pack's art. A revision names each image by its hash, so revisions share their images."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from hashlib import sha256
from math import ceil
from os.path import realpath
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from xml.parsers import expat

from tiltyard_content.faults import Fault, UnknownWords
from tiltyard_content.folders import TooLarge
from tiltyard_content.presentation import is_image_path, presentations
from tiltyard_content.schema import Pack
from tiltyard_content.sources import LoadedPack

MAX_IMAGE_BYTES = 2 * 2**20
MAX_ART_BYTES = 128 * 2**20
MEDIA_TYPES = {"png": "image/png", "webp": "image/webp", "jpg": "image/jpeg", "svg": "image/svg+xml"}
# What the loader puts in place of an image's path.
IMAGE_NAME = re.compile(rf"[0-9a-f]{{64}}\.({'|'.join(MEDIA_TYPES)})")

_SIGNATURES = {"png": rb"\x89PNG\r\n\x1a\n", "webp": rb"RIFF....WEBP", "jpg": rb"\xff\xd8\xff"}
_PNG_END, _JPEG_END = b"IEND\xaeB`\x82", b"\xff\xd9"
_JPEG_METADATA = re.compile(rb"\xff[\xe0-\xef\xfe](..)", re.DOTALL)
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_DRAWING_A_LINK = {f"{_SVG_NAMESPACE} {name}" for name in ("image", "use", "feImage")}


class BadImage(Exception):
    pass


class Image(NamedTuple):
    # Its hash, a dot and a key of `MEDIA_TYPES`.
    name: str
    # None for one that a document names by its hash, and that a server must have already.
    data: bytes | None


# From the file in which a path is written, and that path. Raises BadImage.
ImageFinder = Callable[[Path | None, str], Image]


def read_image(data: bytes) -> Image:
    """Its bytes tell its type, whatever its file is called. Raises BadImage."""
    _require_size(len(data))
    kind = next((kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), "svg")
    if kind == "svg":
        # Git may have changed the ends of its lines, which must not change the revision.
        data = data.replace(b"\r\n", b"\n")
        _require_svg(data)
    elif _is_cut_short(kind, data):
        raise BadImage("is cut short: the end of the image is missing")
    return Image(f"{sha256(data).hexdigest()}.{kind}", data)


def is_image_intact(name: str, data: bytes) -> bool:
    return isinstance(data, bytes) and name.startswith(f"{sha256(data).hexdigest()}.")


def image_names(pack: Pack) -> set[str]:
    """Those of a loaded pack."""
    images = [spec.presentation.get("image") for _, spec in presentations(pack)]
    return {image for image in images if isinstance(image, str) and IMAGE_NAME.fullmatch(image)}


def attach_images(loaded: LoadedPack, find: ImageFinder) -> None:
    """Replaces each path in a `presentation.image` by its image's name. Raises TooLarge."""
    size = 0
    for path, spec in presentations(loaded.pack):
        written = spec.presentation.get("image")
        if not (isinstance(written, str) and is_image_path(written)):
            continue
        place = loaded.place(Fault((*path, "presentation", "image"), ""))
        try:
            name, data = find(place.origin.file, written)
        except BadImage as error:
            loaded.image_faults.append(place._replace(message=str(error)))
            continue
        spec.presentation["image"] = name
        if loaded.images.get(name) is None:
            loaded.images[name] = data
            size += len(data or b"")
        if size > MAX_ART_BYTES:
            raise TooLarge(f"a pack's images hold at most {MAX_ART_BYTES // 2**20} MiB in all")


class FolderImages:
    """A path starts at the pack in whose file it is written, which may be an imported one."""

    def __init__(self, files_by_pack: Mapping[Path, Iterable[Path]]) -> None:
        # Only listed files are found, so that a path means the same on every file system.
        self._files = {
            folder: {normalize("NFC", path.as_posix()): folder / path for path in paths}
            for folder, paths in files_by_pack.items()
        }
        self._read = cache(_read_file)
        self._unknown_files = {folder: UnknownWords() for folder in files_by_pack}

    def __call__(self, written_in: Path | None, written: str) -> Image:
        assert written_in
        folder, path = next(one for one in written_in.parents if one in self._files), _plain_path(written)
        if path.startswith(("/", "../")) or path[1:3] == ":/":
            raise BadImage(f"{written!r} is outside the pack; write a path that starts at the pack's folder")
        if not (file := self._files[folder].get(path)):
            raise BadImage(self._unknown_files[folder].describe("file", written, self._files[folder]))
        return _naming(written, partial(self._read, folder, file))


def sent_images(files: Mapping[str, bytes]) -> ImageFinder:
    """For a document, whose files come with it. It never reads the disk."""
    by_path = {_plain_path(path): data for path, data in files.items()}
    read = cache(read_image)

    def find(written_in: Path | None, written: str) -> Image:
        if (data := by_path.get(_plain_path(written))) is not None:
            return _naming(written, partial(read, data))
        if IMAGE_NAME.fullmatch(written):
            return Image(written, None)
        raise BadImage(f"the file {written!r} was not sent in `files`")

    return find


def _plain_path(written: str) -> str:
    return posixpath.normpath(normalize("NFC", written).replace("\\", "/"))


def _naming(written: str, read: Callable[[], Image]) -> Image:
    try:
        return read()
    except BadImage as error:
        raise BadImage(f"{written!r} {error}") from None


def _read_file(folder: Path, file: Path) -> Image:
    if not Path(realpath(file)).is_relative_to(realpath(folder)):
        raise BadImage("is a link to a file outside the pack")
    try:
        _require_size(file.stat().st_size)
        return read_image(file.read_bytes())
    except OSError as error:
        raise BadImage(f"cannot be read: {error.strerror}") from None


def _require_size(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        mebibytes = ceil(size * 10 / 2**20) / 10
        raise BadImage(f"has {mebibytes} MiB, and an image may have {MAX_IMAGE_BYTES // 2**20} MiB")


def _is_cut_short(kind: str, data: bytes) -> bool:
    """Other data may follow an image's end."""
    if kind == "png":
        return _PNG_END not in data
    if kind == "webp":
        return len(data) < 8 + int.from_bytes(data[4:8], "little")
    # The segments before a JPEG's picture may hold a thumbnail, which has an end of its own.
    position = 2
    while segment := _JPEG_METADATA.match(data, position):
        position += 2 + int.from_bytes(segment[1])
    return data.find(_JPEG_END, position) < 0


def _require_svg(data: bytes) -> None:
    """A browser shows only well-formed XML whose root is in SVG's namespace, and lets it load no file."""
    elements: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = lambda name, attributes: elements.append((name, attributes))
    try:
        parser.Parse(data, True)
    # The last two are for an encoding that the parser lacks.
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise BadImage(
            f"is not well-formed SVG: {error}" if b"<svg" in data else "is not a PNG, WebP, JPEG or SVG image"
        ) from None
    if elements[0][0] != f"{_SVG_NAMESPACE} svg":
        raise BadImage(f'is not SVG: it must start with <svg xmlns="{_SVG_NAMESPACE}">')
    for name, attributes in elements:
        link = attributes.get("href", attributes.get("http://www.w3.org/1999/xlink href", "")).strip()
        if name in _DRAWING_A_LINK and link and not link.lower().startswith(("#", "data:")):
            raise BadImage(f"links to {link!r:.80}, which an image cannot load; embed that in the SVG")

"""Makes revisions, validated and compiled, from folders and from JSON. It is slow: use a thread."""

import os
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from socket import gethostname
from typing import NamedTuple

import msgspec

from tiltyard_content.faults import InvalidPack
from tiltyard_content.folders import is_pack
from tiltyard_content.loader import UnreadablePack, load_document, load_valid_parts
from tiltyard_content.presentation import presentation_faults
from tiltyard_content.revisions import decode_pack, encode_pack, revision_id
from tiltyard_content.schema import Pack
from tiltyard_content.sources import LoadedPack
from tiltyard_content.validation import convert
from tiltyard_engine import Rules, check_pack
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Limits

DEFAULT_LIMITS = Limits()


class Revision(NamedTuple):
    id: str
    rules: Rules
    # The bytes whose hash is `id`, where it was made from a folder or a body.
    data: bytes = b""
    # A hash of the machine's name and the path of the folder that it was read from.
    source: str = ""
    # As `LoadedPack.images`, where it is to be published.
    images: Mapping[str, bytes | None] = {}
    # They keep only the table from showing it as it is meant.
    presentation_faults: Sequence[str] = ()

    @property
    def pack_id(self) -> str:
        return self.rules.pack.pack_id


def invalid_content(faults: Iterable[str]) -> Refusal:
    return Refusal("invalid_content", "\n".join(faults))


def from_folder(folder: Path, limits: Limits = DEFAULT_LIMITS) -> Revision:
    """It compiles the definitions that are well formed, so that the refusal lists all kinds of fault."""
    try:
        loaded = load_valid_parts(folder, limits.pack_bytes)
        if not loaded.problems:
            source = sha256(os.fsencode(f"{gethostname()} {folder.absolute()}")).hexdigest()
            return _compile(loaded, limits)._replace(source=source)
        check_pack(loaded.pack, limits.formula_characters)
    except UnreadablePack as error:
        raise invalid_content(error.problems) from None
    except InvalidPack as error:
        raise invalid_content(loaded.all_problems(error.faults)) from None
    raise invalid_content(loaded.all_problems())


def from_folders(
    folders: Iterable[Path], limits: Limits = DEFAULT_LIMITS, *, skip_broken: bool = False
) -> list[Revision]:
    """The refusal lists the faults of every folder. One that is no pack is never skipped."""
    found: dict[str, tuple[Path, Revision]] = {}
    faults = []
    for folder in folders:
        try:
            revision = from_folder(folder, limits)
        except Refusal as refusal:
            if not (skip_broken and is_pack(folder)):
                faults.append(refusal.message)
            continue
        first, same = found.setdefault(revision.pack_id, (folder, revision))
        if same.id != revision.id:
            faults.append(f"{folder}: the packId {revision.pack_id!r} is also that of {first}")
    if faults:
        raise invalid_content(faults)
    return [revision for _, revision in found.values()]


def from_json(
    document: Json, limits: Limits = DEFAULT_LIMITS, files: Mapping[str, bytes] | None = None
) -> Revision:
    """A folder of the same definitions has the same revision."""
    try:
        loaded = load_document(msgspec.json.encode(document).decode(), limits.pack_bytes, files)
        return _compile(loaded, limits)
    except UnreadablePack as error:
        raise invalid_content(error.problems) from None
    except InvalidPack as error:
        raise invalid_content(loaded.locate_all(error.faults)) from None


def encode_unsorted(document: Json) -> bytes | None:
    """The bytes of the revision that format 1 made of a body. Its saves and replays name that revision.
    It made none of a body with `extends`."""
    try:
        return encode_pack(convert(document, Pack))
    except InvalidPack:
        return None


def _compile(loaded: LoadedPack, limits: Limits) -> Revision:
    """Compiles what is stored, with its keys sorted, so that a restart gets the very same rules."""
    pack = loaded.pack
    if too_large := [
        spec.encounter_id for spec in pack.encounters if len(spec.participants) > limits.participants
    ]:
        raise invalid_content(
            f"the encounter {id!r} has over {limits.participants} participants" for id in too_large
        )
    data = encode_pack(pack)
    rules = check_pack(decode_pack(data), limits.formula_characters)
    faults = presentation_faults(loaded, rules.names)
    return Revision(revision_id(data), rules, data, images=loaded.images, presentation_faults=faults)

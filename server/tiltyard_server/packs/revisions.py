"""Makes revisions, validated and compiled, from folders and from JSON. It is slow: use a thread."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from socket import gethostname
from typing import NamedTuple
from unicodedata import normalize

import msgspec
from msgspec.structs import asdict, replace

from tiltyard_content.faults import InvalidPack
from tiltyard_content.loader import UnreadablePack, load_pack
from tiltyard_content.revisions import decode_pack, encode_pack, revision_id
from tiltyard_content.schema import Pack, id_of
from tiltyard_content.validation import convert
from tiltyard_engine import Rules, check_pack
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Limits

USUAL = Limits()


class Revision(NamedTuple):
    id: str
    rules: Rules
    # The bytes whose hash is `id`, where it was made from a folder or a body.
    data: bytes = b""
    # Stands for the machine and the path of the folder that it was read from.
    source: str = ""

    @property
    def pack_id(self) -> str:
        return self.rules.pack.pack_id


def invalid(faults: Iterable[str]) -> Refusal:
    return Refusal("invalid_content", "\n".join(faults))


def from_folder(folder: Path, limits: Limits = USUAL) -> Revision:
    try:
        loaded = load_pack(folder, limits.pack_bytes)
        source = sha256(os.fsencode(f"{gethostname()} {folder.absolute()}")).hexdigest()
        return _compiled(loaded.pack, limits)._replace(source=source)
    except UnreadablePack as error:
        raise invalid(error.problems) from None
    except InvalidPack as error:
        raise invalid(map(loaded.locate, error.faults)) from None


def from_folders(folders: Iterable[Path], limits: Limits = USUAL) -> list[Revision]:
    """Refuses with the faults of all of them."""
    found: dict[str, tuple[Path, Revision]] = {}
    faults = []
    for folder in folders:
        try:
            revision = from_folder(folder, limits)
        except Refusal as refusal:
            faults.append(refusal.message)
            continue
        first, same = found.setdefault(revision.pack_id, (folder, revision))
        if same.id != revision.id:
            faults.append(f"{folder}: the packId {revision.pack_id!r} is also that of {first}")
    if faults:
        raise invalid(faults)
    return [revision for _, revision in found.values()]


def from_json(document: Json, limits: Limits = USUAL) -> Revision:
    """The revision that a folder of the same definitions has."""
    try:
        pack = convert(msgspec.json.decode(normalize("NFC", msgspec.json.encode(document).decode())), Pack)
        lists = {name: value for name, value in asdict(pack).items() if isinstance(value, tuple)}
        by_id = replace(pack, **{name: tuple(sorted(value, key=id_of)) for name, value in lists.items()})
        try:
            return _compiled(by_id, limits)
        except InvalidPack:
            # For faults whose paths are those of the document.
            _compiled(pack, limits)
            raise
    except InvalidPack as error:
        raise invalid(map(str, error.faults)) from None


def as_sent(document: Json) -> bytes:
    """The revision that format 1 made of a body, unsorted. Its saves and replays name that one."""
    try:
        return encode_pack(convert(document, Pack))
    except InvalidPack as error:
        raise invalid(map(str, error.faults)) from None


def _compiled(pack: Pack, limits: Limits) -> Revision:
    """Compiles what is stored, with its keys sorted, so that a restart gets the very same rules."""
    if crowded := [
        one.encounter_id for one in pack.encounters if len(one.participants) > limits.participants
    ]:
        raise invalid(f"the encounter {id!r} has over {limits.participants} participants" for id in crowded)
    data = encode_pack(pack)
    return Revision(revision_id(data), check_pack(decode_pack(data), limits.formula_characters), data)

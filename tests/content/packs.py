"""Writes small packs for tests."""

import pytest

from tiltyard_content.loader import UnreadablePack, load_pack


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def load(folder, files):
    return load_pack(write(folder, files)).pack


def problems(folder, files):
    with pytest.raises(UnreadablePack) as refusal:
        load(folder, files)
    return str(refusal.value).replace(f"{folder}/", "").splitlines()

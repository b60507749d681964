"""Plays the golden replays, and prints the hashes that it reaches. It needs only the engine's libraries."""

import json
from functools import cache
from pathlib import Path

from tiltyard_content.loader import load_pack
from tiltyard_content.revisions import decode_pack, encode_pack
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import compile_pack
from tiltyard_engine.replays import play_replay, read_replay


@cache
def rules_of(pack):
    (folder,) = [folder for folder in shipped_packs() if folder.name == pack]
    return compile_pack(decode_pack(encode_pack(load_pack(folder).pack)))


def hashes(file):
    replay = read_replay(json.loads(file.read_bytes()))
    return [played.hashes for played in play_replay(replay, rules_of(replay.pack), replay.mode)]


if __name__ == "__main__":
    print(
        json.dumps({file.stem: hashes(file) for file in (Path(__file__).parent / "replays").glob("*.json")})
    )

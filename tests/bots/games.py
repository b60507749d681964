"""Arenas for the bots' tests."""

from functools import cache

import msgspec

import tiltyard_bots
from tests.engine.random_play import shipped_openings
from tests.engine.table import attack, hit, pack_of, skill
from tiltyard_content.revisions import encode_pack


def _first_of_each_kind():
    """For each mode, its first encounter and its whole run."""
    names = {}
    for opening in shipped_openings():
        names.setdefault((opening.mode, opening.encounter is None), opening.encounter or opening.mode)
    return list(dict.fromkeys(names.values()))


SHIPPED_GAMES = _first_of_each_kind()
shipped_arena = cache(tiltyard_bots.arena)


def tiny_arena(**keywords):
    """The encounter "bout" of `tests.engine.table`."""
    return tiltyard_bots.Arena(encode_pack(pack_of(**keywords)), "bout")


def with_one_sharp_jab():
    """After `hone`, p1 can pay for one of three jabs, and only the last one wins."""
    hone = skill({"type": "APPLY_STATUS", "statusId": "sharp", "target": "last(source.zones.hand)"})
    return tiny_arena(
        cards={"hone": hone, "jab": attack(hit(6), cost={"spark": 3})},
        statuses={
            "sharp": {"influences": [{"bucket": "flat", "value": 4, "requiredTags": ["effect.damage"]}]}
        },
        p1={"hand": ["hone", "jab", "jab", "jab"], "spark": 3},
        p2={"vigor": 10},
    )


def write_pack(folder, **keywords):
    """The same pack as files."""
    document = msgspec.to_builtins(pack_of(**keywords))
    for kind in [key for key, value in document.items() if isinstance(value, tuple | list) and value]:
        (folder / kind).mkdir(parents=True)
        (folder / kind / "all.json").write_bytes(msgspec.json.encode(document[kind]))
    (folder / "pack.json").write_text('{"packId": "tiny"}')
    return folder

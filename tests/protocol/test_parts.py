import json
from random import Random

import msgspec
import pytest

from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.parts import MAX_PART_BYTES, PartJoiner, split
from tiltyard_protocol.patch import merge


def tree(random, depth):
    if not depth or random.random() < 0.15:
        return random.choice([{}, [1, 2], "é" * random.randrange(30), 7, False])
    return {f"key{number}": tree(random, depth - 1) for number in range(random.randrange(1, 9))}


def joined(parts):
    joiner = PartJoiner()
    *early, whole = [joiner.add(json.loads(part)) for part in parts]
    assert not any(early)
    return whole


def test_short_message_is_one_part_without_more():
    assert split(Snapshot(1, 2, {}, "h")) == [
        b'{"kind":"snapshot","sequence":1,"step":2,"view":{},"hash":"h"}'
    ]


@pytest.mark.parametrize("seed", range(20))
def test_parts_fit_and_join_to_the_message(seed):
    random = Random(seed)
    prompt = {"legalActions": [{"type": "A", "payload": tree(random, 1)} for _ in range(30)], "other": 1}
    view = {"entities": tree(random, 4), "zones": tree(random, 3)}
    frames = [{"type": "f", "patch": {"gone": None, "a": tree(random, 1)}} for _ in range(40)]
    for message in (
        Snapshot(3, 4, view, "h", prompt=prompt),
        Resolution("c", 3, 4, frames, "a", "b", prompt=prompt),
    ):
        parts = split(message, limit=800)
        assert len(parts) > 1
        assert max(map(len, parts)) < 800
        assert joined(parts) == msgspec.to_builtins(message)


def test_views_of_the_parts_merge_as_patches():
    view = {"entities": {f"card{number}": {"text": "x" * 100} for number in range(500)}}
    parts = [json.loads(part) for part in split(Snapshot(1, 1, view, "h"))]
    assert [part.get("more") for part in parts] == [True] * (len(parts) - 1) + [None]
    merged = {}
    for part in parts:
        merged = merge(merged, part["view"])
    assert merged == view


def test_a_frame_over_the_limit_travels_alone():
    frames = [{"type": "small"}, {"type": "x" * MAX_PART_BYTES}, {"type": "small"}]
    parts = split(Resolution("c", 1, 1, frames, "a", "b"))
    assert [json.loads(part)["frames"] for part in parts if len(part) >= MAX_PART_BYTES] == [[frames[1]]]
    assert joined(parts)["frames"] == frames

"""The Python and JavaScript libraries write what the rfc8785 package does. tests/clients has C#."""

from hashlib import sha256
from random import Random

import pytest
import rfc8785
from msgspec import Raw, Struct

import tiltyard_bots
from tests.bots.games import tiny_arena
from tests.web.node import evaluate
from tiltyard_protocol.canonical import canonical_encoder, canonical_json, view_hash

# Those at the edges of the ranges whose order differs, and those that could hide the end of a key.
CHARACTERS = 'a":\\\né\ud7ff\ue000\uefff\uf000\uffff\U00010000\U0010ffff'


def any_text(random):
    return "".join(random.choices(CHARACTERS, k=random.randrange(4)))


def any_value(random, depth):
    kind = random.randrange(4 if depth else 2)
    if kind == 0:
        return random.choice([True, 0, -7, 0.1, 0.00012345, 2**53 - 1])
    if kind == 1:
        return any_text(random)
    return [any_value(random, depth - 1)] if kind == 2 else any_object(random, depth - 1)


def any_object(random, depth=2):
    return {any_text(random): any_value(random, depth) for _ in range(random.randrange(4))}


def expected_hash(view):
    return sha256(rfc8785.dumps(view)).hexdigest()[:16]


VIEWS = [any_object(Random(seed)) for seed in range(3000)]


def test_python_writes_what_rfc_8785_asks():
    assert [view for view in VIEWS if canonical_json(view) != rfc8785.dumps(view)] == []


async def test_javascript_and_python_make_the_same_hashes():
    hashes = await evaluate("return views.map(client.viewHash)", views=VIEWS)
    assert hashes == [view_hash(view) for view in VIEWS]


def test_keys_are_sorted_inside_and_around_structs_raw_values_and_hooks():
    class Row(Struct):
        z: object
        a: object

    marks = {"\uff21": 1.5, "\U00020000": 2}
    value = {"\uff21": Row(Raw(canonical_json(marks)), range(1)), "\U00020000": marks}
    encode = canonical_encoder(lambda _: marks)
    assert encode(value) == rfc8785.dumps({"\uff21": {"z": marks, "a": marks}, "\U00020000": marks})
    with pytest.raises(TypeError):
        canonical_json(value)


def test_a_view_with_a_key_beyond_the_bmp_has_the_hash_that_a_client_makes():
    marks = [{"\U00020000": 1, "\uff21": 2}]
    match = tiltyard_bots.start(tiny_arena(p1={"attributes": {"marks": marks}}))
    assert match.view("p1")["entities"]["p1"]["attributes"]["marks"] == marks
    assert match.hash("p1") == expected_hash(match.view("p1"))

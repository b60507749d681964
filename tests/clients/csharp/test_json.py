"""The C# client reads any JSON, and writes what the rfc8785 package does."""

import json
import math
import struct
from decimal import Decimal, localcontext
from random import Random

import pytest
import rfc8785

from tests.clients.processes import ClientError


def assert_canonical(client, texts):
    expected = [rfc8785.dumps(json.loads(text, parse_int=float)).decode() for text in texts]
    written = client("canonical", texts=texts)
    assert [case for case in zip(texts, written, expected, strict=True) if case[1] != case[2]] == []


def any_double(random):
    (number,) = struct.unpack("d", random.randbytes(8))
    return number if math.isfinite(number) else 0.0


def any_text(random):
    ranges = [
        (0, 0x20),
        (0x20, 0x100),
        (0x2028, 0x202A),
        (0x100, 0xD800),
        (0xE000, 0x10000),
        (0x10000, 0x110000),
    ]
    return "".join(chr(random.randrange(*random.choice(ranges))) for _ in range(random.randrange(8)))


def any_value(random, depth=3):
    makers = [
        lambda: random.choice([None, True, False]),
        lambda: random.randint(-99, 99),
        lambda: any_text(random),
    ]
    if depth:
        makers += [
            lambda: [any_value(random, depth - 1) for _ in range(random.randrange(4))],
            lambda: {any_text(random): any_value(random, depth - 1) for _ in range(random.randrange(6))},
        ]
    return random.choice(makers)()


def test_numbers_are_written_as_rfc_8785_asks(client):
    random = Random(1)
    numbers = [any_double(random) for _ in range(2000)]
    numbers += [random.randint(-(2**53), 2**53) >> random.randrange(53) for _ in range(2000)]
    numbers += [round(random.uniform(-1000, 1000), random.randrange(6)) for _ in range(2000)]
    numbers += [random.random() * 10.0 ** random.randint(-9, 23) for _ in range(2000)]
    # Where the spacing of doubles changes, and where the notation does.
    for edge in [2.0**power for power in range(-1074, 1024, 3)] + [float(f"1e{n}") for n in range(-9, 25)]:
        numbers += [math.nextafter(edge, 0), edge, math.nextafter(edge, math.inf)]
    assert_canonical(client, [*map(repr, numbers), "-0", "-0.0", "3.0", "30E-1", "1.7976931348623157e+308"])


def test_a_number_between_two_doubles_is_read_as_the_nearer_or_the_even_one(client):
    random, texts = Random(2), ["1e-400", "0e99999999999", "2.4703282292062328e-324", "0." + "3" * 5000]
    with localcontext(prec=1200):
        for number in [0.0, 2.0**53, *(any_double(random) for _ in range(100))]:
            halfway = (Decimal(number) + Decimal(math.nextafter(number, math.inf))) / 2
            texts += map(str, (halfway.next_minus(), halfway, halfway.next_plus()))
    assert_canonical(client, texts)


def test_text_and_the_order_of_keys_are_as_rfc_8785_asks(client):
    random = Random(3)
    values = [any_text(random) for _ in range(2000)] + [any_value(random) for _ in range(2000)]
    spellings = [{}, {"ensure_ascii": False, "indent": "\t"}]
    assert_canonical(client, [json.dumps(value, **random.choice(spellings)) for value in values] + [r'"\/"'])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1,]",
        "[,1]",
        "[1 2]",
        '{"a":1,}',
        '{"a" 1}',
        "{a:1}",
        '"a',
        '"\n"',
        r'"\x"',
        r'"\u12"',
        "01",
        "1.",
        "-",
        "1e",
        "1e309",
        "NaN",
        "nul",
        "{} {}",
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_broken_json_is_refused_with_its_place(client, text):
    with pytest.raises(ClientError, match=r"^FormatException: expected .* at offset \d+$"):
        client("canonical", texts=[text])


def test_a_patch_merges_objects_replaces_lists_and_leaves_its_target_alone(client):
    target = {"kept": 1, "gone": 2, "list": [1, 2], "inner": {"a": 1, "b": 2}, "plain": 5}
    patch = {"gone": None, "absent": None, "list": [3], "inner": {"a": None}, "plain": {"c": 0, "d": None}}
    patched = {"kept": 1, "list": [3], "inner": {"b": 2}, "plain": {"c": 0}}
    assert client("patch", target=target, patch=patch) == [patched, target]

import pytest

from tests.engine.table import cast, gain, note, refused
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.values import normalize_number

LARGEST = 2**53 - 1


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3.0, 3),
        (-0.0, 0),
        (0.5, 0.5),
        (1e-5, 1e-5),
        (9e-6, 0),
        (-9e-6, 0),
        (1e300, LARGEST),
        (-(2**60), -LARGEST),
        (True, 1),
    ],
)
def test_a_stored_number_prints_alike_in_python_and_javascript(value, expected):
    assert repr(normalize_number(value)) == repr(expected)


@pytest.mark.parametrize("value", [float("inf"), float("-inf"), float("nan")])
def test_a_number_that_is_not_finite_cannot_be_stored(value):
    with pytest.raises(ContentFault):
        normalize_number(value)


def test_a_whole_result_is_an_integer_in_pools_and_attributes():
    game = cast(gain("ward", "1.5 * 2"), note("[6 / 2]"))
    assert repr((game.current("p2", "ward"), game.notes)) == "(3, [[3]])"


def test_arithmetic_is_that_of_doubles():
    assert cast(note("0.1 + 0.2"), note("sum([0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1])")).notes == [
        *(0.30000000000000004, 0.9999999999999999)
    ]


def test_a_pool_that_keeps_growing_stops_at_the_largest_number():
    double = gain("ward", "target.resources.ward.current", repeat=70)
    assert (
        cast(double, resources={"ward": {"canExceedMax": True}}, p2={"ward": 1}).current("p2", "ward")
        == LARGEST
    )


def test_a_result_that_is_not_finite_fails_the_command():
    with refused("a number that is not finite", "content_fault"):
        cast(gain("ward", "1e308 * 1e308"))


def test_a_huge_count_of_stacks_can_wait_in_a_stored_event():
    ask = {"on": "status.applied", "effects": [{"type": "CHOOSE", "options": "[1]"}]}
    game = cast(
        {"type": "APPLY_STATUS", "statusId": "hex", "stacks": 1e30}, statuses={"hex": {"rules": [ask]}}
    )
    assert game.statuses("p2") == [("hex", 999, None)]

import pytest

from tests.packs.clover.dealing import rules, tagged
from tiltyard_engine.scenarios.playing import run_scenarios

COUNTERS = {"chips", "mult_add", "mult_mul", "money", "sell_value", "charge", "tick"}


def test_every_scenario_passes():
    assert {id: faults for id, faults in run_scenarios(rules()).items() if faults} == {}


@pytest.mark.parametrize(
    ("tag", "count"),
    [
        ("joker", 150),
        ("playing_card", 52),
        ("lesson", 12),
        ("charm", 20),
        ("voucher", 9),
        ("tag", 6),
        ("boss", 14),
    ],
)
def test_the_pack_has_all_that_its_manual_lists(tag, count):
    assert len(tagged(tag)) == count


def test_every_joker_has_the_same_seven_counters():
    assert {frozenset(joker.pools) for joker in tagged("joker")} == {frozenset(COUNTERS)}


def test_no_two_jokers_share_a_name_or_a_text():
    specs = [joker.spec for joker in tagged("joker")]
    assert (
        len({spec.display_name for spec in specs}) == len({spec.description for spec in specs}) == len(specs)
    )


def test_every_joker_boss_and_tag_has_a_scenario_of_its_own_name():
    ids = {card.id for tag in ("joker", "boss", "tag") for card in tagged(tag)}
    assert ids - {scenario.scenario_id for scenario in rules().pack.scenarios} == set()

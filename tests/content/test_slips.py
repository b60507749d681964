"""What `check` says of mistakes that would otherwise pass in silence."""

import json

import pytest

from tests.content.packs import write
from tests.content.test_new_and_check import tiltyard


def draw(amount):
    return {"effects": [{"type": "DRAW", "amount": amount}]}


BASE = {"abstract": True, "values": {"count": 1}} | draw("values.count")
SPICE = {"effects": [{"type": "APPLY_STATUS", "statusId": "self.attributes.spice"}]}
UNREAD = "no formula or description names this value"


@pytest.fixture
def check(tmp_path, monkeypatch):
    def run(code=0, **kinds):
        write(tmp_path / "game", {f"{kind}/a.json": json.dumps(one) for kind, one in kinds.items()})
        found, lines = tiltyard("check", "game")
        assert found == code, lines
        return [line.rpartition("a.json: $.")[2] for line in lines[:-1]]

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize(
    ("card", "place"),
    [
        ({"extends": "base", "values": {"cuont": 2}}, "values"),
        ({"traits": ["keen"], "values": {"cuont": 2}}, "values"),
        ({"extends": "base", "upgrades": [{"values": {"cuont": 2}}]}, "upgrades[0].values"),
    ],
)
def test_a_misspelt_value_does_not_hide_behind_a_default(check, card, place):
    keen = {"values": {"count": 1}} | draw("values.count")
    assert check(cards={"base": BASE, "a": card, "b": card}, traits={"keen": keen}) == [
        f"a.{place}.cuont: {UNREAD}; did you mean 'count'? (and 1 more like it)"
    ]


def test_a_value_is_read_by_its_own_formulas_an_heir_a_description_or_by_name_from_elsewhere(check):
    cards = {
        "parent": {"values": {"count": 1}},
        "heir": {"extends": "parent"} | draw("values.count"),
        "shown": {"values": {"size": 1, "worth": 1}, "upgrades": [{"description": "{size}"}]},
        "stranger": {"values": {"count": 1}},
    }
    formulas = {"score": {"parameters": ["card"], "formula": "card.values.worth"}}
    assert check(cards=cards, formulas=formulas) == [f"stranger.values.count: {UNREAD}"]


def test_where_a_formula_works_out_the_name_only_a_likely_slip_is_told(check):
    values = {"counter": 1, "other": 1, "cuont": 1}
    cards = {
        "base": BASE,
        "a": {"extends": "base", "values": values},
        "b": draw("self.values['counter' + '']"),
    }
    assert check(cards=cards) == [f"a.values.cuont: {UNREAD}; did you mean 'count'?"]


def test_an_attribute_or_a_key_of_presentation_that_is_nearly_a_known_one_is_told(check):
    card = {
        "attributes": {"spice": "salt", "spcie": "salt", "rarity": 1},
        "presentation": {"imgae": "", "sfx": 1},
    }
    assert check(cards={"a": SPICE | card}, statuses={"salt": {}}) == [
        "a.attributes.spcie: nothing reads this attribute; did you mean 'spice'?",
        "a.presentation.imgae: the table does not read it; did you mean 'image'?",
    ]


def test_an_id_that_an_effect_takes_from_its_card_is_checked(check):
    cards = {
        "a": SPICE | {"attributes": {"spice": "slat"}},
        "slat": {"effects": [{"type": "APPLY_STATUS", "statusId": "self.definitionId"}]},
    }
    assert check(cards=cards, statuses={"salt": {}}) == [
        "a.attributes.spice: self.attributes.spice gives an unknown status 'slat'; did you mean 'salt'?",
        "slat: self.definitionId gives an unknown status 'slat'; did you mean 'salt'?",
    ]


def test_a_value_that_an_effect_shadows_in_a_description_is_told(check):
    card = {"description": "Draw up to {draw}.", "values": {"draw": 10}}
    [warning] = check(cards={"a": card | draw(1), "b": card | draw("values.draw - round")})
    assert "card:a has the value 'draw' of 10, but {draw} shows an effect's amount of 1" in warning


def test_a_trait_that_nothing_takes_is_checked_but_for_what_a_card_may_give(check):
    assert check(traits={"t": draw("values.count + self.attributes.more") | {"condition": "pick"}}) == []
    effect = {"type": "APPLY_STATUS", "statusId": "odd", "stacks": "1 +"}
    assert check(1, traits={"t": {"afterEffects": [effect]}}) == [
        "t.afterEffects[0].stacks: cannot read '1 +': invalid syntax",
        "t.afterEffects[0].statusId: unknown status 'odd'",
    ]


def test_a_pack_with_no_mode_is_told_so_in_place_of_each_zone(check):
    [fault] = check(1, cards={"a": {"destination": "exhaust"}, "b": {"destination": "deck"}})
    assert fault.startswith("game/pack.json: $: the pack has no mode")


def test_cards_are_exported_only_under_the_name_of_a_sheet(check, tmp_path):
    check(cards={"a": {}})
    code, [line] = tiltyard("export-cards", "game", "out.xlsx")
    assert (code, (tmp_path / "out.xlsx").exists()) == (1, False) and "ends in .csv" in line

import pytest

from tests.engine.table import attack, cast, gain, hit, note, on, refused, rules_of, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_engine.compiler.descriptions import unknown_placeholders
from tiltyard_engine.compiler.traits import ignored_values
from tiltyard_engine.live_numbers import live_numbers


def faults(**keywords):
    with pytest.raises(InvalidPack) as caught:
        rules_of(**keywords)
    return [str(fault) for fault in caught.value.faults]


def test_a_trait_gives_all_that_it_has():
    giant = {
        "tags": ["big"],
        "attributes": {"size": 3},
        "resources": {"ward": {"current": 7}},
        "influences": [{"bucket": "flat", "value": 2}],
        "rules": [on("action.resolved", note("[self.tags, self.attributes.size, resources.ward.current]"))],
    }
    game = cast(hit(1), traits={"giant": giant}, p1={"traits": ["giant"], "ward": None})
    assert (game.current("p2"), game.notes) == (37, [[["big"], 3, 7]])


def test_a_trait_that_is_listed_twice_counts_once():
    mighty = {"influences": [{"bucket": "flat", "value": 2}], "rules": [on("action.resolved", note("1"))]}
    game = cast(hit(1), traits={"mighty": mighty}, p1={"traits": ["mighty", "mighty"]})
    assert (game.current("p2"), game.notes) == (37, [1])


def test_a_trait_can_make_a_card_unplayable():
    with refused("Unplayable"):
        cast(spell={"traits": ["dud"]}, traits={"dud": {"constraints": [{"reason": "Unplayable"}]}})


def test_a_definition_overrides_its_traits_and_a_later_trait_an_earlier(table):
    traits = {"a": {"attributes": {"x": 1, "y": 1, "z": 1}}, "b": {"attributes": {"y": 2, "z": 2}}}
    game = table(traits=traits, p1={"traits": ["a", "b"], "attributes": {"z": 3}})
    assert game.view()["entities"]["p1"]["attributes"] == {"x": 1, "y": 2, "z": 3}


def test_a_traits_rule_reads_its_own_values_and_through_self_the_holders(table):
    trait = {"values": {"n": 1}, "rules": [on("turn.started", note("[values.n, self.values.n]"))]}
    assert table(traits={"t": trait}, p1={"traits": ["t"], "values": {"n": 2}}).notes == [[1, 2]]


def test_a_traits_gambit_rows_come_after_the_actors_own(table):
    abilities = {id: skill(note(repr(id)), limit={}) for id in ("hum", "howl")}
    beast = {"ai": True, "abilities": list(abilities), "traits": ["tame"], "gambit": [{"action": "howl"}]}
    game = table(abilities=abilities, traits={"tame": {"gambit": [{"action": "hum"}]}}, p2=beast)
    assert game.end_turn().notes == ["howl", "hum"]


def test_a_traits_effects_run_around_the_cards_own_and_share_its_targets_and_variables():
    first = {"effects": [{"type": "LET", "name": "n", "value": 2}, hit(1)], "afterEffects": [note("n + 2")]}
    second = {"effects": [note("targets")], "afterEffects": [note("'last'")]}
    game = cast(note("n"), spell={"traits": ["first", "second"]}, traits={"first": first, "second": second})
    assert (game.notes, game.current("p2")) == ([["p2"], 2, 4, "last"], 39)


def test_every_condition_must_hold():
    traits = {"early": {"condition": "round == 1"}, "late": {"condition": "round > 1"}}
    assert cast(hit(1), spell={"traits": ["early"], "condition": "turn"}, traits=traits).current("p2") == 39
    for spell in (
        {"traits": ["late", "early"], "condition": "turn"},
        {"traits": ["early"], "condition": False},
    ):
        with refused("condition"):
            cast(spell=spell, traits=traits)


def test_costs_merge_by_resource_and_ways_to_pay_add_up(table):
    blood = {"costOptionId": "blood", "parts": [{"resourceId": "vigor", "amount": "values.price"}]}
    traits = {"dear": {"cost": {"spark": 3, "vigor": 1}, "costOptions": [blood]}}
    card = {"traits": ["dear"], "cost": {"spark": 1}, "values": {"price": 5}}
    game = table(traits=traits, cards={"apple": card}, p1={"hand": ["apple"] * 2})
    assert game.play("p1", "apple").resources("p1") == {"vigor": 39, "spark": 2, "ward": 0}
    assert game.play("p1", "apple", cost="blood").current("p1") == 34


def test_a_trait_gives_a_card_its_picks_limit_and_destination(table):
    volley = attack(hit("x"), parameters=[{"field": "x", "from": "[2]"}], limit={}, destination="hand")
    game = table(traits={"volley": volley}, cards={"apple": {"traits": ["volley"]}}, p1={"hand": ["apple"]})
    game.send("p1", "PLAY_CARD", **game.playing("p1", "apple", "p2"), x=2)
    assert (game.current("p2"), game.zone("p1", "hand")) == (38, ["apple"])
    assert [action["type"] for action in game.legal("p1")] == ["END_TURN"]


def test_a_cards_own_single_values_win():
    trait = {"targeting": {"from": "source"}, "destination": "exhaust", "faceDown": True}
    game = cast(hit(1), spell={"traits": ["t"], "destination": "deck"}, traits={"t": trait})
    assert (game.current("p2"), game.zone("p1", "deck")) == (39, ["spell"])
    assert game.rules.actions["card:spell"].is_face_down


def test_an_upgrade_replaces_only_the_cards_own_fields_and_changes_what_the_trait_reads(table):
    card = skill(
        note(1), traits=["t"], values={"n": 1}, upgrades=[{"values": {"n": 5}, "effects": [note(2)]}]
    )
    hand = [{"cardId": "apple", "upgrade": 1}]
    game = table(traits={"t": skill(note("values.n"))}, cards={"apple": card}, p1={"hand": hand})
    assert game.play("p1", "apple").notes == [5, 2]


def test_an_actor_gets_the_abilities_and_statuses_of_its_traits(table):
    traits = {"beast": {"abilities": ["howl"], "statuses": {"fur": 2, "fury": 1}}, "loud": skill(note(1))}
    game = table(
        traits=traits,
        abilities={"howl": {"traits": ["loud"]}},
        statuses={"fur": {}, "fury": {}},
        entities={"p1_kind": {"traits": ["beast"], "statuses": {"fury": 3}}},
    )
    assert (game.statuses("p1"), game.use("p1", "howl").notes) == ([("fur", 2, None), ("fury", 3, None)], [1])


def test_a_trait_reads_the_values_of_the_definition_that_takes_it(table):
    body = {
        "values": {"attack": 1},
        "stats": {"attack": "values.attack", "bulk": "values.attack + values.size"},
        "rules": [on("turn.started", note("values.size"))],
    }
    one, other = (
        {"traits": ["body"], "values": values} for values in ({"size": 3, "attack": 4}, {"size": 2})
    )
    game = table(traits={"body": body}, p1=one, p2=other).end_turn()
    assert game.notes == [3, 2]
    assert game.read("[[a.stats.attack, a.stats.bulk] for a in actors]") == [[4, 7], [1, 3]]


@pytest.mark.parametrize(
    ("trait", "fault"),
    [
        ({"stats": {"a": "values.sise"}}, "stats.a: unknown value 'sise'; did you mean 'size'?"),
        (skill(hit("values.sise")), "effects[0].amount: unknown value 'sise'; did you mean 'size'?"),
        ({"afterEffects": [hit("x")]}, "afterEffects[0].amount: unknown variable 'x'"),
        ({"cost": {"spark": -1}}, "cost.spark: a cost is never below 0; gain with an effect"),
    ],
)
def test_a_fault_in_a_trait_is_named_once_with_those_that_take_it(trait, fault):
    cards = {id: {"traits": ["t"], "values": {"size": 1}} for id in ("apple", "bean")}
    assert faults(traits={"t": trait}, cards=cards) == [
        f"$.traits[0].{fault} (taken by card:apple and 1 more)"
    ]


def test_a_value_that_a_traits_rule_will_not_read_gets_a_warning():
    trait = {"values": {"n": 1, "m": 1}, "rules": [on("turn.started", note("values.n"))]}
    cards = {"apple": {"traits": ["t"], "values": {"n": 2}}, "bean": {"traits": ["t"], "values": {"m": 2}}}
    (warning,) = ignored_values(rules_of(traits={"t": trait}, cards=cards))
    assert warning.startswith("card:apple changes the value 'n'")


def test_a_traits_effects_have_live_numbers_in_its_reminder_and_in_the_cards_text(table):
    recoil = skill(hit("values.recoil", target="source"), gain("ward", "round + 1"))
    recoil |= {"displayName": "Recoil {recoil}", "description": "Take {damage}. {oops}"}
    card = attack(hit(6), traits=["recoil"], values={"recoil": 2}, description="{damage} {ward}")
    mighty = {"hand": ["apple"], "influences": [{"bucket": "flat", "value": 1}]}
    game = table(traits={"recoil": recoil}, cards={"apple": card}, p1=mighty)
    (numbers,) = live_numbers(game.rules, game.state, "p1")["entities"].values()
    values = {name: number["value"] for name, number in numbers.items()}
    assert values == {"damage": 7, "ward": 2, "recoil:damage": 3, "recoil:recoil": 3}
    assert list(unknown_placeholders(game.rules)) == [
        "the trait 'recoil' of card:apple has an unknown number 'oops'"
    ]

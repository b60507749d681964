"""Modes with `hidesUnits`."""

import pytest

from tests.engine.genres import genre, received
from tests.engine.table import cast, gain, on, set_table
from tiltyard_engine import Views, sample
from tiltyard_engine.model.state import SPECTATOR

HIDING = {"hidesUnits": True}
BENCHED = {"commander": "p2", "onField": False}


def relics_seen(game):
    return {one["definitionId"] for one in game.view()["entities"].values() if one["kind"] == "relic"}


@pytest.mark.parametrize("viewer", ["p1", SPECTATOR])
def test_a_bench_and_unused_abilities_change_no_byte_for_others(viewer):
    other = {"b2": {"definitionId": "quick", "statuses": {"chill": 1}}, "b1": {"abilities": ["sting"]}}
    games = [genre("teams"), genre("teams", **other)]
    for seat, move in [("p1", ("tackle", "b1")), ("p2", ("tackle", "a1"))]:
        assert len({received(game.use(seat, *move), viewer) for game in games}) == 1
    view = games[0].view(viewer)
    assert ("b2" in view["entities"], view["entities"]["p2"]["unitIds"]) == (False, ["b1", "b2"])
    assert [view["entities"][id]["definitionId"] for id in view["zones"]["b1/abilities"]["ids"]] == ["tackle"]


def test_a_unit_is_seen_from_when_it_takes_the_field():
    game = genre("teams", b2={"statuses": {"chill": 1}}).use("p2", "switch", "b2").send("p1", "END_TURN")
    view = game.view("p1")
    assert (view["entities"]["b1"]["onField"], view["zones"]["b2/statuses"]["count"]) == (False, 1)
    assert "b2/abilities" not in view["zones"]


def test_a_relic_is_seen_once_its_rule_or_its_influence_has_done_something():
    relics = {
        "berry": {"rules": [on("damage.taken", gain("vigor", 1))]},
        "vest": {"influences": [{"bucket": "mitigation", "scope": "Target", "value": 1}]},
        "scarf": {"influences": [{"stat": "speed", "value": 1}]},
        "stone": {},
    }
    pet = {"commander": "p2", "relics": list(relics), "stats": {"speed": 1}}
    game = set_table(mode=HIDING, relics=relics, p1={"hand": ["jab"]}, pet=pet)
    assert relics_seen(game) == {"scarf"}
    game.play("p1", "jab", "pet")
    assert relics_seen(game) == {"scarf", "vest", "berry"}


@pytest.mark.parametrize(
    "influence",
    [
        {"stat": "speed", "value": 1, "condition": "round > 1"},
        {"stat": "speed", "value": "round > 1"},
        {"stat": "speed", "value": "max(round, 1)", "bucket": "more"},
    ],
)
def test_a_relic_is_not_seen_until_it_changes_a_stat(influence):
    pet = {"commander": "p2", "relics": ["fins"], "stats": {"speed": 1}}
    game = set_table(mode=HIDING, relics={"fins": {"influences": [influence]}}, pet=pet)
    assert relics_seen(game) == set()
    assert (relics_seen(game.end_turn(2)), game.read("pet.stats.speed")) == ({"fins"}, 2)


def test_auras_and_stats_read_a_line_that_has_a_hidden_unit():
    aura = {"stat": "might", "value": 1, "affects": "neighbours(self)"}
    game = set_table(
        mode=HIDING,
        giver={"commander": "p2", "influences": [aura]},
        reserve=BENCHED,
        taker={"commander": "p2", "stats": {"might": "count(self.commander.units)"}},
    )
    assert game.read("taker.stats.might") == 4


def test_a_stat_does_not_tell_whether_a_unit_has_a_relic():
    pet = {"commander": "p2", "stats": {"might": "1 + count(self.zones.relics)"}}
    games = [set_table(mode=HIDING, relics={"urn": {}}, pet=pet | {"relics": held}) for held in ([], ["urn"])]
    assert games[0].view() == games[1].view()


@pytest.mark.parametrize(
    "effect",
    [
        {"type": "DRAW", "target": "target.units"},
        {"type": "DESTROY", "target": "first(target.units).zones.deck"},
        {"type": "CREATE", "target": "target.units", "copyOf": "target.zones.deck"},
        {"type": "SHUFFLE", "target": "[u for u in target.units if u.zones.deck]", "zone": "deck"},
    ],
)
def test_no_frame_counts_the_cards_of_a_hidden_unit(effect):
    games = [cast(effect, mode=HIDING, reserve=BENCHED | {"deck": deck}) for deck in ([], ["apple"])]
    assert received(games[0], "p1") == received(games[1], "p1")
    assert len(games[0].frames(viewer="p2")) < len(games[1].frames(viewer="p2"))


def test_a_concession_does_not_show_the_bench():
    game = set_table(mode=HIDING, p3={}, reserve=BENCHED).send("p2", "CONCEDE")
    assert (b"reserve_kind" in received(game, "p1"), game.is_alive("reserve")) == (False, False)
    guessed = sample(game.rules, game.view("p1"))
    assert (Views(game.rules, guessed).view("p1"), guessed["reserve"].actor.alive) == (game.view("p1"), False)


def test_a_revived_commanders_fallen_bench_is_shown():
    fall_and_rise = {"type": "DESTROY"}, {"type": "REVIVE", "target": "target"}
    assert cast(*fall_and_rise, mode=HIDING, reserve=BENCHED).view()["entities"]["reserve"]["alive"] is False

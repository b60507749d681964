import pytest

from tests.engine.campaigning import faults, march, node, plan, rule, spawn, support
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import OWNER


def gift(id, *rewards):
    return node(id, "Reward", rewardPools=rewards)


def battles(game):
    return {id: attributes["battles"] for id, attributes in game.supports.items()}


def test_run_without_supports_has_none_in_its_state():
    game = march(node("one"), node("two"), rewards={"aid": support(1)})
    assert "table/supports" not in game.state
    assert game.enter("one").actors == ["player", "enemy_1"]
    assert game.win().supports == {}


@pytest.mark.parametrize("category", ["item", "bond", "buff"])
def test_view_shows_each_sources_name_category_and_battles(category):
    rewards = {"aid": {"name": "Aid", **support(2, category=category)}, "oath": support(-1)}
    game = (
        march(gift("gift", "aid", "oath"), node("one"), rewards=rewards)
        .enter("gift")
        .take("aid")
        .take("oath")
    )
    assert game.supports == {
        "aid": {"name": "Aid", "category": category, "battles": 2},
        "oath": {"name": "oath", "category": "item", "battles": -1},
    }


def test_support_joins_as_written_and_draws_from_the_shared_deck():
    unit = {"character": "grunt", "camp": "ally", "hand": 2, "hp": 1, "maxHp": 6, "skills": ["knack"]}
    game = march(gift("gift", "aid"), node("one"), rewards={"aid": support(1, unit=unit)})
    game.enter("gift").take("aid").enter("one")
    assert game.supports["aid"]["actorId"] == "support_1"
    assert (game.read("support_1.side"), game.pool("support_1", "vigor")) == ("us", (1, 0, 6))
    assert (game.zone("support_1", "hand"), game.zone("support_1", "abilities")) == (["bean"] * 2, ["knack"])
    assert game.flow["queue"] == ["enemy_1", "support_1"]


def test_charge_is_spent_at_settlement_and_the_last_one_ends_the_support():
    watchful = plan("a", rules=[rule("r", "state", round=99)])
    fights = [node(id, battlePlan=watchful) for id in ("one", "two", "three")]
    game = march(gift("gift", "aid"), *fights, rewards={"aid": support(2)}).enter("gift").take("aid")
    assert battles(game.enter("one").end_turn(2)) == {"aid": 2}
    assert battles(game.win()) == {"aid": 1}
    assert "actorId" not in game.supports["aid"]
    assert "support_1" in game.enter("two").actors
    assert [frame["battles"] for frame in game.win().frames("support.spent")] == [0]
    assert (game.enter("three").actors, game.supports) == (["player", "a"], {})


@pytest.mark.parametrize("lasting", [{"battles": -1}, {}])
def test_permanent_support_returns_even_after_it_fell(lasting):
    reward = {"support": {"unit": {"character": "grunt", "camp": "ally"}, **lasting}}
    game = march(gift("gift", "aid"), node("one"), node("two"), rewards={"aid": reward})
    game.enter("gift").take("aid").enter("one").use("player", "slay", "support_1").win().enter("two")
    assert (battles(game), game.current("support_1")) == ({"aid": -1}, 4)


@pytest.mark.parametrize(("each", "total"), [(2, 4), (-1, -1)])
def test_one_source_is_one_unit_whose_charges_add_up(each, total):
    game = march(gift("gift", "aid"), gift("again", "aid"), node("one"), rewards={"aid": support(each)})
    game.enter("gift").take("aid").enter("again").take("aid")
    assert [frame["battles"] for frame in game.frames("support.gained")] == [total]
    assert game.enter("one").actors == ["player", "enemy_1", "support_1"]


def test_party_shares_its_supports():
    game = march(gift("gift", "aid"), node("one"), rewards={"aid": support(1)}, party=("player", "mate"))
    game.enter("gift").take("aid").take("aid", "mate").enter("one")
    assert (battles(game), game.actors[2:]) == ({"aid": 2}, ["enemy_1", "support_1"])


def test_support_with_no_seat_sits_out_visibly_and_spends_nothing():
    crowded = plan(*"abcde", rules=[rule("r", "roundStart", spawn("f"), round=2)])
    nodes = gift("gift", "old", "new"), node("one", battlePlan=crowded), node("two")
    game = march(*nodes, rewards={"old": support(2), "new": support(2)})
    game.enter("gift").take("old").take("new").enter("one")
    assert [frame["definitionId"] for frame in game.frames("support.benched")] == ["new"]
    assert game.supports["new"]["benched"] == "no free seat"
    assert game.end_turn().actors[-3:] == ["e", "support_1", "f"]
    assert battles(game.win()) == {"old": 1, "new": 2}
    assert [each.keys() & {"actorId", "benched"} for each in game.enter("two").supports.values()] == [
        {"actorId"}
    ] * 2


def test_support_takes_no_id_that_the_plan_has_reserved():
    late = plan("a", rules=[rule("r", "roundStart", spawn("support_1"), round=2)])
    game = march(gift("gift", "aid"), node("one", battlePlan=late), rewards={"aid": support(1)})
    game.enter("gift").take("aid").enter("one").end_turn()
    assert game.read("[support_1.side, support_2.side]") == ["enemy", "us"]


def test_support_leaves_nothing_of_its_unit_behind():
    game = march(gift("gift", "aid"), node("one"), node("two"), rewards={"aid": support(-1)})
    game.enter("gift").take("aid").enter("one").win()
    assert {row.owner for row in game.state.values() if isinstance(row, Entity)} == {"table", "player"}


@pytest.mark.parametrize(
    ("reward", "fault"),
    [
        (support(0), "support.battles: battles is -1 for the whole run, or at least 1"),
        (
            support(1, unit={"character": "grunt", "camp": "neutral"}),
            "support.unit.camp: neutral is reserved",
        ),
        (support(1, unit={"character": "nobody", "camp": "ally"}), "unknown actor 'nobody'"),
    ],
)
def test_publication_refuses(reward, fault):
    (found,) = faults(march, node("one"), rewards={"aid": reward})
    assert fault in found


def test_permanent_support_stays_so_when_a_new_revision_limits_it():
    def run(lasting):
        nodes = gift("gift", "aid"), gift("again", "aid"), node("one")
        return march(*nodes, rewards={"aid": support(lasting)}, mode={"allowsRevisionChange": True})

    game = run(-1).enter("gift").take("aid").send(OWNER, "CHANGE_REVISION", rules=run(2).rules)
    assert battles(game.enter("again").take("aid")) == {"aid": -1}

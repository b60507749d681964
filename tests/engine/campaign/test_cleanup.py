from tests.engine.campaigning import march, node, plan, rule, spawn, support, unit
from tests.engine.table import gain, hit, on, refused, skill
from tiltyard_engine import step
from tiltyard_engine.model.rows import Entity


def after_a_battle_with(*effects, **keywords):
    game = march(node("one"), node("two"), abilities={"hurry": skill(*effects)}, **keywords)
    return game.enter("one").use("player", "hurry").win()


def ready_to_win():
    """The next blow wins a battle that has a support, a reward and a wage."""
    nodes = node("gift", "Reward", rewardPools=["aid"]), node("one", rewardPools=["pear"]), node("two")
    wage = on("encounter.ended", gain("coin", 5, target="players"))
    game = march(*nodes, rewards={"aid": support(3), "pear": {"cardId": "corn"}}, mode={"rules": [wage]})
    return game.enter("gift").take("aid").enter("one")


def test_winning_blow_settles_everything_in_its_own_command():
    game = ready_to_win().win()
    told = [frame["type"] for frame in game.frames()]
    milestones = ["combat.ended", "support.spent", "combat.settled", "offers.made"]
    assert [type for type in told if type in milestones] == milestones
    assert (game.supports["aid"]["battles"], game.offers(), game.current("player", "coin")) == (
        2,
        ["pear"],
        15,
    )
    assert (game.run["statistics"], game.actors) == ({"enemiesDefeated": 1, "battlesWon": 1}, ["player"])


def test_retry_from_before_settles_alike_and_from_after_is_refused():
    game = ready_to_win()
    blow = {"actionId": "slay", "targetIds": ["enemy_1"]}
    lost_commit, _ = step(game.rules, game.state, "player", "EXECUTE_ACTION", blow)
    assert game.send("player", "EXECUTE_ACTION", **blow).state == lost_commit
    with refused("not possible now"):
        game.send("player", "EXECUTE_ACTION", **blow)


def test_lost_battle_ends_the_run_with_no_reward_and_no_charge_spent():
    game = ready_to_win().send("player", "CONCEDE")
    assert game.run_outcome == {"winners": ["enemy"], "losers": ["us"], "reason": "concession"}
    assert (game.offers(), game.supports["aid"]["battles"]) == ([], 3)


def test_drawn_battle_ends_the_run_in_a_draw():
    game = march(node("one"), node("two"), mode={"turnCap": 2}).enter("one").end_turn()
    assert game.run_outcome == {"winners": [], "losers": [], "reason": "turn_cap"}


def test_statistics_count_the_enemies_that_really_fell():
    crowd = plan("a", "b", unit("c", "ally"), rules=[rule("r", "roundStart", spawn("d"), round=9)])
    game = march(node("one", battlePlan=crowd), node("two"))
    game.enter("one").use("player", "slay", "c").win().enter("two").win()
    assert game.run["statistics"] == {"enemiesDefeated": 3, "battlesWon": 2}


def test_all_that_lasted_for_the_battle_is_removed():
    game = after_a_battle_with(
        {"type": "APPLY_STATUS", "statusId": "daze"},
        {"type": "CREATE", "id": "corn"},
        {"type": "CREATE", "kind": "Relic", "id": "charm"},
        {"type": "SPAWN", "definitionId": "grunt"},
        {"type": "ALTER", "attributes": {"chained": True}, "addTags": ["marked"], "row": 3},
        statuses={"daze": {}},
        relics={"charm": {}},
    )
    zones = {row.zone for row in game.state.values() if isinstance(row, Entity)}
    assert zones == {"table", "table/actors", "player/abilities", "player/library"}
    assert game.read("[player.attributes.chained, player.tags, player.row]") == [False, [], 0]


def test_run_resources_are_kept_and_encounter_resources_go_back():
    game = after_a_battle_with(
        hit(7),
        gain("spark", 4),
        gain("spark", 4, target="source.zones.relics + [table]"),
        resources={"spark": {"lifetime": "Encounter"}},
        relics={"charm": {"resources": {"spark": {"current": 1}}}},
        entities={"hero": {"relics": ["charm"]}},
        mode={"resources": {"spark": {}}},
    )
    assert game.current("player") == 33
    assert game.read("[e.resources.spark.current for e in [player, table] + player.zones.relics]") == [
        3,
        3,
        1,
    ]


def test_battle_is_fought_with_copies_and_only_lasting_gains_reach_the_library():
    game = after_a_battle_with(
        {"type": "DESTROY", "target": "source.zones.hand"},
        {"type": "CREATE", "id": "corn", "lifetime": "Run"},
        {"type": "CREATE", "kind": "Relic", "id": "charm", "lifetime": "Run"},
        relics={"charm": {}},
    ).enter("two")
    assert sorted(game.zone("player", "hand") + game.zone("player", "deck")) == ["apple"] * 8 + ["corn"]
    assert game.zone("player", "relics") == ["charm"]


def test_emptied_library_stays_empty():
    game = after_a_battle_with({"type": "DESTROY", "target": "source.zones.library"}).enter("two")
    assert game.zone("player", "hand") == []


def test_choice_at_the_end_of_a_battle_comes_before_its_one_settlement():
    ask = {
        "type": "CHOOSE",
        "target": "players",
        "options": "[1, 2]",
        "children": [gain("coin", "chosen[0]")],
    }
    game = march(node("one"), node("two"), mode={"rules": [on("encounter.ended", ask)]}).enter("one").win()
    assert game.frames("combat.settled") == []
    assert len(game.choose("player", 2).frames("combat.settled")) == 1
    assert (game.current("player", "coin"), game.run["stage"]) == (12, "map")

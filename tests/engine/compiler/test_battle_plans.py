import pytest

from tests.engine.campaigning import battle, choice, faults, march, node, plan, rule, spawn, unit
from tests.engine.table import attack, heal, hit, on, skill


def draw(target, amount=1):
    return {"type": "draw", "target": target, "amount": amount}


def check(unit, field, value, op="eq"):
    return {"unit": unit, "field": field, "value": value, "op": op}


def camp(target, camp):
    return {"type": "camp", "target": target, "camp": camp}


def grant(target):
    return {"type": "skill", "target": target, "skill": "knack"}


def test_units_sit_in_order_on_their_camps_sides_and_may_share_a_character():
    game = battle("a", unit("b", "ally"), "c")
    assert game.read("[[a, a.side] for a in actors]") == [
        ["player", "us"],
        ["a", "enemy"],
        ["b", "us"],
        ["c", "enemy"],
    ]


@pytest.mark.parametrize(
    ("fields", "pool"),
    [
        ({}, (4, 0, 4)),
        ({"hp": 2}, (2, 0, 4)),
        ({"hp": 6}, (6, 0, 6)),
        ({"maxHp": 9}, (9, 0, 9)),
        ({"hp": 1, "maxHp": 2}, (1, 0, 2)),
    ],
)
def test_first_units_and_reinforcements_take_hp_and_max_hp(fields, pool):
    game = battle(unit("a", **fields), rules=[rule("r", "battleStart", spawn("b", **fields))])
    assert game.pool("a", "vigor") == game.pool("b", "vigor") == pool


def test_unit_has_four_cards_unless_told_and_gains_its_skills():
    wave = rule("r", "battleStart", spawn("c"), spawn("d", hand=1, skills=["knack"]))
    game = battle("a", unit("b", hand=0, skills=["knack"]), rules=[wave])
    assert [game.hand_size(actor) for actor in "abcd"] == [4, 0, 4, 1]
    assert [game.zone(actor, "abilities") for actor in "abcd"] == [[], ["knack"], [], ["knack"]]


def test_hero_draws_from_its_own_deck_and_all_others_from_one():
    game = battle("a", unit("b", "ally"), rules=[rule("r", "battleStart", draw("player"), spawn("c"))])
    assert game.zone("player", "hand") == game.zone("player", "deck") == ["apple"] * 4
    assert {card for actor in "abc" for card in game.zone(actor, "hand")} == {"bean"}
    assert len(game.zone("table", "deck")) == 60 - 12


@pytest.mark.parametrize(
    ("event", "when", "moment"),
    [
        ("battleStart", {}, (0, 0)),
        ("roundStart", {}, (1, 0)),
        ("roundStart", {"round": 3}, (3, 6)),
        ("roundStart", {"turn": 4}, (2, 3)),
        ("roundStart", {"turn": 5}, (3, 6)),
        ("roundStart", {"round": 2, "actor": "player"}, (2, 3)),
        ("turnStart", {}, (1, 1)),
        ("turnStart", {"turn": 5}, (2, 5)),
        ("turnStart", {"actor": "b"}, (1, 3)),
        ("turnStart", {"actor": "a", "turn": 3}, (2, 5)),
        ("turnStart", {"actor": "b", "round": 2}, (2, 6)),
        ("state", {}, (0, 0)),
        ("state", {"round": 2}, (2, 3)),
        ("state", {"turn": 3}, (1, 3)),
    ],
)
def test_rule_fires_once_at_its_first_round_and_turn(event, when, moment):
    game = battle("a", "b", rules=[rule("r", event, draw("a"), **when)]).end_turn(4)
    assert game.fired == (("r", *moment),)
    assert game.hand_size("a") == 5


def test_round_means_at_least_so_a_rule_waits_for_its_conditions():
    late = rule("r", "roundStart", round=2, all=[check("a", "hp", 3)])
    game = battle("a", rules=[late]).end_turn(2).use("player", "prick", "a")
    assert game.fired == ()
    assert game.end_turn().fired == (("r", 4, 6),)


def test_extra_turn_counts_as_no_turn_and_no_round_and_starts_no_rule():
    hurt = rule("hurt", "turnStart", actor="player", all=[check("a", "hp", 3)])
    game = battle(
        "a", rules=[rule("second", "turnStart", turn=2), rule("round", "roundStart", round=2), hurt]
    )
    game.use("player", "prick", "a").use("player", "hurry").end_turn()
    assert (game.flow["activeId"], game.fired) == ("player", ())
    assert game.end_turn().fired == (("second", 1, 2), ("round", 2, 2), ("hurt", 2, 3))


@pytest.mark.parametrize(
    ("condition", "effect"),
    [
        (check("a", "hp", 2), hit(1)),
        (check("a", "hp", 2, "lte"), hit(2)),
        (check("a", "hp", 4, "gte"), heal(1)),
        (check("a", "hand", 5), {"type": "DRAW", "target": "target"}),
        (check("a", "hand", 5, "gte"), {"type": "DRAW", "target": "target", "amount": 2}),
        (check("a", "hand", 1, "lte"), {"type": "DISCARD", "target": "target.zones.hand"}),
        (check("a", "alive", False), {"type": "DESTROY"}),
        (check("a", "linked", True), {"type": "ALTER", "attributes": {"chained": True}}),
        (check("a", "turnedOver", True), {"type": "ALTER", "attributes": {"prone": True}}),
        (check("a", "camp", "ally"), {"type": "ALTER", "sideId": "us"}),
    ],
)
def test_state_rule_fires_in_the_command_that_makes_it_true(condition, effect):
    game = battle(
        unit("a", hp=3), "b", rules=[rule("r", "state", all=[condition])], abilities={"prick": attack(effect)}
    )
    assert game.use("player", "prick", "b").fired == ()
    assert game.use("player", "prick", "a").fired == (("r", 1, 1),)


@pytest.mark.parametrize(("targets", "times"), [("ab", 1), ("aab", 0)])
def test_all_conditions_must_hold_together(targets, times):
    both = rule("r", "state", all=[check("a", "hp", 3), check("b", "hp", 3), check("a", "linked", False)])
    game = battle("a", "b", "c", rules=[both])
    for target in targets:
        game.use("player", "prick", target)
    assert len(game.fired) == times


def test_state_rule_catches_a_moment_in_the_middle_of_an_action():
    low = rule("r", "state", all=[check("a", "hp", 1)])
    game = battle("a", rules=[low], abilities={"prick": attack(hit(3), heal(3))}).use("player", "prick", "a")
    assert (game.current("a"), len(game.fired)) == (4, 1)


def test_unit_that_has_not_appeared_meets_no_condition():
    conditions = [check("b", "alive", False), check("b", "hp", 0, "lte"), check("b", "hand", 0)]
    early = [rule(each["field"], "state", all=[each]) for each in conditions]
    arrival = rule("seen", "state", all=[check("b", "camp", "enemy")])
    game = battle("a", rules=[*early, arrival, rule("wave", "roundStart", spawn("b"), round=2)]).end_turn()
    assert [id for id, *_ in game.fired] == ["wave", "seen"]


def test_state_rules_are_checked_before_victory():
    game = battle("a", rules=[rule("r", "state", spawn("b"), all=[check("a", "alive", False)])])
    assert game.use("player", "slay", "a").outcome is None
    assert game.use("player", "slay", "b").outcome["winners"] == ["us"]


def test_no_rule_fires_once_the_battle_is_over():
    late = rule("r", "state", all=[check("player", "hand", 4)])
    game = battle(
        "a", rules=[late], mode={"rules": [on("encounter.ended", {"type": "DRAW", "target": "players"})]}
    )
    assert (game.win().hand_size("player"), game.fired) == (4, ())


@pytest.mark.parametrize(("order", "pool"), [(1, (6, 0, 6)), (-1, (4, 0, 6))])
def test_effects_run_in_written_order(order, pool):
    effects = [{"type": "maxHp", "target": "a", "amount": 2}, {"type": "recover", "target": "a", "amount": 9}]
    assert battle("a", rules=[rule("r", "battleStart", *effects[::order])]).pool("a", "vigor") == pool


def test_effects_skip_a_target_until_it_has_spawned():
    effects = draw("b"), grant("b"), camp("b", "ally"), spawn("b", hand=0), draw("b", 2)
    game = battle("a", rules=[rule("r", "battleStart", *effects)])
    assert (game.hand_size("b"), game.zone("b", "abilities"), game.read("b.side")) == (2, [], "enemy")


def test_effects_skip_the_dead_and_revive_nobody():
    gains = [{"type": type, "target": "a", "amount": 2} for type in ("maxHp", "recover", "draw")]
    game = battle("a", "b", rules=[rule("r", "state", *gains, grant("a"), all=[check("a", "alive", False)])])
    game.use("player", "slay", "a")
    assert len(game.fired) == 1
    assert (game.is_alive("a"), game.pool("a", "vigor")) == (False, (0, 0, 4))
    assert (game.hand_size("a"), game.zone("a", "abilities")) == (4, [])


def test_losing_all_max_hp_defeats_a_unit():
    game = battle("a", "b", rules=[rule("r", "battleStart", {"type": "maxHp", "target": "a", "amount": -9})])
    assert not game.is_alive("a")


def test_skill_is_granted_once_works_at_once_and_ends_with_the_battle():
    twice = rule("r", "battleStart", grant("player"), grant("player"))
    game = march(
        node("one", battlePlan=plan("a", rules=[twice])), node("two"), abilities={"knack": attack(hit(9))}
    )
    assert game.enter("one").zone("player", "abilities").count("knack") == 1
    assert "knack" not in game.use("player", "knack", "a").enter("two").zone("player", "abilities")


def test_last_enemy_that_changes_camp_ends_the_battle_and_is_not_counted_as_defeated():
    game = battle("a", "b", rules=[rule("r", "state", camp("b", "ally"), all=[check("a", "alive", False)])])
    assert game.use("player", "slay", "a").outcome["winners"] == ["us"]
    assert game.run["statistics"] == {"enemiesDefeated": 1, "battlesWon": 1}


def test_ally_that_changes_camp_must_be_defeated():
    game = battle("a", unit("b", "ally"), rules=[rule("r", "battleStart", camp("b", "enemy"))])
    assert game.use("player", "slay", "a").outcome is None


def test_reinforcement_takes_the_last_seat_and_acts_in_the_round_of_its_arrival():
    game = battle("a", rules=[rule("r", "roundStart", spawn("b", "ally"), round=2)]).end_turn()
    assert (game.actors, game.flow["queue"]) == (["player", "a", "b"], ["a", "b"])


def test_blocking_rule_holds_victory_back_until_its_wave_is_defeated():
    game = battle("a", rules=[rule("r", "roundStart", spawn("b"), round=3, blocks=True)]).win()
    assert game.end_turn().outcome is None
    assert game.end_turn().outcome is None
    assert game.use("player", "slay", "b").outcome["winners"] == ["us"]
    assert game.run["statistics"]["enemiesDefeated"] == 2


def test_blocking_rule_that_brings_no_enemy_lets_victory_come_as_it_fires():
    game = battle("a", rules=[rule("r", "roundStart", spawn("b", "ally"), round=2, blocks=True)]).win()
    assert game.outcome is None
    assert game.end_turn().outcome["winners"] == ["us"]


def test_optional_wave_does_not_hold_victory_back():
    assert battle("a", rules=[rule("r", "roundStart", spawn("b"), round=3)]).win().outcome["winners"] == [
        "us"
    ]


def test_blocking_rule_that_never_fires_ends_in_a_draw_at_the_turn_cap():
    never = rule("r", "state", spawn("b"), all=[check("player", "hp", 99)], blocks=True)
    game = battle("a", rules=[never], mode={"turnCap": 3}).win().end_turn(3)
    assert game.outcome == {"winners": [], "losers": [], "reason": "turn_cap"}


def test_battle_may_start_with_no_enemy_if_one_must_come():
    game = battle(rules=[rule("r", "roundStart", spawn("a"), round=2, blocks=True)])
    assert game.outcome is None
    assert game.end_turn().win().outcome["winners"] == ["us"]


def test_hero_that_falls_loses_whoever_stands_and_whatever_must_wait():
    waiting = rule("r", "roundStart", spawn("c"), round=9, blocks=True)
    game = battle("a", unit("b", "ally"), rules=[waiting], abilities={"hurry": skill(hit(99))}).win()
    assert game.use("player", "hurry").outcome["losers"] == ["us"]


def test_fallen_ally_loses_nothing_and_a_living_one_blocks_no_win():
    game = battle("a", unit("b", "ally"), unit("c", "ally")).use("player", "slay", "b")
    assert (game.outcome, game.hand_size("player")) == (None, 3)
    assert game.win().outcome["winners"] == ["us"]
    assert (game.run["statistics"]["enemiesDefeated"], game.hand_size("player")) == (1, 3)


def test_rule_fires_again_in_the_next_battle():
    again = plan("a", rules=[rule("r", "battleStart", draw("player"))])
    nodes = node("one", encounterId="bout"), node("two", encounterId="bout")
    game = march(*nodes, encounter={"battlePlan": again}).enter("one").win().enter("two")
    assert (len(game.fired), game.hand_size("player")) == (2, 4)


def test_plan_stands_in_a_node_a_choice_or_the_maps_boss_plan():
    story = node("two", "Story", choices=[choice("go", battle={"battlePlan": plan("b")})])
    own_boss = node("three", "Boss", battlePlan=plan("c"))
    game = march(
        node("one", battlePlan=plan("a")), story, own_boss, node("four", "Boss"), boss_plan=plan("d")
    )
    assert game.enter("one").actors == ["player", "a"]
    assert game.win().enter("two").take("go").actors == ["player", "b"]
    assert game.win().enter("three").actors == ["player", "c"]
    assert game.win().enter("four").actors == ["player", "d"]


@pytest.mark.parametrize("kind", ["Encounter", "Boss"])
def test_battle_with_no_plan_has_one_enemy_that_the_seed_picks(kind):
    def enemies(seed):
        words = {"hp": "vigor", "randomEnemies": ["grunt", "ogre"]}
        game = march(node("one", kind), seed=seed, entities={"ogre": {}}, mode={"planWords": words})
        return tuple(game.enter("one").read("[e.definitionId for e in enemies]"))

    assert {enemies(seed) for seed in "abcdef"} == {("grunt",), ("ogre",)}
    assert enemies("a") == enemies("a")


def test_eight_seats_may_be_filled():
    assert len(battle(*"abcdef", rules=[rule("r", "battleStart", spawn("g"))]).actors) == 8


def test_planned_seats_are_kept_from_other_spawns():
    summon = skill({"type": "SPAWN", "definitionId": "grunt", "repeat": 3})
    game = battle(*"abcde", rules=[rule("r", "roundStart", spawn("f"), round=2)], abilities={"hurry": summon})
    assert game.use("player", "hurry").end_turn().actors[-3:] == ["e", "grunt_1", "f"]


@pytest.mark.parametrize(
    ("units", "rules", "fault"),
    [
        ([unit("a", "neutral")], [], "units[0].camp: neutral is reserved"),
        (["a"], [rule("r", "state", spawn("b", "neutral"))], "unit.camp: neutral is reserved"),
        (["a"], [rule("r", "state", camp("a", "neutral"))], "effects[0].camp: neutral is reserved"),
        (["a"], [rule("r", "state", all=[check("a", "camp", "neutral")])], "value: neutral is reserved"),
        (["a", "a"], [], "units[1].id: duplicate unit id 'a'"),
        (["player"], [], "duplicate unit id 'player'"),
        (["table"], [], "'table' cannot name an actor"),
        (["a"], [rule("r", "state", spawn("a"))], "unit.id: duplicate unit id 'a'"),
        (["a"], [rule("r", "state"), rule("r", "state")], "duplicate rule id 'r'"),
        (["a"], [rule("r", "state", draw("grunt"))], "target: unknown unit 'grunt'"),
        (["a"], [rule("r", "turnStart", actor="b")], "when.actor: unknown unit 'b'"),
        (["a"], [rule("r", "state", all=[check("b", "hp", 1)])], "all[0].unit: unknown unit 'b'"),
        ("abcdefgh", [], "needs 9 seats in all, and the mode has 8"),
        ("abcdefg", [rule("r", "state", spawn("h"))], "needs 9 seats in all"),
        (["a"], [rule("r", "state", camp("player", "enemy"))], "a hero's camp cannot change"),
        ([unit("a", character="nobody")], [], "character: unknown actor 'nobody'"),
        ([unit("a", skills=["none"])], [], "unknown ability 'none'"),
        (["a"], [rule("r", "state", grant("a") | {"skill": "none"})], "skill: unknown ability 'none'"),
        ([unit("a", hp=3, maxHp=2)], [], "hp is above maxHp"),
        ([unit("a", "ally")], [], "this plan has no enemy"),
        (["a"], [rule("r", "state", actor="a")], "actor goes with turnStart or roundStart"),
        (["a"], [rule("r", "battleStart", round=2)], "would never fire"),
        (["a"], [rule("r", "state", all=[check("a", "hp", True)])], "hp is compared with a number"),
        (["a"], [rule("r", "state", all=[check("a", "alive", 1)])], "alive is compared with true or false"),
        (
            ["a"],
            [rule("r", "state", all=[check("a", "linked", True, "gte")])],
            "linked is compared with eq only",
        ),
        (["a"], [rule("r", "state", all=[check("a", "hp", 1)] * 40)], "too many conditions"),
    ],
)
def test_publication_refuses(units, rules, fault):
    (found,) = faults(battle, *units, rules=rules)
    assert found.startswith("$.encounters[0].battlePlan")
    assert fault in found


def test_faults_of_a_maps_plans_name_where_they_are_written():
    bad = plan(unit("a", "neutral"))
    story = node("two", "Story", choices=[choice("go", battle={"battlePlan": bad})])
    found = faults(march, node("one", battlePlan=bad), story, node("three", "Boss"), boss_plan=bad)
    assert [fault.removeprefix("$.maps[0].").partition(".units")[0] for fault in found] == [
        "nodes[0].battlePlan",
        "nodes[1].choices[0].outcome.battle.battlePlan",
        "bossBattlePlan",
    ]


def test_plan_needs_the_modes_words():
    assert "has no planWords" in faults(battle, "a", mode={"planWords": None})[0]
    linked = rule("r", "state", all=[check("a", "linked", True)])
    assert (
        "do not say what linked is"
        in faults(battle, "a", rules=[linked], mode={"planWords": {"hp": "vigor"}})[0]
    )

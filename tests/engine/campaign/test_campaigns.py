from collections import Counter

import pytest

from tests.engine.campaigning import choice, faults, march, node, plan
from tests.engine.table import gain, heal, hit, note, on, refused
from tiltyard_engine import is_unattended
from tiltyard_engine.model.state import OWNER

PAIR = ("player", "mate")
CARDS = {id: {"cardId": id} for id in ("apple", "bean", "corn", "jab")}
END = node("end")


def types(game, seat="player"):
    return [action["type"] for action in game.legal(seat)]


def picking(*effects):
    return {"type": "CHOOSE", "options": "source.zones.library", "children": effects}


def test_run_starts_on_the_map_with_the_heros_deck_in_its_library():
    game = march(node("one"))
    assert (game.run["stage"], game.zone("player", "library")) == ("map", ["apple"] * 8)
    assert game.legal("player") == [
        {"type": "START_ENCOUNTER", "payload": {"actorId": "player", "nodeId": "one"}}
    ]


def test_party_goes_only_where_the_map_leads():
    game = march(
        node("fork", "Story", next=["left", "right"]), node("left", next=["end"]), node("right", "Story"), END
    )
    with refused("nodeId must be one of ['fork']"):
        game.send("player", "ENTER_NODE", nodeId="right")
    assert types(game.enter("fork")) == ["START_ENCOUNTER", "ENTER_NODE"]
    assert game.enter("right").run["path"] == ["fork", "right"]
    with refused("nodeId must be one of ['end']"):
        game.send("player", "START_ENCOUNTER", nodeId="left")


def test_owner_may_start_the_one_battle_ahead_but_not_cast_it():
    game = march(node("one"), END)
    with refused("map decides its encounters", "forbidden"):
        game.send(OWNER, "START_ENCOUNTER", participants=[])
    assert game.send(OWNER, "START_ENCOUNTER").run["stage"] == "battle"
    with refused("not possible now"):
        game.send(OWNER, "START_ENCOUNTER")


def test_modes_that_share_a_map_share_its_encounters():
    hero = {"instanceId": "player", "definitionId": "hero", "sideId": "us"}
    other = {"mapId": "way", "party": [hero], "planWords": {"hp": "vigor"}}
    theirs = {"modeId": "other", "battlePlan": plan("a")}
    game = march(node("one", encounterId="theirs"), modes={"other": other}, encounters={"theirs": theirs})
    assert (game.enter("one").actors, game.flow["encounterId"]) == (["player", "a"], "tiny:one")


def test_run_is_won_when_its_last_node_is_done():
    game = march(node("one", "Boss", rewardPools=["corn"]), rewards=CARDS).enter("one").win()
    assert game.run_outcome is None
    assert game.take("corn").run_outcome == {"winners": ["us"], "losers": [], "reason": "map_completed"}


def test_deck_relics_and_resources_are_kept_between_battles():
    rewards = {"corn": {"cardId": "corn", "relicId": "charm", "effects": [gain("coin", 5)]}}
    game = march(node("one", rewardPools=["corn"]), END, rewards=rewards, relics={"charm": {}})
    game.enter("one").win().take("corn").enter("end")
    assert "corn" in game.zone("player", "hand") + game.zone("player", "deck")
    assert (game.zone("player", "relics"), game.current("player", "coin")) == (["charm"], 15)


def test_out_of_combat_regeneration_comes_once_after_each_node():
    regeneration = {"spark": {"regeneration": {"amountPerTurn": 2, "timing": "OUT_OF_COMBAT"}}}
    game = march(node("one"), node("two", "Story"), END, resources=regeneration)
    assert game.enter("one").end_turn(2).current("player", "spark") == 3
    assert game.win().current("player", "spark") == 5
    assert game.enter("two").current("player", "spark") == 7


def test_nodes_effects_reach_each_hero_after_the_rules_that_hear_of_it():
    listening = {"rules": [on("node.entered", note("event.nodeKind"))]}
    game = march(node("one", "Story", effects=[note("source")]), END, party=PAIR, mode=listening)
    assert game.enter("one").notes == ["Story", "player", "mate"]


@pytest.mark.parametrize("kind", ["Story", "Encounter"])
def test_party_that_falls_on_the_map_loses_the_run(kind):
    game = march(node("one", kind, effects=[hit(99)]), END).enter("one")
    assert game.run_outcome == {"winners": [], "losers": ["us"], "reason": "defeat"}


def test_status_from_the_map_lasts_through_the_next_battle():
    curse = node("one", "Story", effects=[{"type": "APPLY_STATUS", "statusId": "daze"}])
    game = march(curse, node("two"), END, statuses={"daze": {}}).enter("one").enter("two")
    assert game.zone("player", "statuses") == ["daze"]
    assert game.win().zone("player", "statuses") == []


def offered(pool, rewards=CARDS, pools=("pool",), **keywords):
    stop = node("one", "Reward", rewardPools=pools)
    return march(
        stop, END, rewards=rewards, reward_pools={"pool": {"rewards": list(rewards), **pool}}, **keywords
    ).enter("one")


def test_pool_offers_different_rewards_and_its_last_pick_takes_the_rest_away():
    game = offered({"offers": 3, "picks": 2})
    first, second, _ = set(game.offers())
    assert len(game.take(first).offers()) == 2
    assert (game.take(second).offers(), game.run["stage"]) == ([], "map")
    assert game.zone("player", "library")[8:] == [first, second]


def test_each_draw_from_a_pool_has_its_own_picks():
    game = offered({"offers": 4}, pools=["pool", "pool"])
    assert game.take("corn").offers() == sorted(CARDS)


def test_rewards_may_be_left():
    game = offered({}).leave()
    assert (game.offers(), len(game.zone("player", "library")), game.run["stage"]) == ([], 8, "map")


def test_seed_draws_rewards_by_weight():
    rewards = {"bean": {"cardId": "bean", "weight": 9}, "corn": {"cardId": "corn"}}
    draws = [offered({"offers": 1}, rewards, seed=str(seed)).offers()[0] for seed in [*range(30), 0]]
    assert 22 <= Counter(draws)["bean"] < 31
    assert draws[0] == draws[-1]


def test_pool_leaves_out_a_reward_whose_condition_fails_and_a_relic_already_held():
    rewards = {
        "bean": {"cardId": "bean", "condition": "source.resources.coin.current > 10"},
        "charm": {"relicId": "charm"},
    }
    game = offered(
        {}, rewards | {"corn": CARDS["corn"]}, relics={"charm": {}}, entities={"hero": {"relics": ["charm"]}}
    )
    assert game.offers() == ["corn"]


def test_relic_that_two_pools_hold_out_is_taken_once():
    game = offered({}, {"charm": {"relicId": "charm"}}, pools=["pool", "charm"], relics={"charm": {}}).take(
        "charm"
    )
    assert types(game) == ["LEAVE_NODE"]


def test_reward_that_is_won_costs_nothing():
    assert (
        offered({}, {"corn": {"cardId": "corn", "price": {"coin": 4}}}).take("corn").current("player", "coin")
        == 10
    )


def shop(wares, choices=(), **keywords):
    return march(
        node("one", "Shop", rewardPools=list(wares), choices=choices), END, rewards=wares, **keywords
    ).enter("one")


def prices(game):
    return {
        row["definitionId"]: row["attributes"].get("price") for row in game.shown("player/offers").values()
    }


def test_shop_sells_each_ware_and_service_once_while_the_money_lasts():
    wares = {id: {"cardId": id, "price": {"coin": 4}} for id in ("bean", "corn", "jab")}
    game = (
        shop(wares, [choice("mend", gain("spark", 1), cost={"coin": 1})])
        .take("mend")
        .take("bean")
        .take("corn")
    )
    assert (game.resources("player"), game.offers()) == ({"vigor": 40, "coin": 1, "spark": 4}, ["jab"])
    assert types(game) == ["LEAVE_NODE"]
    with refused("not enough coin: it costs 4"):
        game.take("jab")


def test_price_is_paid_whole_or_not_at_all():
    wares = {
        "bean": {"cardId": "bean", "price": {"coin": 1, "spark": 4}},
        "corn": {"cardId": "corn", "price": {"coin": 1, "spark": 3}},
    }
    game = shop(wares)
    with refused("not enough spark"):
        game.take("bean")
    assert game.take("corn").resources("player") == {"vigor": 40, "coin": 9, "spark": 0}


def test_offer_shows_its_price_after_multipliers_and_the_cost_pipeline():
    wares = {
        "coupon": {"relicId": "coupon", "price": {"coin": 1}},
        "corn": {"cardId": "corn", "price": {"coin": "1 + 3"}, "tags": ["food"]},
        "jab": {"cardId": "jab", "price": {"coin": 4}},
    }
    discount = {"channel": "cost", "bucket": "flat", "value": -1, "requiredTags": ["food"]}
    game = shop(
        wares,
        resources={"coin": {"costMultiplier": 2}},
        pipelines={"cost": {"channel": "cost"}},
        relics={"coupon": {"influences": [discount]}},
    )
    assert prices(game) == {"coupon": {"coin": 2}, "corn": {"coin": 8}, "jab": {"coin": 8}}
    assert prices(game.take("coupon")) == {"corn": {"coin": 6}, "jab": {"coin": 8}}
    assert game.take("corn").current("player", "coin") == 2


def test_faulty_price_only_keeps_its_ware_off_the_list():
    game = shop({"corn": {"cardId": "corn", "price": {"coin": "1 / source.resources.ward.current"}}})
    assert (prices(game), types(game)) == ({"corn": None}, ["LEAVE_NODE"])


def camp(**keywords):
    ways = [
        choice("rest", heal(5)),
        choice("upgrade", picking({"type": "ALTER", "target": "chosen", "upgrade": 1})),
        choice("remove", picking({"type": "DESTROY", "target": "chosen"}), cost={"coin": 3}),
    ]
    stop = node("one", "Preparation", effects=[hit(9)], choices=ways)
    return march(stop, END, cards={"apple": {"upgrades": [{}]}}, **keywords).enter("one")


def test_preparation_allows_one_of_its_ways():
    game = camp().take("rest")
    assert (game.current("player"), game.offers(), game.run["stage"]) == (36, [], "map")


def test_upgrade_at_a_preparation_reaches_the_next_battle():
    game = camp().take("upgrade")
    with refused("a choice must be made first"):
        game.send(OWNER, "START_ENCOUNTER")
    game.choose("player", "apple").enter("end")
    assert game.read("sum(card.upgrade for card in player.zones.hand + player.zones.deck)") == 1


def test_removal_at_a_preparation_is_paid_for():
    game = camp().take("remove").choose("player", "apple")
    assert (len(game.zone("player", "library")), game.current("player", "coin")) == (7, 7)


def story(*choices, **keywords):
    stop = node("one", "Story", choices=choices, rewardPools=["bean"])
    return march(stop, END, rewards=CARDS, **keywords).enter("one")


def test_story_must_be_answered_and_then_gives_its_rewards_and_the_choices():
    game = story(choice("yes", gain("spark", 1), pools=["corn"]), choice("no"))
    with refused("not possible now"):
        game.leave()
    assert (game.take("yes").offers(), game.run["choiceId"]) == (["bean", "corn"], "yes")
    assert game.leave().current("player", "spark") == 4


def test_story_that_cannot_be_answered_may_be_left():
    game = story(choice("dear", cost={"coin": 11}), choice("shut", condition=False))
    assert game.leave().run["stage"] == "map"


@pytest.mark.parametrize(
    ("battle", "enemy"), [({"battlePlan": plan("a")}, "a"), ({"encounterId": "bout"}, "b"), ({}, "enemy_1")]
)
def test_storys_battle_comes_between_its_effects_and_its_rewards(battle, enemy):
    game = story(
        choice("go", hit(1), battle=battle, pools=["corn"]), encounter={"battlePlan": plan("b")}
    ).take("go")
    assert (game.actors, game.current("player"), game.offers()) == (["player", enemy], 39, [])
    assert game.win().offers() == ["bean", "corn"]


def test_shared_run_waits_at_a_node_for_every_hero_and_each_takes_only_its_own():
    game = offered({"offers": 4}, party=PAIR)
    assert game.awaited == PAIR
    with refused("has nothing with that offerId"):
        game.send("mate", "TAKE_OFFER", offerId=next(iter(game.shown("player/offers"))))
    assert game.take("corn").awaited == ("mate",)
    with refused("not waiting for player"):
        game.send("player", "START_ENCOUNTER")
    game.take("bean", "mate").enter("end", "mate")
    assert [game.zone(hero, "library")[-1] for hero in PAIR] == ["corn", "bean"]


def test_first_answer_to_a_story_is_the_whole_partys_and_its_giver_pays():
    game = story(choice("yes", gain("spark", 1), cost={"coin": 2}), choice("no"), party=PAIR).take(
        "yes", "mate"
    )
    assert [(game.current(hero, "coin"), game.current(hero, "spark")) for hero in PAIR] == [(10, 4), (8, 4)]
    assert game.offers() == game.offers("mate") == ["bean"]


def test_each_hero_prepares_alone():
    game = camp(party=PAIR).take("rest").take("remove", "mate").choose("mate", "apple")
    assert [(game.current(hero), len(game.zone(hero, "library"))) for hero in PAIR] == [(36, 8), (31, 7)]


def test_fallen_hero_stays_fallen_and_the_others_go_on():
    game = march(node("one", rewardPools=["corn"]), END, rewards=CARDS, party=PAIR)
    game.enter("one").use("player", "slay", "mate").win()
    assert (game.awaited, game.offers("mate")) == (("player",), [])
    assert game.leave().enter("end").hand_size("mate") == 0
    assert game.win().run_outcome["winners"] == ["us"]


def test_hero_who_concedes_at_a_node_holds_nobody_up():
    game = offered({}, party=PAIR).leave().send("mate", "CONCEDE")
    assert (game.run["stage"], game.awaited, game.offers("mate")) == ("map", ("player",), [])
    assert game.send("player", "CONCEDE").run_outcome["losers"] == ["us"]


def test_expired_seat_leaves_its_offers():
    assert offered({}).system("EXPIRE", seatId="player", action="Pass").run["stage"] == "map"


def test_run_that_the_ai_has_taken_over_goes_on_to_its_end():
    gambit = {"hero": {"gambit": [{"action": "slay", "target": "enemies"}]}}
    game = story(choice("go", battle={}), entities=gambit).system(
        "SET_CONTROLLER", seatId="player", automatic=True
    )
    while is_unattended(game.state):
        game.system("ADVANCE")
    assert (game.run_outcome["reason"], game.run["statistics"]["battlesWon"]) == ("map_completed", 2)


def test_fault_in_a_node_stalls_the_run():
    game = march(node("one", "Story", effects=[hit("1 / source.resources.ward.current")]), END)
    with refused("way/one", "content_fault") as refusal:
        game.enter("one")
    assert refusal.value.stalls
    assert game.system("STALL").run_outcome["reason"] == "stall"


@pytest.mark.parametrize(
    ("nodes", "keywords", "fault"),
    [
        ([node("one", next=["on"])], {}, "next[0]: unknown node of way 'on'"),
        ([node("one", next=[]), END], {}, "no path leads to 'end'"),
        ([node("one"), node("two", next=["one"])], {}, "the map has a loop"),
        ([node("one", next=[]), node("one")], {}, "duplicate nodeId 'one'"),
        ([node("one", "Story", choices=[choice("a"), choice("a")])], {}, "duplicate choiceId 'a'"),
        ([node("one", encounterId="none")], {}, "unknown encounter of mode tiny 'none'"),
        ([node("one", rewardPools=["none"])], {}, "unknown reward pool 'none'"),
        ([node("one", "Shop", battlePlan=plan("a"))], {}, "only an Encounter or a Boss has a battle"),
        (
            [node("one", "Shop", choices=[choice("a", battle={})])],
            {},
            "only a Story's choice can lead to a battle",
        ),
        ([END], {"mode": {"planWords": {"hp": "vigor"}}}, "needs an encounterId or a battlePlan"),
        ([END], {"boss_plan": plan("a")}, "bossBattlePlan: no Boss node"),
        ([END], {"rewards": {"air": {}}}, "a reward needs a cardId, a relicId, a support or effects"),
        ([END], {"reward_pools": {"pool": {"rewards": ["none"]}}}, "unknown reward 'none'"),
    ],
)
def test_publication_refuses(nodes, keywords, fault):
    (found,) = faults(march, *nodes, **keywords)
    assert fault in found


@pytest.mark.parametrize("attributes", [{"picks": "'one'"}, {"lot": "[1]"}])
def test_altering_an_offers_counts_to_no_number_is_a_fault_of_content(table, attributes):
    alter = {"type": "ALTER", "target": "source.zones.offers", "attributes": attributes}
    hero = {
        "instanceId": "hero",
        "definitionId": "p1_kind",
        "sideId": "a",
        "controllerBinding": {"kind": "Player"},
    }
    game = table(
        start=False,
        mode={"mapId": "road", "party": [hero]},
        maps={
            "road": {
                "start": ["inn"],
                "nodes": [{"nodeId": "inn", "kind": "Reward", "rewardPools": ["loot"]}],
            }
        },
        rewards={id: {"cardId": "apple", "effects": [alter]} for id in "abc"},
        reward_pools={"loot": {"rewards": list("abc"), "picks": 2}},
    )
    game.send("hero", "ENTER_NODE", nodeId="inn")
    with refused("not a number", "content_fault"):
        game.send("hero", "TAKE_OFFER", **game.legal("hero")[0]["payload"])

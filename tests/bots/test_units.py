"""`greedy` and `search` with units, stats, card parameters and simultaneous turns."""

from functools import partial
from random import Random

import pytest

from tests.bots.games import tiny_arena
from tests.bots.genres import GENRES, genre_arena, minion_game, team_game, unit
from tests.bots.test_policies import card_of, decide
from tests.engine.table import attack, hit, skill
from tiltyard_bots import Arena, Greedy, Search, start
from tiltyard_bots.balance.series import play_series, schedule_games
from tiltyard_bots.balance.summary import summarise
from tiltyard_bots.boosts import apply_boosts
from tiltyard_bots.lookahead import Lookahead
from tiltyard_bots.ranking import rank_moves

POLICIES = [Greedy, partial(Search, budget=200)]


def minions(hand, spark=10, **keywords):
    """p1 is to move, with this hand and no deck."""
    game = minion_game(**keywords, p1={"hand": hand, "spark": spark})
    game["p2"] = game["p2"] | {"hand": []}
    game["mode"] |= {"rules": [], "loadout": None}
    return start(tiny_arena(**game | {"loadouts": {}}))


def teams(p1, p2, on_field=1):
    """Each team is a list of creatures, each with its moves."""
    loadouts = {
        seat: {"team": [{"definitionId": id, "abilities": moves} for id, *moves in map(str.split, team)]}
        for seat, team in (("p1", p1), ("p2", p2))
    }
    revision = genre_arena("teams" if on_field == 1 else "doubles").revision
    return Arena(revision, "bout", loadouts=loadouts)


def commit(match, seat, ability, actor=None):
    payloads = [(action, action["payload"]) for action in match.legal_actions(seat)]
    fits = [one for one, it in payloads if it.get("actionId") == ability and actor in (None, it["actorId"])]
    return match.step(seat, fits[0])


@pytest.mark.parametrize("name", GENRES)
@pytest.mark.parametrize("bot", ["greedy", "search:60"])
def test_a_bot_beats_random_from_both_seats(name, bot):
    arena = genre_arena(name)
    records = list(play_series(arena, schedule_games(arena, [bot, "random"], 2, seed=0)))
    assert summarise(arena, records).wins[bot] == 2, [record.reason for record in records]


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_summons_the_stronger_minion(policy):
    match = minions(["wolf", "bear"], spark=4)
    assert card_of(match, decide(policy, match)) == "bear"


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_finds_the_place_where_an_aura_reaches_two(policy):
    match = minions(
        ["alpha"], mode={"constraints": [{"tags": ["strike"]}]}, **dict.fromkeys("ab", unit("imp", "p1"))
    )
    assert decide(policy, match)["payload"]["place"] == 1


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_pays_all_for_an_x_that_wins(policy):
    match = minions(["flurry"], spark=9, p2={"vigor": 9})
    assert decide(policy, match)["payload"]["x"] == 9


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bots_minion_takes_a_trade_that_it_survives(policy):
    match = minions([], mine=unit("bear", "p1"), theirs=unit("ogre", "p2"), prey=unit("alpha", "p2"))
    assert decide(policy, match)["payload"] == {
        "actorId": "mine",
        "actionId": "strike",
        "targetIds": ["prey"],
    }


def test_greedy_sets_a_trap_and_blesses_its_own():
    assert decide(Greedy, minions(["snare"]))["type"] == "PLAY_CARD"
    match = minions(
        ["bless"],
        mine=unit("bear", "p1"),
        theirs=unit("bear", "p2"),
        mode={"constraints": [{"tags": ["strike"]}]},
    )
    assert decide(Greedy, match)["payload"]["targetIds"] == ["mine"]


def test_greedy_tells_a_harmful_status_from_a_helpful_one():
    cards = {
        id: skill({"type": "APPLY_STATUS", "statusId": id}, targeting={"from": "actors"})
        for id in ("rot", "bubble")
    }
    statuses = {
        "rot": {"rules": [{"on": "turn.ended", "effects": [hit(1)]}]},
        "bubble": {"rules": [{"before": "damage.taken", "effects": [{"type": "CANCEL"}]}]},
    }
    matches = [start(tiny_arena(cards=cards, statuses=statuses, p1={"hand": [id]})) for id in cards]
    assert [decide(Greedy, match)["payload"]["targetIds"] for match in matches] == [["p2"], ["p1"]]


def test_the_places_in_a_line_are_not_all_tried():
    match = minions(
        ["imp", "wolf", "bear", "ogre"],
        mode={"constraints": [{"tags": ["strike"]}]},
        **dict.fromkeys("abcdef", unit("imp", "p1")),
    )
    lookahead, actions = Lookahead(match.rules, "p1", match.view("p1"), Random(0)), match.legal_actions("p1")
    ranked = rank_moves(lookahead, actions)
    assert [card_of(match, one.move) for one in ranked] == ["ogre", "bear", "wolf", "imp", None]
    assert (len(actions), lookahead.steps) == (29, 13)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_commits_the_move_that_the_enemy_is_weak_to(policy):
    match = start(teams(["moth fire leaf sting"], ["carp water"]))
    assert decide(policy, match)["payload"]["actionId"] == "leaf"


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_strikes_first_where_it_would_fall_before_its_turn(policy):
    match = start(apply_boosts(teams(["carp water tackle dash"], ["newt fire"]), {"vigor": 4}))
    assert decide(policy, match)["payload"]["actionId"] == "dash"


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_sends_in_the_creature_that_has_the_edge(policy):
    arena = teams(["moth fire", "fern leaf", "carp water", "toad leaf"], ["newt fire"])
    match = start(apply_boosts(arena, {"p1_1.vigor": 1}))
    match = commit(commit(match, "p1", "fire"), "p2", "fire")
    assert decide(policy, match)["payload"]["chosen"] == ["p1_3"]


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bots_second_creature_spares_the_enemy_that_its_first_will_finish(policy):
    arena = teams(["newt tackle", "carp tackle"], ["fern leaf", "crab water"], on_field=2)
    match = commit(start(apply_boosts(arena, {"p2_1.vigor": 5})), "p1", "tackle", "p1_1")
    assert decide(policy, match)["payload"] == {
        "actorId": "p1_2",
        "actionId": "tackle",
        "targetIds": ["p2_2"],
    }


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_commits_the_same_whether_or_not_the_enemy_has(policy):
    match = start(genre_arena("teams"))
    moves = [
        decide(policy, one) for one in (match, commit(match, "p2", "dash"), commit(match, "p2", "focus"))
    ]
    assert moves[0] == moves[1] == moves[2]


def test_search_does_not_expect_the_enemy_to_answer_its_secret_move():
    """Each of the enemy's guards stops one blow. An enemy that saw the blow would stop it, and only a
    sure scratch would be left."""
    blows = {side: attack(hit(20, condition=f"not target.statuses.{side}")) for side in ("high", "low")}
    guards = {
        f"guard_{side}": skill({"type": "APPLY_STATUS", "statusId": side}, values={"priority": 1})
        for side in blows
    }
    arena = tiny_arena(
        mode={"turnOrder": {"kind": "Simultaneous", "formula": "card.values.priority"}},
        abilities=blows | guards | {"scratch": attack(hit(1))},
        statuses={side: {"duration": 1, "tick": "END_ROUND"} for side in blows},
        p1={"abilities": ["high", "low", "scratch"]},
        p2={"abilities": list(guards)},
    )
    assert {decide(Search, start(arena), seed)["payload"]["actionId"] for seed in range(6)} == {"high", "low"}


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_does_not_guard_for_ever(policy):
    match = start(apply_boosts(teams(["fern protect tackle"], ["newt fire"]), {"p1.vigor": 1}))
    assert "tackle" in (decide(policy, match, seed)["payload"].get("actionId") for seed in range(30))


@pytest.mark.parametrize("policy", POLICIES)
def test_a_bot_leads_a_party_whose_members_take_turns(policy):
    member = {"commander": "p1", "takesTurns": True, "abilities": ["swing", "tap"]}
    abilities = {id: attack(hit(amount), cost={"spark": 3}) for id, amount in (("swing", 20), ("tap", 1))}
    match = start(tiny_arena(abilities=abilities, p1={"onField": False}, p2={"ai": True}, a=member, b=member))
    for _ in range(3):
        match = match.step("p1", decide(policy, match))
    assert match.outcome["winners"] == ["p1"]


@pytest.mark.parametrize("from_stat", [True, False])
def test_a_boost_reaches_the_team_of_a_seat_that_lacks_the_resource(from_stat):
    game = team_game() | ({} if from_stat else {"resources": {}})
    state = start(apply_boosts(tiny_arena(**game), {"p1.vigor": 99, "p2_3.vigor": 5})).state
    pools = [state[unit].resources["vigor"] for unit in ("p1_1", "p1_4", "p2_1", "p2_3")]
    usual = 30 if from_stat else 40
    assert [(pool.current, pool.maximum) for pool in pools] == [
        (99, 99),
        (99, 99),
        (usual, usual),
        (5, usual),
    ]


def test_a_boost_raises_a_maximum_that_is_a_stat():
    entities = start(apply_boosts(genre_arena("minions"), {"vigor": 500})).view()["entities"]
    assert entities["p2"]["resources"]["vigor"] == {"current": 500, "minimum": 0, "maximum": 500}

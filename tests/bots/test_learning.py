import math
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from pettingzoo.test import api_test, seed_test

import tiltyard_bots
from tests.bots.games import SHIPPED_GAMES, shipped_arena, tiny_arena, with_one_sharp_jab
from tests.bots.genres import GENRES, genre_arena, minion_game, unit
from tests.engine.table import attack, cast, hit, skill
from tiltyard_bots.learning.multi_agent import IllegalAction
from tiltyard_bots.learning.observations import ObservationEncoder

# Advice that does not fit: agents are named as their seats, and a mask makes the observation a dict.
pytestmark = [
    pytest.mark.filterwarnings("ignore:We recommend agents to be named"),
    pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent)"),
    pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros"),
    pytest.mark.filterwarnings("ignore:.*Not able to test alternative render modes"),
    pytest.mark.filterwarnings("ignore:an illegal action lost the episode"),
]


def started(arena, **settings):
    env = tiltyard_bots.env(arena, **settings)
    env.reset(seed=1)
    return env


def legal(env):
    return [env.action_names[number] for number in np.flatnonzero(env.last()[0]["action_mask"])]


def do(env, *names):
    for name in names:
        env.step(env.action_names.index(name))


def feature(env, seat, name):
    return round(np.expm1(env.observe(seat)["observation"][env.feature_names.index(name)]))


@pytest.mark.parametrize("name", SHIPPED_GAMES)
def test_environments_pass_their_libraries_checks(name):
    api_test(tiltyard_bots.env(shipped_arena(name), max_steps=150), num_cycles=150)
    seed_test(lambda: tiltyard_bots.env(shipped_arena(name)), num_cycles=20)
    check_env(tiltyard_bots.gym_env(shipped_arena(name)))


def test_a_seed_gives_the_same_episode_in_another_process():
    program = """
import hashlib, tiltyard_bots
env, digest = tiltyard_bots.gym_env("duel"), hashlib.sha256()
env.reset(seed=5), env.reset(), env.action_space.seed(1)
for _ in range(20):
    digest.update(env.step(env.action_space.sample())[0]["observation"])
print(digest.hexdigest())
"""
    digests = {
        subprocess.check_output([sys.executable, "-c", program], env={"PYTHONHASHSEED": salt})
        for salt in "12"
    }
    assert len(digests) == 1


def test_an_attack_takes_a_second_step_only_for_a_choice_of_targets():
    env = started(tiny_arena(p1={"hand": ["jab", "jab"]}, p2={"vigor": 6}, p3={}))
    assert legal(env) == ["END_TURN", "card:jab"]
    do(env, "card:jab")
    assert legal(env) == ["actor:1", "actor:2"]
    do(env, "actor:1", "card:jab")
    assert [feature(env, "p1", f"actor:{slot}/vigor.current") for slot in range(3)] == [40, 0, 34]


def test_a_list_is_picked_one_by_one_and_a_long_one_in_pages():
    toss = skill({"type": "DISCARD"}, targeting={"from": "source.zones.hand", "min": 1, "max": 3})
    env = started(tiny_arena(cards={"toss": toss}, p1={"hand": ["toss", *["apple"] * 16, "bean"]}))
    do(env, "card:toss")
    assert legal(env) == [*(f"option:{slot}" for slot in range(16)), "MORE"]
    do(env, "option:2", "MORE")
    assert (legal(env), feature(env, "p1", "option:0/card:bean")) == (["option:0", "DONE", "MORE"], 1)
    do(env, "option:0", "DONE")
    assert [feature(env, "p1", f"own/discard/card:{card}") for card in ("apple", "bean", "corn")] == [1, 1, 0]


def test_a_spawned_unit_takes_a_free_slot():
    call = skill({"type": "SPAWN", "definitionId": "p2_kind", "sideId": "p2"})
    env = started(tiny_arena(cards={"call": call}, p1={"hand": ["call", "jab"]}))
    assert feature(env, "p1", "actor:2/present") == 0
    do(env, "card:call", "card:jab", "actor:2")
    assert feature(env, "p1", "actor:2/vigor.current") == 34


def test_an_observation_holds_nothing_of_another_hand():
    first, second = (started(tiny_arena(p2={"hand": [card]})).observe("p1") for card in ("apple", "bean"))
    assert np.array_equal(first["observation"], second["observation"])


def test_a_defeat_terminates_with_a_reward_for_each_seat():
    env = started(tiny_arena(cards={"doom": attack(hit(99))}, p1={"hand": ["doom"]}))
    do(env, "card:doom")
    assert env.rewards == {"p1": 1, "p2": -1}
    assert all(env.terminations.values()) and not any(env.truncations.values())


@pytest.mark.parametrize("cap, settings", [(2, {}), (200, {"max_steps": 2})])
def test_a_limit_truncates(cap, settings):
    env = started(tiny_arena(mode={"turnCap": cap}), **settings)
    do(env, "END_TURN", "END_TURN")
    assert env.rewards == {"p1": 0, "p2": 0}
    assert all(env.truncations.values()) and not any(env.terminations.values())


@pytest.mark.parametrize("action", [1_000, -1, None, "END_TURN", 0])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env = started(tiny_arena())
    with pytest.raises(IllegalAction, match=r"is not legal for p1; these are: \{1: .END_TURN.\}"):
        env.step(action)
    assert legal(env) == ["END_TURN"]


def test_an_illegal_action_loses_one_seats_episode_or_raises():
    lenient, strict = (tiltyard_bots.gym_env(tiny_arena(), strict=strict) for strict in (False, True))
    lenient.reset(), strict.reset()
    with pytest.warns(match="an illegal action lost the episode"):
        _, reward, terminated, _, info = lenient.step(0)
    assert (reward, terminated, list(info)) == (-1, True, ["error"])
    with pytest.raises(IllegalAction):
        strict.step(0)


def test_one_seat_gets_the_reward_of_what_its_opponent_does():
    arena = tiny_arena(cards={"doom": attack(hit(99))}, p2={"hand": ["doom"]})
    env = tiltyard_bots.gym_env(arena, seat="p1", opponent="greedy")
    env.reset(seed=0)
    assert env.step(env.action_names.index("END_TURN"))[1:4] == (-1, True, False)


def test_one_seats_action_space_samples_what_is_legal_at_each_step():
    env = tiltyard_bots.gym_env(tiny_arena(p1={"hand": ["jab"]}), seat="p1")
    env.reset(seed=0), env.action_space.seed(0)
    for names in ["END_TURN", "card:jab"], ["END_TURN"]:
        assert sorted({env.action_names[env.action_space.sample()] for _ in range(30)}) == names
        assert [env.action_names[number] for number in np.flatnonzero(env.action_masks())] == names
        env.step(env.action_names.index(names[-1]))


@pytest.mark.parametrize("vector", [SyncVectorEnv, partial(AsyncVectorEnv, context="spawn")])
def test_a_vector_of_environments_plays_masked_samples_through_several_episodes(vector):
    make = partial(tiltyard_bots.gym_env, shipped_arena("duel"), strict=True, max_steps=20)
    episodes = np.zeros(2)
    with closing(vector([make, make])) as envs:
        observations, _ = envs.reset(seed=1)
        envs.action_space.seed(1)
        for _ in range(60):
            actions = envs.action_space.sample(tuple(observations["action_mask"]))
            observations, _, terminated, truncated, _ = envs.step(actions)
            episodes += terminated | truncated
            assert np.array_equal(envs.call("action_masks"), observations["action_mask"])
    assert episodes.min() >= 2


@pytest.mark.parametrize("processes", [False, True])
def test_the_vector_environment_samples_only_legal_actions_by_itself(processes):
    arena, episodes = tiny_arena(p1={"hand": ["jab", "apple"]}, p2={"hand": ["bean"]}), np.zeros(2)
    with closing(tiltyard_bots.vector_env(arena, 2, processes=processes, strict=True, max_steps=4)) as envs:
        envs.reset(seed=1)
        for _ in range(20):
            observations, _, terminated, truncated, _ = envs.step(envs.action_space.sample())
            episodes += terminated | truncated
            assert np.array_equal(envs.action_masks(), observations["action_mask"])
        assert (episodes.min(), envs.action_masks().shape) == (4, (2, len(envs.action_names)))
        assert type(envs.single_action_space) is Discrete


def test_a_copy_of_a_card_that_has_a_status_is_an_option_of_its_own():
    env = started(with_one_sharp_jab())
    do(env, "card:hone", "card:jab")
    assert legal(env) == ["option:0", "option:1"]
    assert [feature(env, "p1", f"option:{slot}/status:sharp") for slot in range(2)] == [0, 1]


def test_observation_has_the_statuses_on_a_card_in_hand():
    hone = {"type": "APPLY_STATUS", "statusId": "sharp", "stacks": 3, "target": "source.zones.hand"}
    game = cast(hone, statuses={"sharp": {}}, p1={"hand": ["jab"]})
    encoder = ObservationEncoder(game.rules, "tiny")
    features = dict(zip(encoder.names, encoder.encode(game.view("p1"), "p1", None), strict=True))
    assert features["hand:0/status:sharp"] == pytest.approx(math.log1p(3))


@pytest.mark.parametrize("name", GENRES)
def test_environments_with_units_pass_their_libraries_checks(name):
    api_test(tiltyard_bots.env(genre_arena(name), max_steps=120), num_cycles=120)
    check_env(tiltyard_bots.gym_env(genre_arena(name)))


def test_a_minion_is_placed_by_an_option_and_attacks_from_its_slot():
    units = {"a": unit("imp", "p1"), "b": unit("bear", "p1"), "c": unit("ogre", "p2")}
    env = started(tiny_arena(**minion_game(p1={"hand": ["alpha"]}, mode={"rules": []}, **units)))
    do(env, "card:alpha")
    assert [feature(env, "p1", f"{name}/value") for name in legal(env)] == [0, 1, 2]
    do(env, "option:1", "ability:strike")
    assert legal(env) == ["unit:0:0", "unit:0:2"]
    assert [feature(env, "p1", f"unit:0:{index}/stats.attack") for index in range(4)] == [3, 2, 5, 0]
    do(env, "unit:0:2")
    assert legal(env) == ["actor:1", "unit:1:0"]
    assert [feature(env, "p1", f"unit:0:{index}/canAct") for index in range(3)] == [0, 0, 1]
    do(env, "unit:1:0")
    assert [feature(env, "p2", f"{slot}/alive") for slot in ("unit:0:0", "unit:1:1", "unit:1:2")] == [0, 1, 0]


def test_a_parameter_that_was_picked_shows_while_the_target_is():
    game = minion_game(p1={"hand": ["flurry"]}, mode={"rules": []}, c=unit("ogre", "p2"))
    env = started(tiny_arena(**game))
    do(env, "card:flurry", "option:2")
    assert (legal(env), feature(env, "p1", "settled/x/value")) == (["actor:1", "unit:1:0"], 2)


def test_an_observation_has_the_bench_and_who_has_committed_but_not_what():
    first, second = started(genre_arena("doubles")), started(genre_arena("doubles"))
    do(first, "ability:dash", "unit:1:1")
    do(second, "ability:focus")
    own = ["unit:0:0/commit.ability:dash", "unit:1:1/targeted", "unit:0:2/actor:carp", "unit:0:2/onField"]
    assert [feature(first, "p1", name) for name in own] == [1, 1, 1, 0]
    others = ["unit:1:0/committed", "unit:1:1/committing", "unit:1:2/hidden", "unit:1:2/actor:carp"]
    assert [feature(first, "p2", name) for name in others] == [1, 1, 1, 0]
    assert np.array_equal(first.observe("p2")["observation"], second.observe("p2")["observation"])


@pytest.mark.parametrize("kind, zone", [("relic", "relics"), ("ability", "abilities")])
def test_observation_has_the_statuses_on_a_relic_or_an_ability(kind, zone):
    hone = {"type": "APPLY_STATUS", "statusId": "sharp", "stacks": 3, "target": f"source.zones.{zone}"}
    game = cast(hone, statuses={"sharp": {}}, p1={zone: ["axe"]}, **{zone: {"axe": {}}})
    encoder = ObservationEncoder(game.rules, "tiny")
    features = dict(zip(encoder.names, encoder.encode(game.view("p2"), "p2", None), strict=True))
    assert features[f"actor:1/{kind}:axe/status:sharp"] == pytest.approx(math.log1p(3))

import copy
import pickle

import pytest

import tiltyard_bots
from tests.bots.games import SHIPPED_GAMES, shipped_arena, tiny_arena, write_pack
from tiltyard_bots import RandomPolicy, Rejection, start
from tiltyard_content.loader import UnreadablePack
from tiltyard_protocol.patch import merge


def advance(match, commands):
    for number in range(commands):
        if match.awaited:
            seat = match.awaited[0]
            match = match.step(
                seat, RandomPolicy(match.rules, seat, number).act({}, match.legal_actions(seat))
            )
    return match


@pytest.mark.parametrize("name", SHIPPED_GAMES)
def test_a_pickled_match_plays_on_as_the_original(name):
    match = advance(start(shipped_arena(name), seed=3), 10)
    restored = pickle.loads(pickle.dumps(match))
    assert restored.commands == match.commands
    assert advance(restored, 10).state == advance(match, 10).state


def test_a_long_match_pickles():
    match = start(tiny_arena(mode={"turnCap": 5000}))
    assert len(pickle.loads(pickle.dumps(advance(match, 3000))).commands) == 3001


def test_a_step_leaves_the_match_as_it_was():
    match = start(tiny_arena(p1={"hand": ["jab"]}))
    before = copy.deepcopy(match.view("p1"))
    after = match.step("p1", match.legal_actions("p1")[0])
    assert (match.view("p1"), copy.deepcopy(match)) == (before, match)
    assert after.view("p1")["entities"]["p2"]["resources"]["vigor"]["current"] == 34
    assert after.hash("p1") != match.hash("p1")


def test_frames_patch_one_view_into_the_next_and_are_off_by_default():
    match = start(shipped_arena("duel"), frames=True)
    after, view = advance(match, 1), match.view("p2")
    for frame in after.frames("p2"):
        view = merge(view, frame.get("patch", {}))
    assert view == after.view("p2") != match.view("p2")
    with pytest.raises(ValueError, match="frames=True"):
        start(shipped_arena("duel")).frames()


def test_a_game_with_no_seat_plays_itself_out():
    match = start(tiny_arena(p1={"ai": True, "hand": ["jab"]}, p2={"ai": True, "vigor": 6}))
    assert (match.awaited, match.outcome["winners"]) == ((), ["p1"])


def test_a_seat_cannot_act_out_of_turn():
    with pytest.raises(Rejection, match="not waiting for p2"):
        start(tiny_arena()).step("p2", {"type": "END_TURN"})


def test_a_boost_sets_one_actors_resource_or_every_seats(tmp_path):
    boosts = {"spark": 7, "p2.vigor": 500}
    entities = start(tiltyard_bots.arena("bout", content=write_pack(tmp_path), boosts=boosts)).view()[
        "entities"
    ]
    assert [entities[seat]["resources"]["spark"] for seat in ("p1", "p2")] == [
        {"current": 7, "minimum": 0, "maximum": 10}
    ] * 2
    assert [entities[seat]["resources"]["vigor"]["current"] for seat in ("p1", "p2")] == [40, 500]


def test_unknown_names_and_faulty_packs_are_explained(tmp_path):
    with pytest.raises(ValueError, match=r"pass arena\('mine', content=FOLDER\)"):
        tiltyard_bots.start("mine")
    with pytest.raises(ValueError, match="unknown encounter or mode 'bot'; did you mean 'bout'"):
        tiltyard_bots.arena("bot", content=write_pack(tmp_path / "good"))
    with pytest.raises(ValueError, match="unknown resource to boost 'vigour'; did you mean 'vigor'"):
        tiltyard_bots.arena("bout", content=tmp_path / "good", boosts={"vigour": 1})
    with pytest.raises(UnreadablePack, match=r"all\.json.*unknown card 'nothing'"):
        tiltyard_bots.arena("bout", content=write_pack(tmp_path / "bad", p1={"hand": ["nothing"]}))

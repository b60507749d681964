"""The server of the `tiltyard` fixture."""

from datetime import timedelta

import pytest

from tests.server import timed_pack
from tiltyard_client import Api, Refusal, SeatRequest
from tiltyard_server.testing.server import running_server


@pytest.fixture(scope="module")
def tiltyard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("testing")
    with running_server({"content": timed_pack.write(folder / "yard"), "data": folder / "data"}) as server:
        yield server


def turn(seat):
    return seat.view["flow"]["turn"]


def vigour(seat, actor):
    return seat.view["entities"][actor]["resources"]["vigour"]["current"]


def test_every_seat_has_seen_a_play_when_it_returns(tiltyard):
    game = tiltyard.create_combat("spar", seats={"p2": SeatRequest(player_id="ann")})
    assert game["p1"].present == ["p1", "p2"]
    game["p1"].play("jab")
    assert vigour(game["p2"], "p2") == 19
    with pytest.raises(LookupError, match=r"p1 cannot play 'costly' now; it can play \['finisher', 'jab'"):
        game["p1"].play("costly")
    game["p1"].play("finisher", "p2")
    assert (tiltyard.events()[-1].seats["p2"].result, tiltyard.api.summary(game.run_id).run_id) == (
        "lost",
        game.run_id,
    )


def test_a_turn_expires_on_the_millisecond_however_the_time_is_cut_up(tiltyard):
    tiltyard.advance(0.1)
    p1 = tiltyard.create_combat("turns")["p1"]
    assert p1.clocks["p1"]["millisecondsLeft"] == 10_000
    for _ in range(33):
        tiltyard.advance(0.303)
    assert (turn(p1), p1.clocks["p1"]["millisecondsLeft"]) == (1, 1)
    tiltyard.advance(0.001)
    assert turn(p1) == 2
    tiltyard.advance(30)
    assert turn(p1) == 5
    p1.send("CONCEDE")


def test_a_day_passes_at_once_with_nobody_connected(tiltyard):
    game = tiltyard.create_combat("postal")
    for seat in "p1", "p2":
        game[seat].disconnect()
    tiltyard.advance(86_400)
    game["p1"].connect()
    assert game["p1"].head.run_outcome["winners"] == ["p2"]


def test_a_seat_that_never_comes_and_one_that_leaves(tiltyard):
    late = tiltyard.create_combat("spar", connect=False, join_seconds=60)
    late["p1"].connect()
    left = tiltyard.create_combat("spar", absence_seconds=60)
    left["p1"].disconnect()
    tiltyard.advance(timedelta(seconds=45))
    assert late["p1"].join_milliseconds == 15_000
    tiltyard.advance(15)
    assert (late["p1"].head.run_outcome["reason"], left["p2"].absent) == ("no_show", ["p1"])
    assert left["p2"].claim_victory().run_outcome["winners"] == ["p2"]
    with pytest.raises(RuntimeError, match="p2 is not connected"):
        _ = late["p2"].view


def test_the_spectator_delay_and_the_ai_s_pace_follow_the_clock(tiltyard):
    game = tiltyard.create_combat("screened")
    tiltyard.advance(20)
    game["p1"].play("jab")
    tiltyard.advance(19.999)
    assert vigour(game.spectator, "p2") == 20
    tiltyard.advance(0.001)
    assert vigour(game.spectator, "p2") == 19

    watcher = tiltyard.create_combat("puppets").spectator
    before = watcher.head.sequence
    tiltyard.advance(1)
    assert watcher.head.sequence == before + 2


def test_the_owner_plays_a_solo_run_and_a_party_is_seated(tiltyard):
    owner = tiltyard.create_run("quest").owner
    owner.send(**owner.legal_actions[0])
    assert owner.head.combat_id
    party = tiltyard.create_run("tour")
    assert len(party.spectator.present) == 2


def test_a_seat_s_callback_is_called_also_after_it_connects_again(tiltyard):
    game, heard = tiltyard.create_combat("built"), []
    game["p2"].on_signal = lambda signal: heard.append(signal.name)
    game["p1"].signal("hello")
    game["p2"].connect()
    game["p1"].signal("well_played")
    assert heard == ["hello", "well_played"]


def test_a_callback_s_failure_is_the_test_s(tiltyard):
    game = tiltyard.create_combat("built")
    game["p2"].on_signal = lambda signal: pytest.fail(signal.name)
    with pytest.raises(pytest.fail.Exception, match="hello"):
        game["p1"].signal("hello")
    assert game["p2"].send("CONCEDE").run_outcome


def test_a_wrong_seat_or_target_is_named_with_the_right_ones(tiltyard):
    game = tiltyard.create_combat("spar")
    with pytest.raises(LookupError, match=r"no seat 'hero'; its seats are \['p1', 'p2'\]"):
        game["hero"]
    with pytest.raises(Refusal, match=r"'jab' cannot target 'p3' now; it can target \['p2'\]"):
        game["p1"].play("jab", "p3")


def test_iterators_need_no_async_for(tiltyard):
    game = tiltyard.create_combat("spar", seats={"p2": SeatRequest(player_id="bo")})
    assert [run.run_id for run in tiltyard.api.all_runs(player_id="bo")] == [game.run_id]
    updates = game["p2"].updates()
    played = game["p1"].play("jab")
    assert next(updates).sequence == played.sequence


async def test_a_test_s_own_client_can_take_a_seat_over(tiltyard):
    game = tiltyard.create_combat("spar")
    async with Api(tiltyard.url) as api, api.connect(game.run_id, game["p1"].token) as own:
        await own.send("END_TURN")
    tiltyard.advance(0)
    assert turn(game["p2"]) == 2


def test_what_would_break_the_clock_is_refused(tiltyard):
    with pytest.raises(ValueError, match="forward"):
        tiltyard.advance(-1)
    with pytest.raises(TypeError, match="seconds or a timedelta"):
        tiltyard.advance("1m")
    with pytest.raises(TypeError, match="'redis'"), running_server({"redis": "redis://127.0.0.1:1"}):
        pass

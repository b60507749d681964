import asyncio

import pytest

from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated


def seconds(message, seat, field="millisecondsLeft"):
    return pytest.approx(message["clocks"][seat][field] / 1000, abs=0.2)


async def waited(awaitable):
    """Return its result, and how long it took."""
    time = asyncio.get_running_loop().time
    start, result = time(), await awaitable
    return result, pytest.approx(time() - start, abs=0.2)


async def commands(server, game):
    entries = await server.node.runs.journal(game.run_id).entries(3, 99)
    return [
        (entry.type, entry.payload["seatId"], entry.payload["action"])
        if entry.type == "EXPIRE"
        else entry.type
        for entry in entries
    ]


@in_virtual_time
async def test_only_the_awaited_seat_is_charged_and_nothing_refills_its_turn(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_join("turns")
        await asyncio.sleep(3)
        played = await game.p1.execute(game.p1.card("jab", "p2"))
        assert (seconds(played, "p1"), played["clocks"]["p2"]) == (7, {})
        assert played["prompt"]["clock"] == played["clocks"]["p1"]
        await asyncio.sleep(2)
        assert (await game.p1.attempt(game.p1.card("jab", "nobody")))["code"] == "illegal"
        p1 = await other.join(game.run_id, game.tokens["p1"])
        assert seconds(p1.head, "p1") == 5
        assert seconds(await other.ok("GET", f"runs/{game.run_id}", token=game.tokens["p2"]), "p1") == 5
        expired, took = await waited(p1.receive())
        assert (took, expired["frames"][0]["type"], seconds(expired, "p2")) == (5, "seat.expired", 10)
        assert await commands(host, game) == ["PLAY_CARD", ("EXPIRE", "p1", "Pass")]


@in_virtual_time
async def test_bank_pays_for_going_over_and_is_not_refilled(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create_and_join("banked")
        await asyncio.sleep(25)
        ended = await game.p1.execute(game.p1.command("END_TURN"))
        assert [seconds(ended, seat, "bankMilliseconds") for seat in ("p1", "p2")] == [5, 20]
        await game.p2.receive()
        await game.p2.execute(game.p2.command("END_TURN"))
        last, took = await waited(game.p2.receive())
        assert (took, last["outcome"]["winners"], "clocks" in last) == (15, ["p2"], False)


@in_virtual_time
async def test_window_has_its_own_clock_while_the_turns_stands_still(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create_and_join("windows")
        await asyncio.sleep(3)
        proposed = await game.p1.execute(game.p1.card("jab", "p2"))
        assert (proposed["clocks"]["p2"]["running"], seconds(proposed, "p2")) == ("window", 4)
        resolved, took = await waited(game.p1.receive())
        assert (took, seconds(resolved, "p1"), game.p1.vigour("p2")) == (4, 7, 19)


@in_virtual_time
async def test_each_choice_runs_for_every_seat_that_has_not_answered(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create_and_join("turns")
        await asyncio.sleep(4)
        asked = await game.p1.execute(game.p1.card("vote"))
        assert [seconds(asked, seat) for seat in ("p1", "p2")] == [6, 10]
        await asyncio.sleep(6.2)
        assert await commands(server, game) == ["PLAY_CARD", ("EXPIRE", "p1", "Pass")]


@pytest.mark.parametrize("offset", [-0.03, -0.01, 0, 0.01, 0.03])
@in_virtual_time
async def test_of_a_move_and_an_expiry_that_race_exactly_one_applies(tmp_path, offset):
    async with simulated(tmp_path) as (_, server):
        game = await server.arrive(await server.create("turns"))
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await asyncio.sleep(p1.head["clocks"]["p1"]["millisecondsLeft"] / 1000 + offset)
        answer = await p1.attempt(p1.command("END_TURN"))
        await asyncio.sleep(2)
        late = answer.get("code") == "stale"
        assert await commands(server, game) == [("EXPIRE", "p1", "Pass") if late else "END_TURN"]
        assert abs(offset) < 0.03 or late == (offset > 0)


@in_virtual_time
async def test_player_takes_the_seat_back_from_the_ai(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create_and_join("relieved")
        await game.p1.execute(game.p1.command("END_TURN"))
        await game.p2.receive()
        await game.p2.receive()
        assert game.p2.view["entities"]["p2"]["controller"] == "AI"
        await game.p2.execute(game.p2.command("RESUME_CONTROL"))
        assert game.p2.view["entities"]["p2"]["controller"] == "Player"


@in_virtual_time
async def test_grace_runs_from_a_disconnect_and_never_for_a_silent_or_unseen_seat(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_watch("graced")
        await asyncio.sleep(100)
        p1, p2 = (
            await other.join(game.run_id, game.tokens["p1"]),
            await host.join(game.run_id, game.tokens["p2"]),
        )
        await asyncio.sleep(100)
        await p1.socket.close()
        left = await p2.receive(presence=True)
        assert (left["seats"], seconds(left, "p1", "graceMilliseconds")) == (["p2"], 8)
        await asyncio.sleep(7)
        p1 = await other.join(game.run_id, game.tokens["p1"])
        await asyncio.sleep(100)
        assert await commands(host, game) == []
        await p1.socket.close()
        last, took = await waited(p2.receive())
        assert (took, last["outcome"]["winners"]) == (8, ["p2"])


@pytest.mark.parametrize("downtime", ["crash", "stop", "freeze", "outage"])
@in_virtual_time
async def test_deadline_outlives_downtime_charges_none_and_fires_with_nobody_there(tmp_path, downtime):
    async with simulated(tmp_path) as (world, server):
        game = await server.arrive(await server.create("turns"))
        await asyncio.sleep(6.2)
        if downtime == "freeze":
            server.freeze()
        elif downtime == "outage":
            world.network.go_down()
        else:
            server.crash() if downtime == "crash" else await server.stop()
        await asyncio.sleep(500)
        world.network.is_down = False
        server.thaw()
        if downtime in ("crash", "stop"):
            server = await world.boot()
        await asyncio.sleep(3.7)
        assert await commands(server, game) == []
        await asyncio.sleep(2.3)
        assert await commands(server, game) == [("EXPIRE", "p1", "Pass")]


@in_virtual_time
async def test_seat_whose_socket_died_with_the_host_gets_its_whole_grace(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_join("graced")
        await asyncio.sleep(60)
        host.crash()
        await asyncio.sleep(8)
        assert await commands(other, game) == []
        await asyncio.sleep(2)
        assert await commands(other, game) == [("EXPIRE", "p1", "Forfeit")]


@in_virtual_time
async def test_commits_do_not_make_each_other_stale_and_every_awaited_clock_runs(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create_and_join("together")
        late = game.p2.card("jab", "p1")
        await asyncio.sleep(3)
        first = await game.p1.execute(game.p1.card("jab", "p2"))
        assert (first["clocks"]["p1"], seconds(first, "p2")) == ({}, 7)
        assert "jab" not in str((await game.p2.receive())["frames"])
        played = await game.p2.execute(late)
        assert [seconds(played, seat) for seat in ("p1", "p2")] == [10, 10]
        assert (await game.p2.attempt(late | {"commandId": "of-the-last-round"}))["code"] == "stale"
        await asyncio.sleep(11)
        assert (await commands(server, game))[2:] == [("EXPIRE", "p1", "Pass"), ("EXPIRE", "p2", "Pass")]


@in_virtual_time
async def test_the_commits_of_one_seat_do_not_make_each_other_stale(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create_and_join("doubles")
        for command in [game.p1.command("END_TURN", {"actorId": actor}) for actor in ("p1", "squire")]:
            await game.p1.execute(command)
        assert await commands(server, game) == ["END_TURN"] * 2

"""Every game ends: seats that never arrive, that leave, or that do nothing."""

import asyncio
import time

import pytest

from tests.server.harness import claim_id
from tests.server.ranked import (
    KEY,
    create_match,
    join_match,
    read_events,
    result_of,
    results,
    serving_backend,
)
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.runs.host import Host


async def is_over(server, run_id):
    return (await server.ok("GET", f"runs/{run_id}/summary", token=server.admin_key))["finished"]


async def claim_victory(peer, type="CLAIM_VICTORY", **payload):
    """Return the code of its refusal, if it is refused. It is sent as stale as can be."""
    return (await peer.attempt(peer.command(type, payload, expectedSequence=1))).get("code")


@pytest.mark.parametrize("arrival", ["socket", "resumed socket", "request"])
@in_virtual_time
async def test_no_clock_runs_until_every_seat_has_used_its_token(tmp_path, arrival):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create("turns")
        p1 = await host.join(game.run_id, game.tokens["p1"])
        await other.join(game.run_id, game.tokens["spectator"])
        await asyncio.sleep(1000)
        assert (p1.head["clocks"]["p1"], p1.head["waitingFor"]) == ({}, ["p2"])
        if arrival == "request":
            await other.ok("GET", f"runs/{game.run_id}/history", token=game.tokens["p2"])
        else:
            p2 = await other.open_socket(game.run_id)
            await p2.send(
                {"kind": "hello", "token": game.tokens["p2"]} | ({"after": 1} if "resumed" in arrival else {})
            )
            await p2.receive()
            await p2.socket.close()
        while "waitingFor" in (presence := await p1.receive(presence=True)):
            pass
        assert presence["clocks"]["p1"]["millisecondsLeft"] == pytest.approx(10_000, abs=100)
        assert (await p1.receive())["frames"][0]["type"] == "seat.expired"


@pytest.mark.parametrize(
    ("encounter", "fields", "seconds"),
    [("spar", {}, 60), ("spar", {"joinSeconds": 5}, 5), ("spar", {"public": True}, 600), ("built", {}, 60)],
)
@in_virtual_time
async def test_seat_that_never_arrives_ends_the_game_with_no_winner(tmp_path, encounter, fields, seconds):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        game = await create_match(server, encounter, **fields)
        p1 = await server.join(game.run_id, game.tokens["p1"])
        assert p1.head["joinMilliseconds"] == pytest.approx(seconds * 1000, abs=300)
        await asyncio.sleep(seconds - 1)
        assert not await is_over(server, game.run_id)
        assert (await p1.receive())["runOutcome"] == {"winners": [], "losers": [], "reason": "no_show"}
        assert results(await result_of(server, game.run_id)) == {
            "p1": ("void", None),
            "p2": ("void", "no_show"),
        }
        assert (await server.ok("POST", f"runs/{game.run_id}/verify", token=game.tokens["p1"]))["valid"]


async def test_default_time_to_join_is_never_less_than_a_turn(backend):
    game = await create_match(backend, "postal")
    snapshot = await backend.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"])
    assert snapshot["joinMilliseconds"] == pytest.approx(86_400_000, abs=60_000)


@in_virtual_time
async def test_games_between_friends_and_allies_have_no_limit(tmp_path):
    async with simulated(tmp_path, lease_seconds=600) as (_, server):
        friends = await server.create_and_join("spar")
        party = {"modeId": "tour", "seats": {"a": {"playerId": "a"}, "b": {"playerId": "b"}}}
        allies = await server.ok("POST", "runs", party, server.admin_key)
        await friends.p1.socket.close()
        await asyncio.sleep(3700)
        assert await claim_victory(friends.p2) == "illegal"
        assert not await is_over(server, friends.run_id) and not await is_over(server, allies["runId"])


@in_virtual_time
async def test_victory_can_be_claimed_only_after_the_game_has_waited_for_an_absent_seat(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, host, other):
        game = await join_match(host)
        p1 = await other.join(game.run_id, game.tokens["p1"])
        await game.p2.socket.close()
        await asyncio.sleep(300)
        await p1.execute(p1.command("END_TURN"))
        await asyncio.sleep(119)
        assert await claim_victory(p1) == "illegal"
        assert (await p1.receive(presence=True))["absent"] == ["p2"]
        assert await claim_victory(p1, seatId="p1") == "illegal"
        won = await p1.execute(command := p1.command("CLAIM_VICTORY", expectedSequence=1))
        assert (won["runOutcome"]["winners"], await p1.attempt(command)) == (["p1"], won)
        assert results(await result_of(host, game.run_id)) == {
            "p1": ("won", None),
            "p2": ("lost", "disconnected"),
        }
        assert (await host.ok("POST", f"runs/{game.run_id}/verify", token=game.tokens["p1"]))["valid"]


async def test_absence_that_begins_just_before_the_timer_is_set_is_still_told(tmp_path, monkeypatch):
    set_timer = Host._set_timer

    def set_timer_late(host):
        time.sleep(0.06)
        set_timer(host)

    monkeypatch.setattr(Host, "_set_timer", set_timer_late)
    async with serving_backend(tmp_path) as server:
        game = await create_match(server, absenceSeconds=0.05)
        p2 = await server.join(game.run_id, game.tokens["p2"])
        await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"])
        async with asyncio.timeout(10):
            while (await p2.receive(presence=True)).get("absent") != ["p1"]:
                pass


@in_virtual_time
async def test_coming_back_ends_an_absence_but_doing_nothing_is_one_after_five_times_as_long(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        game = await join_match(server, absenceSeconds=10)
        await game.p1.socket.close()
        await asyncio.sleep(11)
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await asyncio.sleep(38)
        assert await claim_victory(game.p2) == "illegal"
        await asyncio.sleep(2)
        assert (await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p2"]))["absent"] == ["p1"]
        await p1.execute(p1.card("jab", "p2"))
        assert await claim_victory(game.p2) == "illegal"
        await asyncio.sleep(51)
        assert await claim_victory(game.p2) is None


@pytest.mark.parametrize("downtime", ["crash", "outage"])
@in_virtual_time
async def test_downtime_is_no_absence(tmp_path, downtime):
    async with simulated(tmp_path, creator_key=KEY) as (world, server):
        game = await join_match(server)
        await game.p1.socket.close()
        await asyncio.sleep(100)
        server.crash() if downtime == "crash" else world.network.go_down()
        await asyncio.sleep(500)
        world.network.is_down = False
        server = await world.boot()
        await asyncio.sleep(5)
        p2 = await server.join(game.run_id, game.tokens["p2"])
        assert await claim_victory(p2) == "illegal"
        await asyncio.sleep(22)
        assert await claim_victory(p2) is None


@in_virtual_time
async def test_absent_seat_can_be_handed_to_the_ai_and_the_result_says_so(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        game = await join_match(server, "bout")
        await game.p1.socket.close()
        assert await claim_victory(game.p2, "REPLACE_WITH_AI") == "illegal"
        await asyncio.sleep(121)
        assert await claim_victory(game.p2, "REPLACE_WITH_AI") is None
        await game.p2.execute(game.p2.command("CONCEDE"))
        event = await result_of(server, game.run_id)
        assert results(event) == {"p1": ("won", "disconnected"), "p2": ("lost", "conceded")}
        assert (event["seats"]["p1"]["aiCommands"] > 0, event["seats"]["p2"]["aiCommands"]) == (True, 0)


@in_virtual_time
async def test_game_of_strangers_that_everyone_leaves_is_abandoned_after_an_hour(tmp_path):
    async with simulated(tmp_path, lease_seconds=30) as (_, server):
        asking = [
            server.ok("POST", "matches", {"encounterId": "spar", "claimId": claim_id(name)}) for name in "ab"
        ]
        for seat in await asyncio.gather(*asking):
            await (await server.join(run_id := seat["runId"], seat["token"])).socket.close()
        await asyncio.sleep(3590)
        assert not await is_over(server, run_id)
        await asyncio.sleep(20)
        event = await result_of(server, run_id)
        assert (event["reason"], set(results(event).values())) == ("abandoned", {("void", "disconnected")})


@in_virtual_time
async def test_seat_with_no_socket_gets_one_event_each_time_the_game_comes_to_wait_for_it(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):

        async def awaited():
            await asyncio.sleep(1)
            return [
                event["seats"][event["seatId"]]["playerId"]
                for event in await read_events(server, "seat.awaited")
            ]

        game = await join_match(server)
        assert await awaited() == ["u-red"]
        await game.p1.execute(game.p1.command("END_TURN"))
        assert await awaited() == ["u-red"]
        for _ in range(2):
            await (await server.join(game.run_id, game.tokens["p2"])).socket.close()
        assert await awaited() == ["u-red", "u-blue"]
        await game.p1.socket.close()
        p2 = await server.join(game.run_id, game.tokens["p2"])
        await p2.execute(p2.command("END_TURN"))
        assert await awaited() == ["u-red", "u-blue", "u-red"]


@in_virtual_time
async def test_grace_of_a_seat_that_left_early_starts_when_the_last_seat_arrives(tmp_path):
    async with simulated(tmp_path) as (_, server):
        game = await server.create("graced")
        await (await server.join(game.run_id, game.tokens["p1"])).socket.close()
        await asyncio.sleep(100)
        await server.join(game.run_id, game.tokens["p2"])
        await asyncio.sleep(7)
        assert not await is_over(server, game.run_id)
        await asyncio.sleep(2)
        assert results(await result_of(server, game.run_id))["p1"] == ("lost", "disconnected")


@in_virtual_time
async def test_seat_that_is_out_has_lost_and_cannot_keep_the_rest_from_being_abandoned(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        seats = {seat: {"playerId": seat} for seat in ("p1", "p2", "p3")}
        game = await server.arrive(await create_match(server, "melee", seats=seats, abandonSeconds=30))
        p3 = await server.join(game.run_id, game.tokens["p3"])
        await p3.execute(p3.command("CONCEDE"))
        await asyncio.sleep(31)
        gone = "void", "disconnected"
        assert results(await result_of(server, game.run_id)) == {
            "p1": gone,
            "p2": gone,
            "p3": ("lost", "conceded"),
        }


@in_virtual_time
async def test_player_id_that_comes_with_a_claim_brings_the_limits_too(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        game = await create_match(server, seats={"p2": {"playerId": "u-blue"}})
        p2 = await server.join(game.run_id, game.tokens["p2"])
        await asyncio.sleep(500)
        claim = {"invite": game.made["invites"]["p1"], "claimId": "a", "playerId": "u-red"}
        seat = await server.ok("POST", f"runs/{game.run_id}/seats", claim, KEY)
        await asyncio.sleep(30)
        await (await server.join(game.run_id, seat["token"])).socket.close()
        await asyncio.sleep(121)
        assert await claim_victory(p2) is None


async def test_public_table_cannot_be_a_trap_with_no_time_to_move(server):
    body = {"encounterId": "spar", "seat": "p2", "public": True, "absenceSeconds": 119}
    assert await server.refusal("POST", "combats", body) == (403, "forbidden")
    await server.ok("POST", "combats", body, server.admin_key)
    await server.ok("POST", "combats", body | {"absenceSeconds": 120})


@in_virtual_time
async def test_time_to_join_is_never_told_as_more_than_the_limit(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        for _ in range(10):
            await asyncio.sleep(0.01)
            game = await create_match(server, joinSeconds=5)
            p1 = await server.join(game.run_id, game.tokens["p1"])
            assert 4700 < p1.head["joinMilliseconds"] <= 5000

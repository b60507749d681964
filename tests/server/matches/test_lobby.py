import asyncio

import pytest
from msgspec import msgpack

from tests.processes import RedisProcess
from tests.redis_deployments import redis_command
from tests.server.harness import claim_id, serving
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.matches import quick_match
from tiltyard_server.matches.quick_match import MatchQueue
from tiltyard_server.stores.contents import Map

EMPTY_QUEUE = msgpack.encode(MatchQueue(""))


def match(server, claim, encounter="spar"):
    return server.request("POST", "matches", {"encounterId": encounter, "claimId": claim_id(claim)})


@in_virtual_time
async def test_lobby_has_the_public_combats_and_their_free_seats_until_they_end(tmp_path):
    async with simulated(tmp_path, 2) as (_, first, second):
        await first.create("spar")
        body = {"encounterId": "spar", "seat": "p1", "public": True}
        older, newer = [await first.ok("POST", "combats", body) for _ in range(2)]
        page = await second.ok("GET", "lobby?limit=1")
        (listed,) = page["combats"]
        assert (listed["combatId"], listed["seats"]) == (newer["combatId"], ["p1", "p2"])
        assert (await second.ok("GET", f"lobby?after={page['next']}"))["combats"][0]["runId"] == older[
            "runId"
        ]

        claim = {"invite": listed["invites"]["p2"], "claimId": claim_id("stranger")}
        seat = await second.ok("POST", f"runs/{listed['runId']}/seats", claim)
        await second.join(listed["runId"], listed["spectatorToken"])
        assert [list(one["invites"]) for one in (await first.ok("GET", "lobby"))["combats"]] == [[], ["p2"]]
        p2 = await second.join(listed["runId"], seat["token"])
        await p2.execute(p2.command("CONCEDE"))
        assert [one["runId"] for one in (await first.ok("GET", "lobby?limit=1"))["combats"]] == [
            older["runId"]
        ]
        assert await first.refusal("GET", "lobby?limit=0") == (400, "malformed")


async def test_lobby_with_an_ended_combat_can_be_read_on_a_read_only_store(tmp_path):
    with RedisProcess(tmp_path) as redis:
        async with serving(tmp_path, redis=redis.url) as server:
            body = {"encounterId": "spar", "seat": "p1", "public": True}
            ended, live = [await server.ok("POST", "combats", body) for _ in range(2)]
            p1 = await server.join(ended["runId"], ended["token"])
            await p1.execute(p1.command("CONCEDE"))
            redis_command(redis, "CONFIG", "SET", "min-replicas-to-write", 1)
            assert [one["runId"] for one in (await server.ok("GET", "lobby"))["combats"]] == [live["runId"]]


@pytest.mark.parametrize("note", ["lobby", "generation p1"])
async def test_lobby_leaves_out_a_run_whose_notes_are_damaged(server, note):
    body = {"encounterId": "spar", "public": True}
    damaged, whole = [await server.ok("POST", "combats", body) for _ in range(2)]
    await server.node.store.put_note(damaged["runId"], note, b"\xc1")
    assert [one["runId"] for one in (await server.ok("GET", "lobby"))["combats"]] == [whole["runId"]]


@pytest.mark.parametrize(("encounter", "seats"), [("drill", 1), ("spar", 2), ("pact", 3)])
@in_virtual_time
async def test_crowd_on_three_nodes_is_seated_once_each_however_often_it_asks(tmp_path, encounter, seats):
    async with simulated(tmp_path, 3) as (world, *servers):
        claims = [f"player-{n}" for n in range(12)]
        answers = await asyncio.gather(
            *(match(world.random.choice(servers), c, encounter) for c in claims * 2)
        )
        assert answers[:12] == answers[12:] == [await match(servers[0], claim, encounter) for claim in claims]
        assert len({(answer["runId"], answer["seatId"]) for _, answer in answers}) == 12
        assert len(await world.network.store.run_ids("", 99)) == 12 // seats
        _, answer = answers[0]
        peer = await servers[1].join(answer["runId"], answer["token"])
        assert (peer.head["seatId"], peer.head["combatId"]) == (answer["seatId"], answer["combatId"])


@in_virtual_time
async def test_lone_player_gets_202_and_keeps_a_place_only_while_asking(tmp_path):
    async with simulated(tmp_path, 2) as (_, first, second):
        assert await match(first, "gone") == (202, {"status": "waiting"})
        await asyncio.sleep(5)
        assert (await match(first, "patient"))[0] == 202
        _, late = await match(second, "late")
        _, patient = await match(second, "patient")
        assert (patient["runId"], patient["seatId"], late["seatId"]) == (late["runId"], "p1", "p2")


@in_virtual_time
async def test_claim_is_forgotten_after_some_hours(tmp_path):
    async with simulated(tmp_path, lease_seconds=600) as (_, server):
        _, first = await match(server, "same", "drill")
        await asyncio.sleep(2 * 3600 + 1)
        assert (await match(server, "same", "drill"))[1]["runId"] != first["runId"]


async def test_closing_the_request_leaves_the_queue(server, monkeypatch):
    async def until_waiting(count):
        async with asyncio.timeout(30):
            while (
                len(msgpack.decode(await server.node.store.get(Map.MATCH_QUEUES, "spar") or EMPTY_QUEUE)[1])
                != count
            ):
                await asyncio.sleep(0.02)

    monkeypatch.setattr(quick_match, "HOLD_SECONDS", 600)
    asking = asyncio.create_task(match(server, "fickle"))
    await until_waiting(1)
    asking.cancel()
    await until_waiting(0)


async def test_match_needs_an_encounter_with_seats(server):
    for encounter, refusal in ("none", (404, "not_found")), ("puppets", (422, "illegal")):
        status, error = await match(server, "a", encounter)
        assert (status, error["code"]) == refusal


@in_virtual_time
async def test_deleted_match_is_not_made_again(tmp_path):
    async with simulated(tmp_path, lease_seconds=600) as (world, server):
        _, first = await match(server, "same", "drill")
        await asyncio.sleep(61)
        await world.network.store.delete(first["runId"])
        assert (await match(server, "same", "drill"))[0] == 404
        assert await world.network.store.run_ids("", 9) == []

import asyncio

import pytest

from tests.processes import RedisProcess
from tests.redis_deployments import redis_command
from tests.server.harness import claim_id, serving
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated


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


@in_virtual_time
async def test_table_is_not_listed_while_nobody_has_been_at_it_for_a_minute(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):

        async def listed():
            return (await other.ok("GET", "lobby"))["combats"]

        body = {"encounterId": "spar", "seat": "p1", "public": True, "profile": {"name": "Red"}}
        made = await host.ok("POST", "combats", body)
        p1 = await other.join(made["runId"], made["token"])
        await asyncio.sleep(120)
        assert [table["profiles"] for table in await listed()] == [{"p1": {"name": "Red"}}]
        await p1.socket.close()
        await asyncio.sleep(55)
        assert len(await listed()) == 1
        await asyncio.sleep(10)
        assert await listed() == []
        await host.join(made["runId"], made["token"])
        await asyncio.sleep(1)
        assert len(await listed()) == 1

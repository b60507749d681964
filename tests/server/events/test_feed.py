import asyncio
import re
from urllib.parse import quote

import pytest

from tests.processes import RedisProcess
from tests.redis_deployments import redis_command
from tests.server.games import branch
from tests.server.ranked import (
    BLUE,
    KEY,
    RED,
    WINNING,
    finish_match,
    join_match,
    read_events,
    result_of,
    serving_backend,
)
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.environment import Environment
from tiltyard_server.events.feed import KEPT_SECONDS


async def test_result_has_the_players_their_results_and_the_modes_report(backend):
    game = await join_match(backend, "built", RED | {"loadout": WINNING}, BLUE, metadata={"queue": "ranked"})
    await game.p1.execute(game.p1.card("jab", "p2"))
    await game.p2.execute(game.p2.command("CONCEDE"))
    event = await result_of(backend, game.run_id)
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT[\d:.]+Z", event.pop("at")) and event.pop("eventId")
    assert event == {
        "type": "run.ended",
        "runId": game.run_id,
        "sequence": 6,
        "modeId": "built",
        "encounterId": "built",
        "revision": (await backend.node.library.find("mode", "built")).id,
        "metadata": {"queue": "ranked"},
        "reason": "concession",
        "seats": {
            "p1": {
                "playerId": "u-red",
                "sideId": "p1",
                "result": "won",
                "aiCommands": 0,
                "report": {"vigour": 20},
            },
            "p2": {
                "playerId": "u-blue",
                "sideId": "p2",
                "result": "lost",
                "left": "conceded",
                "aiCommands": 0,
                "report": {"vigour": 19},
            },
        },
    }
    assert [event["type"] for event in await read_events(backend)] == [
        "run.started",
        "seat.awaited",
        "run.ended",
    ]


async def test_events_need_a_key_and_a_cursor_of_the_feed(backend):
    game = await finish_match(backend)
    assert await backend.refusal("GET", "events") == (401, "unauthorized")
    assert await backend.refusal("GET", "events", token=game.tokens["p1"]) == (403, "forbidden")
    for query in "after=x", "after=1", "cursor=0", "wait=-1", "wait=nan", "limit=0":
        assert await backend.refusal("GET", f"events?{query}", token=KEY) == (400, "malformed")
    assert await backend.refusal("GET", "events?after=999-00000000", token=KEY) == (409, "stale")


async def test_pages_follow_on_without_a_gap_or_a_repeat(backend):
    first = await backend.ok("GET", "events", token=KEY)
    for game in await asyncio.gather(*(finish_match(backend) for _ in range(4))):
        await result_of(backend, game.run_id)
    seen, after = [], first["next"]
    while (page := await backend.ok("GET", f"events?after={after}&limit=5", token=KEY))["events"]:
        seen, after = seen + page["events"], page["next"]
        assert quote(after, safe="") == after
    assert (seen, page["next"]) == (await read_events(backend), after)
    assert len({event["eventId"] for event in seen}) == len(seen) == 12


@in_virtual_time
async def test_reader_on_another_node_waits_only_until_the_result_is_there(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, host, other):
        time, game = asyncio.get_running_loop().time, await join_match(host)
        await asyncio.sleep(1)
        after, start = (await other.ok("GET", "events", token=KEY))["next"], time()
        assert await other.ok("GET", f"events?after={after}&wait=7", token=KEY) == {
            "events": [],
            "next": after,
        }
        assert time() - start == pytest.approx(7, abs=0.1)
        waiting = asyncio.create_task(other.ok("GET", f"events?after={after}&wait=30", token=KEY))
        await asyncio.sleep(3.3)
        await game.p2.execute(game.p2.command("CONCEDE"))
        committed = time()
        assert [event["type"] for event in (await waiting)["events"]] == ["run.ended"]
        assert time() - committed < 0.05


@pytest.mark.parametrize("lost_step", ["append_members", "remove_note"])
@in_virtual_time
async def test_result_outlives_a_host_that_dies_before_it_has_moved_it_to_the_feed(tmp_path, lost_step):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, host, other):
        game = await join_match(host)
        await asyncio.sleep(1)

        async def crash(*_):
            host.crash()
            await asyncio.sleep(1)

        setattr(host.node.store, lost_step, crash)
        await game.p2.send(game.p2.command("CONCEDE"))
        await asyncio.sleep(15)
        events = await read_events(other, "run.ended")
        assert events == [events[0]] * (1 if lost_step == "append_members" else 2)


async def test_result_outlives_its_deleted_run(backend):
    game = await join_match(backend)
    async with backend.node.runs._context.outbox._moving:
        await game.p2.execute(game.p2.command("CONCEDE"))
        deleting = asyncio.create_task(backend.ok("DELETE", f"runs/{game.run_id}", token=backend.admin_key))
        await asyncio.sleep(0.1)
    await deleting
    assert len(await read_events(backend, "run.ended")) == 1


async def test_events_expire_after_a_week_and_then_an_older_cursor_is_refused(tmp_path, store_settings):
    clock = [1_800_000_000]
    async with serving_backend(tmp_path, Environment(now=lambda: clock[0]), **store_settings) as server:
        cursors = [(await server.ok("GET", "events", token=KEY))["next"]]
        for _ in range(3):
            await result_of(server, (await finish_match(server)).run_id)
            cursors.append((await server.ok("GET", "events", token=KEY))["next"])
            clock[0] += 100
        events = await read_events(server)

        async def read(after):
            status, page = await server.request("GET", f"events?after={after}", token=KEY)
            return page.get("events", status)

        await server.node.feed.remove_expired(clock[0] + KEPT_SECONDS - 150)
        assert [await read(after) for after in ("", *cursors)] == [events[6:], 409, 409, events[6:], []]
        await server.node.feed.remove_expired(clock[0] + KEPT_SECONDS, last_removable=cursors[2])
        assert await read("") == events[6:]
        await server.node.feed.remove_expired(clock[0] + KEPT_SECONDS)
        assert await server.ok("GET", "events", token=KEY) == {"events": [], "next": cursors[3]}
        await result_of(server, (await finish_match(server)).run_id)
        assert len(await read(cursors[3])) == 3


async def test_branch_and_sandbox_cannot_pass_for_a_result(tmp_path):
    async with serving_backend(tmp_path, creator_key=None) as server:
        body = {"encounterId": "drill", "seats": {"p1": RED}, "metadata": "ranked"}
        first = await server.ok("POST", "combats", body, server.admin_key)
        made = await branch(server, first["runId"], first["tokens"]["p1"], 2)
        await made["peer"].execute(made["peer"].command("CONCEDE"))
        event = await result_of(server, made["runId"])
        assert (event["origin"], event["sandbox"], "metadata" in event) == ("branch", True, False)
        assert "playerId" not in event["seats"]["p1"] and "profiles" not in made["peer"].head


async def test_result_outlives_a_restart_on_a_full_store(tmp_path):
    with RedisProcess(tmp_path) as redis:
        async with serving_backend(tmp_path, redis=redis.url) as server:
            game = await join_match(server)
            async with server.node.runs._context.outbox._moving:
                await game.p2.execute(game.p2.command("CONCEDE"))
                redis_command(redis, "CONFIG", "SET", "maxmemory", 1)
        async with serving_backend(tmp_path, redis=redis.url) as server:
            await server.node.unattended._sweep(server.node.runs.require_host)
        redis_command(redis, "CONFIG", "SET", "maxmemory", 0)
        async with serving_backend(tmp_path, redis=redis.url) as server:
            assert (await result_of(server, game.run_id))["reason"] == "concession"

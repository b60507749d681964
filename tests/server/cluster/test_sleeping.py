import asyncio

import pytest

from tests.server.ranked import KEY, create_match, result_of, results
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.stores.contents import SortedSet

# The simulation takes its time for each of these seconds, so the deadline is not a day.
SECONDS = 400


@pytest.mark.parametrize("trouble", ["none", "leader dies", "all stop", "outage"])
@in_virtual_time
async def test_waiting_run_leaves_memory_and_its_deadline_fires_with_no_downtime_charged(tmp_path, trouble):
    async with simulated(tmp_path, 2, creator_key=KEY) as (world, *servers):
        game = await create_match(servers[0], joinSeconds=SECONDS)
        await asyncio.sleep(100)
        assert [server.node.runs.actors for server in servers] == [{}, {}]
        assert await world.network.store.members(SortedSet.UNATTENDED_RUNS, "", 9) == []
        if trouble == "leader dies":
            servers.sort(key=lambda server: server.node.membership.is_leader)
            servers.pop().crash()
        elif trouble == "all stop":
            await asyncio.gather(*(server.stop() for server in servers))
            await asyncio.sleep(1000)
            servers = [await world.boot()]
        elif trouble == "outage":
            world.network.go_down()
            await asyncio.sleep(200)
            world.network.is_down = False
        await asyncio.sleep(SECONDS - 102)
        assert "finished" not in (await world.network.store.head(game.run_id)).notes
        await asyncio.sleep(8)
        assert "finished" in (await world.network.store.head(game.run_id)).notes
        assert results(await result_of(servers[0], game.run_id))["p1"] == ("void", "no_show")


@in_virtual_time
async def test_player_who_comes_back_finds_the_clock_charged_for_the_sleep(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.arrive(await host.create("postal"))
        for visit in 1, 2, 3:
            await asyncio.sleep(200)
            assert host.node.runs.actors == other.node.runs.actors == {}
            clocks = (await other.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"]))["clocks"]
            assert clocks["p1"]["millisecondsLeft"] / 1000 == pytest.approx(
                86_400 - 200 * visit, abs=1.5 * visit
            )

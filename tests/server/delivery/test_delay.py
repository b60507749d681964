import asyncio

import pytest

from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated


@pytest.mark.parametrize("relayed", [False, True])
@in_virtual_time
async def test_spectator_is_behind_on_its_socket_its_snapshot_and_every_read(tmp_path, relayed):
    async with simulated(tmp_path, 2) as (_, host, other):
        game, server = await host.create_and_join("screened"), other if relayed else host
        token, path = game.tokens["spectator"], f"runs/{game.run_id}"
        assert game.spectator.head["sequence"] == 1
        assert await server.refusal("GET", f"combats/{game.combat_id}", token=token) == (404, "not_found")
        await asyncio.sleep(25)
        played = await game.p1.execute(game.p1.card("jab", "p2"))
        committed = asyncio.get_running_loop().time()
        await asyncio.sleep(15)

        fresh, resumed = await server.join(game.run_id, token), await server.join(game.run_id, token, after=1)
        assert [(peer.head["sequence"], len(peer.traffic)) for peer in (fresh, resumed)] == [(2, 1), (2, 2)]
        for read in path, f"{path}/encounters/current", f"combats/{game.combat_id}", f"{path}/legal-actions":
            assert (await server.ok("GET", read, token=token))["sequence"] == 2
        assert (await server.ok("GET", f"{path}/history", token=token))["items"][-1]["sequence"] == 2
        assert (await server.ok("GET", path, token=game.tokens["p2"]))["sequence"] == 3

        for peer in game.spectator, fresh, resumed:
            assert (await peer.receive_until(3))["commandId"] == played["commandId"]
            assert asyncio.get_running_loop().time() - committed == pytest.approx(20, abs=0.1)
        assert (await server.ok("GET", path, token=token))["sequence"] == 3


@in_virtual_time
async def test_owner_is_delayed_like_a_spectator_and_gets_one_answer_in_order(tmp_path):
    async with simulated(tmp_path) as (_, server):
        run = await server.ok("POST", "runs", {"modeId": "screened"})
        owner = await server.join(run["runId"], run["ownerToken"])
        start = owner.command("START_ENCOUNTER")
        answer = await server.ok("POST", f"runs/{run['runId']}/commands", start, run["ownerToken"])
        assert answer["invites"].keys() == {"p1", "p2"}
        await owner.execute(start)
        assert (len(owner.traffic), asyncio.get_running_loop().time() > 20) == (2, True)

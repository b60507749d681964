"""A new run goes to the node of its first player."""

import asyncio

import pytest

from tests.server.ranked import KEY, create_match, result_of
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.runs.relay import Relay
from tiltyard_server.stores.contents import SortedSet


@in_virtual_time
async def test_new_run_moves_once_to_its_first_player_and_its_creator_lets_go(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (world, creator, other):
        game = await create_match(creator)
        await asyncio.sleep(0.1)
        p1 = await other.join(game.run_id, game.tokens["p1"])
        await asyncio.sleep(1)
        (record,) = await world.network.store.members(SortedSet.UNATTENDED_RUNS, "", 9)
        assert record.startswith(other.node.membership.node_id)
        assert (other.hosts(game.run_id), game.run_id in world.network.channels) == (True, False)
        await p1.socket.close()
        await asyncio.sleep(1)
        p1 = await creator.join(game.run_id, game.tokens["p1"])
        await p1.execute(p1.card("jab", "p2"))
        assert other.hosts(game.run_id)


@pytest.mark.parametrize("seed", range(12))
@in_virtual_time
async def test_players_who_join_at_once_on_any_nodes_are_not_refused(tmp_path, seed):
    async with simulated(tmp_path, 3, seed, creator_key=KEY) as (world, *servers):
        game = await create_match(servers[0])
        await asyncio.sleep(0.1)

        async def join(server, seat):
            await asyncio.sleep(world.random.uniform(0, 0.03))
            return await server.join(game.run_id, game.tokens[seat])

        p1, p2 = await asyncio.gather(join(servers[1], "p1"), join(servers[2 * (seed % 2)], "p2"))
        await p2.receive_until((await p1.execute(p1.card("jab", "p2")))["sequence"])


@in_virtual_time
async def test_deadline_holds_if_the_node_that_asked_for_the_run_never_takes_it(tmp_path, monkeypatch):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, creator, other):
        game, ask_for_run = await create_match(creator, joinSeconds=5), Relay.ask_for_run

        async def ask_and_crash(relay):
            assert await ask_for_run(relay)
            other.crash()
            return True

        monkeypatch.setattr(Relay, "ask_for_run", ask_and_crash)
        await asyncio.sleep(0.1)
        await (await other.open_socket(game.run_id)).send({"kind": "hello", "token": game.tokens["p1"]})
        await asyncio.sleep(8)
        assert (other.is_dead, (await result_of(creator, game.run_id))["reason"]) == (True, "no_show")

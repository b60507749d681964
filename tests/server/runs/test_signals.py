import asyncio

from tests.server.ranked import KEY, join_match
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated

HELLO = {"kind": "signal", "name": "hello"}


@in_virtual_time
async def test_signal_reaches_the_others_on_every_node_and_is_not_stored(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (world, host, other):
        game = await join_match(host, "built")
        p2, watcher = [await other.join(game.run_id, game.tokens[holder]) for holder in ("p2", "spectator")]
        await asyncio.sleep(1)
        before = await world.network.store.head(game.run_id)
        await p2.send(HELLO | {"seatId": "p1"})
        assert await game.p1.receive() == await watcher.receive() == HELLO | {"seatId": "p2"}
        await game.p1.send({"kind": "signal", "name": "well_played"})
        assert await p2.receive() == {"kind": "signal", "name": "well_played", "seatId": "p1"}
        assert await world.network.store.head(game.run_id) == before


@in_virtual_time
async def test_unknown_signals_spectators_and_floods_are_refused(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        game = await join_match(server, "built")
        watcher = await server.join(game.run_id, game.tokens["spectator"])
        await watcher.send(HELLO)
        await game.p1.send({"kind": "signal", "name": "<b>"})
        assert [(await peer.receive())["code"] for peer in (watcher, game.p1)] == ["forbidden", "illegal"]
        for _ in range(5):
            await game.p1.send(HELLO)
            assert (await game.p2.receive())["name"] == "hello"
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await p1.send(HELLO)
        assert (await p1.receive())["code"] == "busy"


@in_virtual_time
async def test_refused_signal_can_be_told_from_refused_pass_settings(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        game = await join_match(server, "built")
        watcher = await server.join(game.run_id, game.tokens["spectator"])
        for peer, name in [(watcher, "hello"), (game.p1, "unknown"), (game.p1, "")]:
            await peer.send({"kind": "signal", "name": name})
            assert (await peer.receive())["signal"] is True
        await watcher.send({"kind": "passSettings", "whenNoResponse": True})
        assert (await watcher.receive()).keys() == {"kind", "code", "message"}

import asyncio

import pytest

from tests.server.games import branch, play_duel, play_solo
from tests.server.harness import eventually, serving
from tests.server.packing import DAY, QUICK, Calendar, place_of, read_all, until, until_it_is
from tests.server.tampering import Tampering
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.journal.entries import CHECKPOINT_EVERY
from tiltyard_server.maintenance import packing
from tiltyard_server.maintenance.inspection import inspect_store
from tiltyard_server.stores.contents import USED_NOTE, SortedSet


@in_virtual_time
async def test_by_default_some_node_packs_each_run_within_a_minute_of_its_end(tmp_path):
    async with simulated(tmp_path, 3) as (world, host, *_):
        games = [await play_duel(host, finished=True) for _ in range(6)]
        host.crash()
        await asyncio.sleep(55)
        assert {await place_of(world.network.store, game.run_id) for game in games} == {"packed"}


async def test_packed_run_answers_as_it_did(tmp_path, store_settings):
    calendar = Calendar()
    async with serving(tmp_path, calendar.environment, **store_settings) as server:
        game, live = await play_solo(server, CHECKPOINT_EVERY), await play_duel(server)
        last = await game.p1.execute(command := game.p1.command("CONCEDE"))
        before = await read_all(server, game.run_id)
    async with serving(tmp_path, calendar.environment, **store_settings | QUICK) as server:
        calendar.skipped = 60
        await until_it_is("packed", store := server.node.store, game.run_id)
        assert await read_all(server, game.run_id) == before
        assert before["verify"]["valid"]
        p1 = await server.join(game.run_id, game.tokens["p1"], after=0)
        assert await p1.attempt(command) == last
        assert (await p1.attempt(p1.command("END_TURN")))["code"] == "illegal"
        peer = (await branch(server, game.run_id, game.tokens["p1"], CHECKPOINT_EVERY + 1))["peer"]
        await peer.execute(peer.command("END_TURN"))
        assert [await place_of(store, run.run_id) for run in (game, live)] == ["packed", "loose"]
        assert (await inspect_store(store)).lines() == []


async def test_unused_run_is_packed_and_comes_back_to_be_played(tmp_path, store_settings):
    calendar = Calendar()
    async with serving(tmp_path, calendar.environment, **store_settings | QUICK) as server:
        left, watched = await play_duel(server), await play_duel(server)
        store, runs = server.node.store, server.node.runs
        repeat = left.p1.card("jab", "p2")
        first = await left.p1.execute(repeat)
        for peer in left.p1, left.p2, left.spectator:
            await peer.socket.close()
        await eventually(lambda: left.run_id not in runs.actors)

        async def is_use_noted():
            return USED_NOTE in (await store.head(watched.run_id)).notes

        calendar.skipped = DAY * 0.9
        await until(is_use_noted)
        assert await place_of(store, left.run_id) == "loose"
        calendar.skipped = DAY * 1.1
        await until_it_is("packed", store, left.run_id)
        await asyncio.sleep(0.3)
        assert await place_of(store, watched.run_id) == "loose"

        p1 = await server.join(left.run_id, left.tokens["p1"])
        assert await place_of(store, left.run_id) == "loose"
        assert await p1.attempt(repeat) == first
        reused = await p1.attempt(p1.command("END_TURN", commandId="a/jab"))
        assert reused["kind"] == "rejected"
        await p1.execute(p1.command("END_TURN"))
        await p1.socket.close()
        await eventually(lambda: left.run_id not in runs.actors)
        calendar.skipped = DAY * 2.2
        await until_it_is("packed", store, left.run_id)
        assert (await read_all(server, left.run_id))["verify"]["valid"]


async def test_run_that_is_packed_under_its_host_takes_the_next_command(either_server):
    game, journals = await play_duel(either_server), either_server.node.journals
    stale = await journals.store.head(game.run_id)
    await game.p1.execute(game.p1.card("jab", "p2"))
    assert not await packing.pack_run(journals, game.run_id, stale)
    assert await packing.pack_run(journals, game.run_id, await journals.store.head(game.run_id))
    assert await place_of(journals.store, game.run_id) == "packed"
    await game.p1.execute(game.p1.command("END_TURN"))
    assert (await read_all(either_server, game.run_id))["verify"]["valid"]


@pytest.mark.parametrize("cause", ["damaged", "too large"])
async def test_run_that_cannot_be_packed_stays_as_it_is(tmp_path, store_settings, monkeypatch, cause):
    calendar = Calendar()
    async with serving(tmp_path, calendar.environment, **store_settings) as server:
        game = await play_duel(server, finished=True)
    if cause == "damaged":
        Tampering(**store_settings).change(game.run_id, "entry", 3, lambda entry: entry[:-1])
    else:
        monkeypatch.setattr(packing, "MAX_JOURNAL_BYTES", 1000)
    calendar.skipped = 2 * DAY
    async with serving(tmp_path, calendar.environment, **store_settings | QUICK) as server:

        async def is_queue_empty():
            return not await server.node.store.members(SortedSet.PACKING_QUEUE, "", 1)

        await until(is_queue_empty)
        assert len(await server.node.store.entries(game.run_id, 1, 6)) == 6


async def test_damage_in_a_packed_run_is_named_and_the_run_can_be_deleted(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings | QUICK) as server:
        game, store = await play_duel(server, finished=True), server.node.store
        await until_it_is("packed", store, game.run_id)
        packed = await store.packed(game.run_id)
        flipped = packed.data[:-9] + bytes([packed.data[-9] ^ 1]) + packed.data[-8:]
        assert await store.rewrite(game.run_id, await store.head(game.run_id), packed._replace(data=flipped))
        path, key = f"runs/{game.run_id}", server.admin_key
        assert (await server.refusal("GET", f"{path}/timeline", token=key))[1] == "damaged"
        assert (await inspect_store(store)).damaged_runs == {game.run_id: "its packed journal cannot be read"}
        assert await store.rewrite(game.run_id, await store.head(game.run_id), packed._replace(data=b""))
        assert (await inspect_store(store)).damaged_runs == {game.run_id: "its packed journal is missing"}
        assert [run["damaged"] for run in (await server.ok("GET", "runs", token=key))["runs"]] == [True]
        await server.ok("DELETE", path, token=key)
        assert await store.packed(game.run_id) is None


async def test_packing_frees_a_full_redis(tmp_path, redis_url):
    calendar, redis = Calendar(), Tampering(redis=redis_url).redis
    async with serving(tmp_path, redis=redis_url) as server:
        game = await play_duel(server, finished=True)
    async with serving(tmp_path, calendar.environment, redis=redis_url, **QUICK) as server:
        redis("CONFIG", "SET", "maxmemory", 1)
        try:
            calendar.skipped = 60
            await until_it_is("packed", server.node.store, game.run_id)
        finally:
            redis("CONFIG", "SET", "maxmemory", 0)

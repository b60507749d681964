import asyncio

import pytest
from redis.crc import key_slot

from tests.processes import tiltyard
from tests.redis_deployments import ClusterRedis
from tests.server import timed_pack
from tests.server.harness import eventually, serving
from tests.server.ranked import (
    KEY,
    create_match,
    finish_match,
    join_match,
    read_events,
    result_of,
    serving_backend,
)
from tiltyard_server.maintenance import reading
from tiltyard_server.maintenance.backup import copy_store
from tiltyard_server.maintenance.inspection import Inspection, inspect_store
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.contents import MATCH_NOTE, TRANSIENT_MAPS, Map, SortedSet


async def test_live_games_move_from_the_embedded_store_to_redis_and_back(tmp_path, redis_url):
    content = (timed_pack.write(tmp_path / "pack"),)
    async with serving(tmp_path / "old", content=content) as server:
        game = await server.create_and_join("spar")
        public = await server.ok("POST", "combats", {"encounterId": "turns", "public": True})
        first = await game.p1.execute(command := game.p1.card("jab", "p2"))
        for turn in range(66):
            mover = (game.p1, game.p2)[turn % 2]
            await mover.receive_until(first["sequence"] + turn)
            await mover.execute(mover.command("END_TURN"))
        revoked = game.tokens["p2"]
        await server.ok("POST", f"runs/{game.run_id}/revocations", {}, revoked)
        done = await asyncio.to_thread(tiltyard, "backup", tmp_path / "copy", "--data", tmp_path / "old/data")
        assert done.stdout.startswith("Copied 2 runs to"), done.stderr
        admin_key = server.admin_key
    assert tiltyard("restore", tmp_path / "copy", "--redis", redis_url).stdout == "Copied 2 runs to Redis.\n"
    async with (
        open_store(Settings(redis=redis_url)) as full,
        open_store(Settings(data=tmp_path / "back")) as empty,
    ):
        assert (await copy_store(full, empty)).runs == 2

    for store in {"redis": redis_url}, {"data": tmp_path / "back"}:
        async with serving(tmp_path / "new", **store) as server:
            p1 = await server.join(game.run_id, game.tokens["p1"])
            assert (await p1.attempt(command), server.admin_key) == (first, admin_key)
            await p1.execute(p1.card("jab", "p2"))
            assert (await server.ok("POST", f"runs/{game.run_id}/verify", token=game.tokens["p1"]))["valid"]
            assert await server.refusal("GET", f"runs/{game.run_id}", token=revoked) == (403, "forbidden")
            assert (await server.ok("GET", "lobby"))["combats"][0]["runId"] == public["runId"]
            assert public["runId"] in str(await server.node.store.members(SortedSet.UNATTENDED_RUNS, "", 9))


async def test_every_map_and_set_that_a_store_can_hold_is_copied_but_the_transient(tmp_path, store_settings):
    async with (
        open_store(Settings(**store_settings)) as store,
        open_store(Settings(data=tmp_path / "copy")) as copy,
    ):
        await asyncio.gather(*(store.put(map, "key", b"value") for map in Map))
        await asyncio.gather(*(store.add_member(sorted_set, "member") for sorted_set in SortedSet))
        await copy_store(store, copy)
        # Images are copied by their hashes, which test_images.py covers.
        assert {map for map in Map if not await copy.get(map, "key")} == TRANSIENT_MAPS | {Map.IMAGES}
        left_out = {one for one in SortedSet if await copy.members(one, "", 9) != ["member"]}
        assert left_out == {SortedSet.PACKING_QUEUE, SortedSet.ARCHIVING_QUEUE}


async def test_a_slot_migration_or_a_lost_shard_ends_a_backup_unfinished_and_damages_no_run(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(reading, "RETRY_PAUSES_SECONDS", (0.01, 0.01))
    target = Settings(data=tmp_path / "copy")

    async def require_unfinished(store):
        with pytest.raises(StoreUnavailable):
            await inspect_store(store)
        async with open_store(target, filling=True) as copy:
            with pytest.raises(StoreUnavailable):
                await copy_store(store, copy)
        with pytest.raises(CannotStart, match="did not finish"):
            async with open_store(target):
                pass

    with ClusterRedis(tmp_path / "redis", 60_000) as cluster:
        async with serving(tmp_path, redis=cluster.url) as server:
            body = {"encounterId": "spar"}
            run_ids = [(await server.ok("POST", "combats", body))["runId"] for _ in range(3)]
        async with open_store(Settings(redis=cluster.url), serving=False) as store:
            # A run of format 1 may have no notes, and a migrating slot cannot answer for a missing key.
            await store.remove_note(run_ids[0], MATCH_NOTE)
            for stage in cluster.migration(run_ids[0]):
                if stage == "begun":
                    await require_unfinished(store)
            async with open_store(target, filling=True) as copy:
                report = await copy_store(store, copy)
            assert (report.runs, report.lines()) == (3, [])

            shard, read_head = cluster.owner(key_slot(run_ids[1].encode())), store.head

            async def lose_shard_and_read(run_id):
                shard.kill()
                return await read_head(run_id)

            monkeypatch.setattr(store, "head", lose_shard_and_read)
            target = Settings(data=tmp_path / "second copy")
            await require_unfinished(store)


async def test_a_brief_outage_is_waited_out(tmp_path, monkeypatch):
    async with serving(tmp_path) as server, open_store(Settings(data=tmp_path / "copy")) as copy:
        await server.create("spar")
        failures, read = [StoreUnavailable("away")] * 3, server.node.store.entries

        async def fail_at_first(*arguments):
            if failures:
                raise failures.pop()
            return await read(*arguments)

        monkeypatch.setattr(server.node.store, "entries", fail_at_first)
        report = await copy_store(server.node.store, copy)
    assert (report.runs, report.lines(), failures) == (1, [], [])


async def test_store_that_has_runs_is_never_filled(tmp_path):
    for name in "one", "two":
        async with serving(tmp_path / name) as server:
            await server.create("spar")
    refused = tiltyard("restore", tmp_path / "one/data", "--data", tmp_path / "two/data")
    assert (refused.returncode, "holds runs already" in refused.stderr) == (1, True)


async def test_copy_that_was_cut_short_cannot_be_served_and_can_be_run_again(tmp_path, monkeypatch):
    async def away(*_):
        raise StoreUnavailable("away")

    target = Settings(data=tmp_path / "copy")
    async with serving(tmp_path) as server:
        await server.create("spar")
        async with open_store(target) as empty:
            monkeypatch.setattr(empty, "remove", away)
            with pytest.raises(StoreUnavailable):
                await copy_store(server.node.store, empty)
        with pytest.raises(CannotStart, match="did not finish"):
            async with open_store(target):
                pass
        async with open_store(target, filling=True) as partial:
            assert (await copy_store(server.node.store, partial)).runs == 1


async def test_players_events_and_sleeping_games_move_with_a_backup(tmp_path, redis_url):
    async with serving_backend(tmp_path, idle_seconds=0.1) as server:
        over, asleep = await finish_match(server, requestId="a"), await create_match(server, "postal")
        await result_of(server, over.run_id)
        await eventually(lambda: asleep.run_id not in server.node.runs.actors)
        paths = "events", "runs?playerId=u-red", "content/revisions"
        before = [await server.ok("GET", path, token=server.admin_key) for path in paths]
        async with open_store(Settings(redis=redis_url)) as target:
            await copy_store(server.node.store, target)
    async with serving_backend(tmp_path, redis=redis_url) as server:
        assert [await server.ok("GET", path, token=server.admin_key) for path in paths] == before
        assert (await server.ok("GET", f"events?after={before[0]['next']}", token=KEY))["events"] == []
        assert (await create_match(server, requestId="a")).made == over.made
        snapshot = await server.ok("GET", f"runs/{asleep.run_id}", token=asleep.tokens["p1"])
        assert 86_000_000 < snapshot["joinMilliseconds"] < 86_400_000


async def test_game_that_ends_after_it_was_copied_has_no_result_in_the_copy(tmp_path, monkeypatch):
    async with serving_backend(tmp_path) as server:
        game, read_runs = await join_match(server), Inspection.read_runs

        async def read_runs_and_then_play(inspection):
            await read_runs(inspection)
            await game.p2.execute(game.p2.command("CONCEDE"))
            await result_of(server, (await finish_match(server)).run_id)

        monkeypatch.setattr(Inspection, "read_runs", read_runs_and_then_play)
        async with open_store(Settings(data=tmp_path / "copy")) as target:
            await copy_store(server.node.store, target)
        last = (await server.ok("GET", "events", token=KEY))["next"]
    async with serving_backend(tmp_path, data=tmp_path / "copy") as server:
        assert {(event["runId"], event["type"]) for event in await read_events(server)} == {
            (game.run_id, "run.started"),
            (game.run_id, "seat.awaited"),
        }
        assert await server.refusal("GET", f"events?after={last}", token=KEY) == (409, "stale")


async def test_restored_clocks_are_not_charged_for_the_time_that_the_backup_took(tmp_path, monkeypatch):
    async with serving_backend(tmp_path) as server:
        game, read_runs = await join_match(server, "postal"), Inspection.read_runs

        async def read_runs_slowly(inspection):
            await read_runs(inspection)
            await server.node.store.put(Map.NODE_UPTIMES, server.node.membership.node_id, b"80000")

        monkeypatch.setattr(Inspection, "read_runs", read_runs_slowly)
        async with open_store(Settings(data=tmp_path / "copy")) as target:
            await copy_store(server.node.store, target)
    async with serving_backend(tmp_path, data=tmp_path / "copy") as server:
        clocks = (await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"]))["clocks"]
        assert clocks["p1"]["millisecondsLeft"] > 86_000_000

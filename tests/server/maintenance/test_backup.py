import asyncio

import pytest

from tests.processes import tiltyard
from tests.server import timed_pack
from tests.server.harness import serving
from tiltyard_server.maintenance.backup import copy_store
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.contents import SortedSet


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

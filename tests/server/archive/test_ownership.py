"""A copy of a store must not delete the archived runs of its original."""

import asyncio
import shutil

import pytest
from typer.testing import CliRunner

from tests.processes import RedisProcess
from tests.server.games import play_duel
from tests.server.harness import serving
from tests.server.packing import QUICK, read_all, until_it_is
from tiltyard_server.archive.archive import Archive
from tiltyard_server.cli import app
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import ArchiveUnavailable
from tiltyard_server.stores.contents import Map
from tiltyard_server.stores.redis.url import RedisUrl


async def run(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, [*map(str, arguments)])


async def test_copied_folder_is_refused_and_a_moved_one_shuts_out_its_original(tmp_path):
    archive, data, copy = str(tmp_path / "archive"), tmp_path / "data", tmp_path / "copy"
    async with serving(tmp_path, archive=archive, **QUICK) as server:
        game = await play_duel(server, finished=True)
        await until_it_is("archived", server.node.store, game.run_id)
        name = (await server.node.store.packed(game.run_id)).name
    shutil.copytree(data, copy)
    with pytest.raises(CannotStart, match="may be a copy"):
        async with serving(tmp_path, data=copy, archive=archive):
            pass
    assert (await run("backup", tmp_path / "saved", "--data", copy, "--archive", archive)).exit_code == 0
    mistyped = await run("claim-archive", "--data", copy, "--archive", tmp_path / "archives")
    assert "archives is not this store's" in str(mistyped.exception)

    assert (await run("claim-archive", "--data", copy, "--archive", archive)).exit_code == 0
    async with open_store(Settings(data=data)) as original:
        with pytest.raises(ArchiveUnavailable, match="a copy of this store has claimed"):
            await Archive(original, archive).delete(game.run_id, name)
    async with serving(tmp_path, data=copy, archive=archive) as server:
        assert (await read_all(server, game.run_id))["verify"]["valid"]
        await server.node.journals.archive.require_ownership()


async def test_copy_at_the_same_path_is_refused(tmp_path):
    archive, data = str(tmp_path / "archive"), tmp_path / "data"
    async with open_store(Settings(data=data)) as store:
        await Archive(store, archive).claim()
    shutil.copytree(data.rename(tmp_path / "original"), data)
    async with open_store(Settings(data=data)) as store:
        with pytest.raises(CannotStart, match="may be a copy"):
            await Archive(store, archive).require_original_store()


async def test_redis_may_have_several_names_but_its_snapshot_changes_nothing(tmp_path, redis_url):
    archive = str(tmp_path / "archive")
    async with open_store(Settings(redis=redis_url)) as store:
        await Archive(store, archive).claim()
    async with open_store(Settings(redis=redis_url.replace("127.0.0.1", "localhost"))) as store:
        await Archive(store, archive).require_original_store()
        snapshot = {map: await store.get_all(map) for map in (Map.SERVER, Map.LOCATIONS)}
        # As after a restart or a failover, Redis is another process.
        for name in snapshot[Map.LOCATIONS]:
            await store.put(Map.LOCATIONS, name, b"an earlier process")
        await Archive(store, archive).require_ownership()
    with RedisProcess(tmp_path) as other:
        async with open_store(Settings(redis=other.url)) as copy:
            for map, values in snapshot.items():
                await asyncio.gather(*(copy.put(map, *item) for item in values.items()))
            with pytest.raises(ArchiveUnavailable, match="may be a copy"):
                await Archive(copy, archive).delete("run", "name")


def test_names_of_a_redis_hold_no_secret():
    url = RedisUrl("redis+sentinel://user:hunter2@a,b:1/games/2?sentinel_password=hunter2")
    assert url.names == ["a:26379/games/2", "b:1/games/2"]

import asyncio

import pytest

from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Commit


async def test_folder_and_database_are_private(tmp_path):
    async with open_store(Settings(data=tmp_path / "data")):
        assert (tmp_path / "data").stat().st_mode & 0o777 == 0o700
        assert {file.stat().st_mode & 0o777 for file in tmp_path.glob("data/tiltyard.sqlite*")} == {0o600}


async def test_second_server_is_refused_until_the_first_has_stopped(tmp_path):
    settings = Settings(data=tmp_path)
    async with open_store(settings) as first:
        await first.put("map", "name", b"kept")
        with pytest.raises(CannotStart, match="another server is using"):
            async with open_store(settings):
                pass
    async with open_store(settings) as second:
        assert await second.get("map", "name") == b"kept"


async def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CannotStart, match=r"cannot keep data in .*file"):
        async with open_store(Settings(data=tmp_path / "file")):
            pass


async def test_writes_that_are_ready_together_share_one_transaction(tmp_path):
    async with open_store(Settings(data=tmp_path)) as store:
        statements = []
        store._database.set_trace_callback(statements.append)
        await asyncio.gather(
            store.put("map", "name", b"kept"),
            store.put_note("run", "name", b""),
            store.take_ownership("run", "owner"),
            store.add_member("set", "item"),
        )
        assert (statements.count("COMMIT"), statements[-1]) == (1, "COMMIT")
        assert (await store.get("map", "name"), await store.members("set", "", 9)) == (b"kept", ["item"])


async def test_commit_does_not_wait_behind_a_crowd_of_reads(tmp_path):
    async with open_store(Settings(data=tmp_path)) as store:
        reads = [asyncio.create_task(store.head("run")) for _ in range(200)]
        await asyncio.sleep(0)
        await store.commit(Commit("run", "owner", 1, b"entry", "receipt"))
        assert (await asyncio.gather(*reads)).count(None) < 20


async def test_reads_that_wait_their_turn_are_answered_before_the_store_closes(tmp_path):
    async with open_store(Settings(data=tmp_path)) as store:
        await store.put("map", "name", b"kept")
        reads = [asyncio.create_task(store.get("map", "name")) for _ in range(50)]
        await asyncio.sleep(0)
    assert await asyncio.gather(*reads) == [b"kept"] * 50

import asyncio
import shutil
import stat
import threading
from pathlib import Path

import pytest
from obstore.store import LocalStore, from_url
from typer.testing import CliRunner

from tests.processes import tiltyard
from tests.server.games import branch, play_duel
from tests.server.harness import eventually, serving
from tests.server.packing import DAY, QUICK, Calendar, place_of, read_all, until, until_it_is
from tests.server.ranked import KEY, create_match, finish_match, serving_backend
from tiltyard_server.archive import journal_store, objects
from tiltyard_server.archive.archive import MARK, Archive
from tiltyard_server.archive.compression import size_of
from tiltyard_server.cli import app
from tiltyard_server.maintenance.inspection import inspect_store
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.settings import CannotStart, Limits, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import ArchiveUnavailable
from tiltyard_server.stores.contents import SortedSet


async def archived_runs(archive):
    client = from_url(archive) if "://" in archive else LocalStore(archive)
    names = [Path(found["path"]).name for found in await client.list().collect_async()]
    return sorted(name.partition(".")[0] for name in names if name != MARK)


async def until_archive_is_empty(archive):
    async def is_empty():
        return not await archived_runs(archive)

    await until(is_empty)


async def close_sockets(server, game):
    for peer in game.p1, game.p2, game.spectator:
        await peer.socket.close()
    await eventually(lambda: game.run_id not in server.node.runs.actors)


async def test_archived_run_is_found_read_branched_erased_and_deleted(tmp_path, store_settings, archive):
    # The first server has no archive, so this also shows that a new archive gets the old runs.
    async with serving_backend(tmp_path, **store_settings | QUICK) as server:
        game = await finish_match(server)
        before = await read_all(server, game.run_id)
        await until_it_is("packed", server.node.store, game.run_id)
    async with serving_backend(tmp_path, archive=archive, **store_settings | QUICK) as server:
        await until_it_is("archived", server.node.store, game.run_id)
        assert await archived_runs(archive) == [game.run_id]
        assert await read_all(server, game.run_id) == before
        assert (await server.ok("GET", "runs?playerId=u-red", token=KEY))["runs"] == [before["summary"]]
        await branch(server, game.run_id, server.admin_key, 2)
        assert (await server.ok("DELETE", "players/u-red", token=server.admin_key))["runs"] == 1
        assert "u-red" not in str(await read_all(server, game.run_id))
        await server.ok("DELETE", f"runs/{game.run_id}", token=server.admin_key)
        await until_archive_is_empty(archive)


async def test_unused_run_comes_back_from_the_archive_and_retention_empties_it(tmp_path, archive):
    calendar, settings = Calendar(), QUICK | {"archive": archive, "retention_seconds": 2}
    async with serving(tmp_path, calendar.environment, **settings) as server:
        game, store = await play_duel(server), server.node.store
        await close_sockets(server, game)
        calendar.skipped = DAY + 1
        await until_it_is("archived", store, game.run_id)
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await p1.execute(p1.card("finisher", "p2"))
        await until_it_is("archived", store, game.run_id)
        assert (await read_all(server, game.run_id))["verify"]["valid"]
        calendar.skipped = 2 * DAY
        await until_archive_is_empty(archive)
        assert await store.head(game.run_id) is None


async def test_archive_that_is_not_mounted_stops_no_game_and_loses_none(tmp_path, store_settings, caplog):
    folder, away = tmp_path / "archive", tmp_path / "away"
    settings = store_settings | QUICK | {"archive": folder.as_uri()}
    async with serving(tmp_path, **settings) as server:
        old = await play_duel(server, finished=True)
        await until_it_is("archived", server.node.store, old.run_id)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    folder.rename(away)
    folder.mkdir()
    async with serving(tmp_path, **settings) as server:
        path = f"runs/{old.run_id}/timeline"
        for _ in range(3):
            status, answer = await server.request("GET", path, token=server.admin_key)
            assert (status, answer["message"].startswith("the archive")) == (503, True)
        assert caplog.text.count("Requests for archived runs") <= 1
        assert "The store is" not in caplog.text
        new = await play_duel(server, finished=True)
        await eventually(lambda: "Packed runs wait in the store" in caplog.text)
        assert (await place_of(server.node.store, new.run_id), list(folder.iterdir())) == ("packed", [])
        assert (await read_all(server, new.run_id))["verify"]["valid"]
        await server.ok("GET", "/healthz")
        away.replace(folder)
        await until_it_is("archived", server.node.store, new.run_id)
        await server.ok("GET", path, token=server.admin_key)


async def test_archive_that_never_answers_stops_no_game(tmp_path, bucket, monkeypatch):
    async with serving(tmp_path, archive=bucket, **QUICK) as server:
        old = await play_duel(server, finished=True)
        await until_it_is("archived", server.node.store, old.run_id)
    connections = []
    async with await asyncio.start_server(lambda _, one: connections.append(one), "127.0.0.1") as silent:
        monkeypatch.setenv("AWS_ENDPOINT", f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}")
        monkeypatch.setattr(objects, "TIMEOUT_SECONDS", 0.5)
        async with serving(tmp_path, archive=bucket, **QUICK) as server:
            reading = asyncio.create_task(server.refusal("GET", f"runs/{old.run_id}", token=old.tokens["p1"]))
            for game in [await play_duel(server, finished=True) for _ in range(2)]:
                await until_it_is("packed", server.node.store, game.run_id)
            assert await reading == (503, "unavailable")
        assert connections
        for connection in connections:
            connection.close()


async def test_summaries_need_no_archive(tmp_path, store_settings):
    async def read_summaries():
        paths = "runs", "runs?finished=true", "runs?playerId=u-red", f"runs/{game.run_id}/summary"
        return [await server.ok("GET", path, token=server.admin_key) for path in paths]

    async with serving_backend(tmp_path, **store_settings) as server:
        game = await finish_match(server, "built", metadata={"season": 1})
        copy = await branch(server, game.run_id, server.admin_key, 2)
        solo = await server.ok("POST", "runs", {"modeId": "quest", "playerId": "u-red"}, KEY)
        for run in copy, solo:
            await server.ok("POST", f"runs/{run['runId']}/end", {}, server.admin_key)
        before = await read_summaries()
        assert before[2]["runs"][0]["seats"]["hero"]["playerId"] == "u-red"
    async with serving_backend(
        tmp_path, archive=str(tmp_path / "archive"), **store_settings | QUICK
    ) as server:
        for run in before[0]["runs"]:
            await until_it_is("archived", server.node.store, run["runId"])
        shutil.rmtree(tmp_path / "archive")
        assert await read_summaries() == before


async def test_reads_that_wait_for_the_archive_hold_no_slot_of_long_reads(tmp_path, monkeypatch):
    get, waiting, may_go_on = Archive.get, [], asyncio.Event()

    async def slow_get(*arguments):
        waiting.append(arguments)
        await may_go_on.wait()
        return await get(*arguments)

    settings = QUICK | {"archive": str(tmp_path / "archive"), "limits": Limits(long_reads=1)}
    async with serving(tmp_path, **settings) as server:

        def verify(game):
            return server.ok("POST", f"runs/{game.run_id}/verify", token=server.admin_key)

        old, live = await play_duel(server, finished=True), await play_duel(server)
        await until_it_is("archived", server.node.store, old.run_id)
        monkeypatch.setattr(Archive, "get", slow_get)
        reading = asyncio.create_task(verify(old))
        await eventually(lambda: waiting)
        assert (await verify(live))["valid"]
        may_go_on.set()
        assert ((await reading)["valid"], len(waiting)) == (True, 1)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        *(("AWS_ENDPOINT", bad, "AWS_ENDPOINT must") for bad in ("127.0.0.1:1", "http://127.0.0.1:1 ")),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:port", "AWS_ENDPOINT_URL must"),
        ("AWS_ALLOW_HTTP", "false", "needs AWS_ALLOW_HTTP=true"),
    ],
)
def test_unusable_endpoint_is_named(bucket, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(CannotStart, match=message):
        Archive(None, bucket)


async def test_panic_of_the_library_is_an_outage(bucket, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "two\nlines")
    with pytest.raises(ArchiveUnavailable):
        await objects.Objects(bucket).get("a")


async def test_slow_archive_does_not_hold_up_packing(tmp_path, monkeypatch):
    put, is_waiting, may_go_on = Archive.put, asyncio.Event(), asyncio.Event()

    async def slow_put(*arguments):
        is_waiting.set()
        await may_go_on.wait()
        await put(*arguments)

    monkeypatch.setattr(Archive, "put", slow_put)
    async with serving(tmp_path, archive=str(tmp_path / "archive"), pack_finished_seconds=0.2) as server:
        await play_duel(server, finished=True)
        await is_waiting.wait()
        later = await play_duel(server, finished=True)
        await until_it_is("packed", server.node.store, later.run_id)
        may_go_on.set()
        await until_it_is("archived", server.node.store, later.run_id)


async def test_folder_that_never_answers_does_not_block_the_event_loop(tmp_path, monkeypatch):
    folder, answered = objects.Objects(str(tmp_path)), threading.Event()
    with monkeypatch.context() as hung:
        hung.setattr(objects, "TIMEOUT_SECONDS", 0.05)
        for method in "is_dir", "mkdir":
            hung.setattr(Path, method, lambda *_, **__: answered.wait(2))
        failures = await asyncio.gather(folder.make_folder(), folder.get("a"), return_exceptions=True)
    answered.set()
    assert [type(failure) for failure in failures] == [ArchiveUnavailable] * 2


async def test_archive_that_can_only_be_read_is_logged_once(tmp_path, caplog):
    async with serving(tmp_path, archive=str(tmp_path / "archive"), **QUICK) as server:
        await eventually(lambda: list((tmp_path / "archive").rglob(MARK)))
        game, failures = await play_duel(server), meters.archive_failures
        # A file stands where the run's folder must go.
        (next((tmp_path / "archive").iterdir()) / game.run_id[:2]).touch()
        await game.p1.execute(game.p1.command("CONCEDE"))
        await eventually(lambda: meters.archive_failures > failures + 1)
        assert caplog.text.count("Packed runs wait in the store: the archive failed") == 1


async def test_nodes_that_start_together_leave_one_mark(tmp_path):
    async with open_store(Settings(data=tmp_path / "data")) as store:
        archives = [Archive(store, str(tmp_path / "archive")) for _ in range(3)]
        await asyncio.gather(*(archive.claim() for archive in archives))
        await archives[0].require_ownership()
    assert len(list((tmp_path / "archive").rglob(MARK))) == 1


async def test_doctor_fetches_each_run_once_though_they_would_not_share_a_cache(tmp_path, monkeypatch):
    async with serving(tmp_path, archive=str(tmp_path / "archive"), **QUICK) as server:
        journals, get, fetched = server.node.journals, Archive.get, []
        run_ids = sorted([(await play_duel(server, finished=True)).run_id for _ in range(3)])
        for run_id in run_ids:
            await until_it_is("archived", journals.store, run_id)
        one = await journals.open_packed(run_id, (await journals.store.packed(run_id)).name)
        monkeypatch.setattr(journal_store, "MAX_JOURNAL_BYTES", size_of(one) * 3 // 2)
        monkeypatch.setattr(Archive, "get", lambda *given: fetched.append(given[1]) or get(*given))
        assert (await inspect_store(journals.store, journals.archive)).lines() == []
    assert sorted(fetched) == run_ids


async def test_object_that_is_lost_is_damage(tmp_path):
    async with serving(tmp_path, archive=str(tmp_path / "archive"), **QUICK) as server:
        game = await play_duel(server, finished=True)
        await until_it_is("archived", server.node.store, game.run_id)
        next((tmp_path / "archive").rglob("*.zst")).unlink()
        assert (await server.refusal("GET", f"runs/{game.run_id}/replay", token=server.admin_key))[
            1
        ] == "damaged"
        report = await inspect_store(server.node.store, server.node.journals.archive)
        assert report.damaged_runs == {game.run_id: "its packed journal is missing from the archive"}


async def test_backup_holds_the_archived_runs_and_a_restore_archives_them_again(tmp_path, redis_url):
    archive, data, copy = (str(tmp_path / name) for name in ("archive", "data", "copy"))
    async with serving(tmp_path, archive=archive, **QUICK) as server:
        game = await play_duel(server, finished=True)
        before = await read_all(server, game.run_id)
        await until_it_is("archived", server.node.store, game.run_id)
    with pytest.raises(CannotStart, match="name it with --archive"):
        async with serving(tmp_path):
            pass
    assert "name it with --archive" in tiltyard("backup", copy, "--data", data).stderr
    assert tiltyard("backup", copy, "--data", data, "--archive", archive).stdout.startswith("Copied 1 run")
    shutil.rmtree(archive)
    assert tiltyard("restore", copy, "--redis", redis_url, "--archive", archive).returncode == 0
    for place, settings in (
        ("packed", {"data": Path(copy)}),
        ("archived", {"redis": redis_url, "archive": archive}),
    ):
        async with serving(tmp_path, **settings) as server:
            assert await place_of(server.node.store, game.run_id) == place
            assert await read_all(server, game.run_id) == before


async def test_data_folder_with_an_archive_is_checked_and_moved_to_redis(tmp_path, redis_url):
    async with serving(tmp_path, archive=str(tmp_path / "archive"), **QUICK) as server:
        game = await play_duel(server, finished=True)
        await until_it_is("archived", server.node.store, game.run_id)
    for command, printed in (
        (["doctor"], "Checked 1 run: no"),
        (["restore", "--redis", redis_url], "Copied 1"),
    ):
        arguments = [*command, str(tmp_path / "data"), "--archive", f"{tmp_path / 'archive'}\n"]
        result = await asyncio.to_thread(CliRunner().invoke, app, arguments)
        assert result.stdout.startswith(printed), result.output
    assert await archived_runs(str(tmp_path / "archive")) == [game.run_id] * 2


@pytest.mark.parametrize(
    "url",
    [
        *("ftp://x/hunter2", "memory:///", "s3://", "s3:/b/games", "s3:b", "file://host/games", "file:games"),
        *("s3://id:hunter2@b", "s3://id:12/hunter2@b", "s3://id:[hunter2]@b", "s3://b?key=hunter2"),
    ],
)
def test_unusable_url_is_refused_and_not_quoted(url):
    with pytest.raises(CannotStart, match="cannot use --archive") as refused:
        Archive(None, url)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("days", [1, 3])
async def test_run_with_a_distant_deadline_is_woken_half_a_day_before_it(tmp_path, days):
    async with serving_backend(tmp_path, archive=str(tmp_path / "archive"), **QUICK) as server:
        game = await create_match(server, joinSeconds=days * DAY)
        await until(lambda: server.node.store.members(SortedSet.WAKE_UPS, "", 1))
        (wake_up,) = await server.node.store.members(SortedSet.WAKE_UPS, "", 9)
        seconds, run_id = wake_up.split()
        assert (int(seconds), run_id) == (pytest.approx((days - 0.5) * DAY, abs=60), game.run_id)

"""Damage to what lies around the journals: heads, the index of runs, the keys, and the store's own pages."""

import asyncio

import pytest

from tests.processes import ServerProcess, tiltyard
from tests.server import sample_pack
from tests.server.games import play_duel, play_solo
from tests.server.harness import ApiClient, eventually, serving, store_options
from tests.server.tampering import Tampering
from tiltyard_server.maintenance.backup import copy_store
from tiltyard_server.maintenance.inspection import inspect_store
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Commit, CommitResult, StoreDamaged, StoreUnavailable
from tiltyard_server.stores.redis.scripts import map_key, run_keys, sorted_set_key
from tiltyard_server.tools import store_commands

DAMAGED = 500, "damaged"


async def back_up(store_settings, folder):
    """The report, which must be the doctor's too."""
    async with (
        open_store(Settings(**store_settings), serving=False) as store,
        open_store(Settings(data=folder), filling=True) as copy,
    ):
        report = await copy_store(store, copy)
        assert report == await inspect_store(store)
        return report


async def read_run(server, game):
    status, answer = await server.request("GET", f"runs/{game.run_id}", token=game.tokens["p1"])
    return status, answer.get("code") or answer["sequence"]


async def listed_as_damaged(server):
    listed = (await server.ok("GET", "runs", token=server.admin_key))["runs"]
    return {run["runId"] for run in listed if run.get("damaged")}


@pytest.mark.parametrize(
    ("field", "value"),
    [("sequence", 4), ("sequence", "x"), ("sequence", 0), ("sequence", None), ("owner", None)],
)
async def test_a_run_with_a_damaged_head_is_refused_and_its_backup_has_every_entry(
    tmp_path, store_settings, field, value
):
    async with serving(tmp_path, **store_settings) as server:
        whole, game = await play_solo(server), await play_solo(server, turns=5)
    Tampering(**store_settings).set_head(game.run_id, field, value)
    report = await back_up(store_settings, tmp_path / "copy")
    assert (report.runs, list(report.damaged_runs)) == (2, [game.run_id])

    async with serving(tmp_path, **store_settings) as server:
        path, command = f"runs/{game.run_id}", game.p1.command("CONCEDE")
        for method, route, body in (
            ("GET", "", None),
            ("GET", "/history", None),
            ("POST", "/commands", command),
        ):
            assert await server.refusal(method, path + route, body, game.tokens["p1"]) == DAMAGED
        socket = await server.open_socket(game.run_id)
        await socket.send({"kind": "hello", "token": game.tokens["p1"]})
        assert (await socket.receive())["code"] == "damaged"
        # SQLite's heads are its index too.
        is_listed = "redis" in store_settings or value is not None
        assert await listed_as_damaged(server) == ({game.run_id} if is_listed else set())
        await server.ok("DELETE", path, token=server.admin_key)
        assert (await read_run(server, whole), (await inspect_store(server.node.store)).lines()) == (
            (200, 3),
            [],
        )
    async with serving(tmp_path, data=tmp_path / "copy") as server:
        assert await read_run(server, game) == (200, 8)


async def test_a_live_host_commits_nothing_over_a_head_that_was_set_back(tmp_path, store_settings):
    store = Tampering(**store_settings)
    async with serving(tmp_path, **store_settings) as server:
        game = await play_solo(server, turns=5)
        acknowledged = store.read(game.run_id, "entry", 5)
        store.set_head(game.run_id, "sequence", 4)
        assert (await game.p1.attempt(game.p1.command("CONCEDE")))["code"] == "damaged"
    assert store.read(game.run_id, "entry", 5) == acknowledged


async def test_a_head_that_is_far_too_high_stays_damaged_in_a_small_backup(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        game = await play_solo(server)
    Tampering(**store_settings).set_head(game.run_id, "sequence", 2**40)
    assert (await back_up(store_settings, tmp_path / "copy")).damaged_runs == {
        game.run_id: "entry 4 is missing"
    }
    async with serving(tmp_path, data=tmp_path / "copy") as server:
        assert await read_run(server, game) == DAMAGED


async def test_a_run_that_the_index_lacks_is_named_and_copied(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        _, game = await play_solo(server), await play_solo(server)
    Tampering(**store_settings).remove_from_index(game.run_id)
    fault = f"The run {game.run_id} is damaged: it is missing from the index of runs.\n"
    doctor = tiltyard("doctor", *store_options(store_settings))
    assert (doctor.returncode, doctor.stdout) == (1, f"{fault}Checked 2 runs: 1 damaged.\n")
    backup = tiltyard("backup", tmp_path / "copy", *store_options(store_settings))
    assert (backup.returncode, backup.stderr) == (1, fault)
    async with serving(tmp_path, data=tmp_path / "copy") as server:
        assert await read_run(server, game) == (200, 3)


@pytest.mark.parametrize("key", [0, 1], ids=["journal", "notes"])
async def test_a_run_whose_redis_key_has_another_type_is_refused_left_out_and_deleted(
    tmp_path, redis_url, key
):
    async with serving(tmp_path, redis=redis_url) as server:
        public = {"encounterId": "spar", "seat": "p1", "public": True}
        whole, lost = [await server.ok("POST", "combats", public) for _ in range(2)]
        Tampering(redis=redis_url).redis("SET", run_keys(lost["runId"])[key], "text")
        path = f"runs/{lost['runId']}"
        assert await server.refusal("GET", path, token=lost["token"]) == DAMAGED
        assert await listed_as_damaged(server) == {lost["runId"]}
        assert [combat["runId"] for combat in (await server.ok("GET", "lobby"))["combats"]] == [
            whole["runId"]
        ]
        backup = await asyncio.to_thread(tiltyard, "backup", tmp_path / "copy", "--redis", redis_url)
        assert (backup.returncode, backup.stdout.endswith(f"Left out: {lost['runId']}.\n")) == (1, True)
        await server.ok("DELETE", path, token=server.admin_key)
        assert (await inspect_store(server.node.store)).lines() == []


async def test_runs_are_copied_past_an_index_and_a_set_of_another_type(tmp_path, redis_url):
    async with serving(tmp_path, redis=redis_url) as server:
        await play_solo(server)
    for name in "runs", "lobby":
        Tampering(redis=redis_url).redis("SET", sorted_set_key(name), "text")
    report = await back_up({"redis": redis_url}, tmp_path / "copy")
    assert (report.runs, report.damaged_runs, list(report.damaged_parts)) == (
        1,
        {},
        ["set 'lobby'", "index of runs"],
    )


async def test_runs_are_backed_up_though_the_servers_own_map_is_damaged(tmp_path, redis_url, capsys):
    async with serving(tmp_path, redis=redis_url) as server:
        await play_solo(server)
    Tampering(redis=redis_url).redis("SET", map_key("server"), "text")
    assert await store_commands.back_up(Settings(redis=redis_url), Settings(data=tmp_path / "copy")) == 1
    assert capsys.readouterr().out.startswith("Copied 1 run")


async def test_a_damaged_run_fails_no_other_write_of_its_batch(store_settings):
    async with open_store(Settings(**store_settings)) as store:
        for run_id in "before", "damaged", "after":
            await store.commit(Commit(run_id, "owner", 1, b"first", "a"))
        Tampering(**store_settings).set_head("damaged", "sequence", "x")
        commits = [Commit(run_id, "owner", 2, b"second", "b") for run_id in ("before", "damaged", "after")]
        *results, taken = await asyncio.gather(
            *map(store.commit, commits), store.take_ownership("damaged", "next"), return_exceptions=True
        )
    assert results == [CommitResult.COMMITTED, CommitResult.FENCED, CommitResult.COMMITTED]
    assert type(taken) is StoreDamaged


async def test_damaged_notes_in_redis_call_no_other_run_of_the_batch_damaged(redis_url):
    async with open_store(Settings(redis=redis_url)) as store:
        Tampering(redis=redis_url).redis("SET", run_keys("damaged")[1], "text")
        commits = [
            Commit(run_id, "owner", 1, b"x", "a", notes={"n": b"1"}) for run_id in ("damaged", "sound")
        ]
        results = await asyncio.gather(*map(store.commit, commits), return_exceptions=True)
    assert [type(result) for result in results] == [StoreUnavailable] * 2


@pytest.fixture
async def games(tmp_path):
    """Enough games in a stopped embedded store for its journal to have many pages."""
    async with serving(tmp_path) as server:
        await server.ok("POST", "combats", {"encounterId": "spar", "public": True})
        return [await play_solo(server, turns=20) for _ in range(4)]


async def test_a_zeroed_page_of_the_journal_damages_only_its_runs(tmp_path, games):
    Tampering(tmp_path / "data").zero_page("journal")
    report = await back_up({"data": tmp_path / "data"}, tmp_path / "copy")
    assert (report.runs, list(report.damaged_parts), 0 < len(report.damaged_runs) < 3) == (5, ["file"], True)
    expected = [DAMAGED if game.run_id in report.damaged_runs else (200, 23) for game in games]
    for folder in "data", "copy":
        async with serving(tmp_path, data=tmp_path / folder) as server:
            assert [await read_run(server, game) for game in games] == expected
            assert await listed_as_damaged(server) <= report.damaged_runs.keys()
            await play_solo(server)
            # SQLite cannot delete from a corrupt page, but the copy has none.
            deleted = await server.request(
                "DELETE", f"runs/{min(report.damaged_runs)}", token=server.admin_key
            )
            assert (deleted[0], deleted[1].get("code")) == (DAMAGED if folder == "data" else (200, None))


@pytest.mark.parametrize(
    ("table", "part"),
    [("lists", "set 'lobby'"), ("runs", "index of runs"), ("sqlite_autoindex_journal_2", "file")],
)
async def test_a_zeroed_page_elsewhere_is_named_and_every_run_is_copied(tmp_path, games, table, part):
    Tampering(tmp_path / "data").zero_page(table)
    doctor = tiltyard("doctor", tmp_path / "data")
    assert (doctor.returncode, f"The store's {part} is damaged" in doctor.stdout) == (1, True), doctor.stderr
    assert (await back_up({"data": tmp_path / "data"}, tmp_path / "copy")).runs == 5
    async with serving(tmp_path, data=tmp_path / "copy") as server:
        assert [await read_run(server, game) for game in games] == [(200, 23)] * 4


async def test_a_corrupt_revision_keeps_no_other_out_of_a_backup(tmp_path):
    async with serving(tmp_path) as server:
        game, large = await play_solo(server), {"packId": "large", "description": "x" * 100_000}
        await server.ok("POST", "content/publish", {"pack": large}, server.admin_key)
    Tampering(tmp_path / "data").zero_page("shelves", "overflow")
    report = await back_up({"data": tmp_path / "data"}, tmp_path / "copy")
    assert (len(report.damaged_revisions), report.damaged_runs) == (1, {})
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
    async with serving(tmp_path, data=tmp_path / "copy") as server:
        assert await read_run(server, game) == (200, 3)


@pytest.mark.parametrize("secret", [b"cut short", None])
async def test_a_damaged_token_secret_stops_a_start_and_a_restore_keeps_the_runs(
    tmp_path, store_settings, secret
):
    async with serving(tmp_path, **store_settings) as server:
        game = await play_solo(server)
    Tampering(**store_settings).set_value("server", "secret", secret)
    options = store_options(store_settings)
    served = tiltyard("serve", "--port", 0, "--content", tmp_path / "yard", *options)
    assert (served.returncode, "token secret is damaged" in served.stderr) == (1, True)
    assert "`tiltyard restore`" in served.stderr
    doctor, backup = tiltyard("doctor", *options), tiltyard("backup", tmp_path / "copy", *options)
    assert (doctor.returncode, doctor.stdout.startswith("The store's token secret is damaged")) == (1, True)
    assert (backup.returncode, backup.stdout.startswith("Copied 1 run")) == (1, True)

    restored = tiltyard("restore", tmp_path / "copy", "--data", tmp_path / "new")
    assert (restored.returncode, "The token secret is new" in restored.stdout) == (0, True)
    async with serving(tmp_path, data=tmp_path / "new") as server:
        assert await read_run(server, game) == (403, "forbidden")
        path = f"runs/{game.run_id}/revocations"
        game.tokens["p1"] = (await server.ok("POST", path, {"holder": "p1"}, server.admin_key))["token"]
        assert await read_run(server, game) == (200, 3)


@pytest.mark.parametrize("admin_key", [b"", b"a"])
async def test_an_admin_key_that_is_cut_short_is_never_accepted(tmp_path, store_settings, admin_key):
    async with serving(tmp_path, **store_settings):
        Tampering(**store_settings).set_value("server", "admin-key", admin_key)
    with pytest.raises(CannotStart, match="admin key is damaged"):
        async with serving(tmp_path, **store_settings):
            pass
    async with serving(tmp_path, admin_key="the operator's own", **store_settings) as server:
        assert list((await inspect_store(server.node.store)).damaged_keys) == ["admin-key"]


async def test_a_store_whose_format_cannot_be_read_is_served_from_its_backup(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        game = await play_solo(server)
    Tampering(**store_settings).set_value("server", "format", b"\xff")
    with pytest.raises(StoreDamaged, match="format"):
        async with open_store(Settings(**store_settings)):
            pass
    assert list((await back_up(store_settings, tmp_path / "copy")).damaged_parts) == ["format"]
    async with serving(tmp_path, data=tmp_path / "copy") as server:
        assert await read_run(server, game) == (200, 3)


async def test_retention_skips_damaged_runs_and_deletes_the_others(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        bad_note, bad_head, sound = [await play_duel(server, finished=True) for _ in range(3)]
        await server.node.store.put_note(bad_note.run_id, "finished", b"\xff")
    Tampering(**store_settings).set_head(bad_head.run_id, "sequence", "x")
    options = *store_options(store_settings), "--content", tmp_path / "yard", "--retention-days", 0
    with ServerProcess(tmp_path, *options) as process:
        await eventually(
            lambda: all(f"skips the run {game.run_id}" in process.output for game in (bad_note, bad_head))
        )
        async with asyncio.timeout(30), ApiClient(process.url) as server:
            while await read_run(server, sound) != (404, "not_found"):
                await asyncio.sleep(0.05)
            assert await read_run(server, bad_note) == DAMAGED

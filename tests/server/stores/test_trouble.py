"""Real nodes and commands on a store that is full, read-only, emptied or damaged."""

import asyncio
import json
import os
import resource
import shutil
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.processes import TILTYARD, RedisProcess, ServerProcess, UnhealthyServer, tiltyard
from tests.redis_deployments import NO_SYNC_DELAY, redis_command, replica_of, wait_for_replicas
from tests.server import sample_pack
from tests.server.harness import TIMEOUT_SECONDS, ApiClient, serving
from tests.stored.renew import FIXTURES
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.contents import Map
from tiltyard_server.stores.sqlite.store import DATABASE

# Without these capabilities, root too is bound by a file's mode.
UNPRIVILEGED = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.geteuid() == 0 else ()


class UnprivilegedServer(UnhealthyServer):
    launcher = (*UNPRIVILEGED, *TILTYARD)


def unprivileged(*arguments):
    argv = [*UNPRIVILEGED, *TILTYARD, *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=120)


def make_read_only(folder, is_so=True):
    for file in folder.iterdir():
        file.chmod(0o400 if is_so else 0o600)
    folder.chmod(0o500 if is_so else 0o700)


async def health_becomes(server, status):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while (await server.request("GET", "/healthz"))[0] != status:
            await asyncio.sleep(0.05)


def restore_format_1(folder, redis_url):
    """Fill a Redis with what the first release stored. Return two of its three games, and its admin key."""
    (backup := folder / "format-1").mkdir()
    shutil.copy(FIXTURES / "format-1" / DATABASE, backup)
    assert tiltyard("restore", backup, "--redis", redis_url).returncode == 0
    runs = json.loads((FIXTURES / "format-1/runs.json").read_bytes())
    games = [
        SimpleNamespace(run_id=runs[name]["runId"], tokens=runs[name]["tokens"])
        for name in ("solo", "stacked")
    ]
    return *games, tiltyard("admin-key", "--data", backup).stdout.strip()


async def stored_format(**store):
    async with open_store(Settings(**store), serving=False) as opened:
        return await opened.get("server", "format")


async def read_but_not_play(server, game, admin_key):
    """Return the seat's socket."""
    assert await server.refusal("GET", "/healthz") == (503, "unavailable")
    assert game.run_id in str(await server.ok("GET", "runs", token=admin_key))
    await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"])
    assert "spar" in str(await server.ok("GET", "content/encounters"))
    assert (await server.ok("POST", f"runs/{game.run_id}/verify", token=game.tokens["p1"]))["valid"]
    p1 = await server.join(game.run_id, game.tokens["p1"])
    assert (await p1.attempt(p1.command("END_TURN")))["code"] == "unavailable"
    return p1


async def play_again(server, p1):
    await health_becomes(server, 200)
    # A game of an older engine first gets a commit that moves it to this one.
    if (answer := await p1.attempt(p1.command("END_TURN"))).get("code") == "stale":
        answer = await p1.attempt(p1.command("END_TURN"))
    assert answer["kind"] == "resolution", answer
    await server.create("spar")


@pytest.mark.parametrize("trouble", ["full", "replica"])
async def test_redis_that_cannot_be_written_is_backed_up_served_and_mended(tmp_path, trouble):
    with ExitStack() as running:
        redis = running.enter_context(RedisProcess(tmp_path / "redis", *NO_SYNC_DELAY))
        kept, deleted, admin_key = restore_format_1(tmp_path, redis.url)
        if trouble == "full":
            redis_command(redis, "CONFIG", "SET", "maxmemory", 1)
        else:
            primary, redis = redis, running.enter_context(replica_of(redis, tmp_path / "replica"))
            wait_for_replicas(primary, 1)
        assert tiltyard("admin-key", "--redis", redis.url).stdout == f"{admin_key}\n"
        assert tiltyard("doctor", "--redis", redis.url).returncode == 0
        assert tiltyard("backup", tmp_path / "copy", "--redis", redis.url).stdout.startswith("Copied 3 runs")
        # The folder has changed, so the node has a revision that it cannot store yet.
        content = sample_pack.write(tmp_path / "newer", sample_pack.pack(jab=5))
        node = running.enter_context(UnhealthyServer(tmp_path, "--redis", redis.url, "--content", content))
        async with ApiClient(node.url) as server:
            p1 = await read_but_not_play(server, kept, admin_key)
            assert await stored_format(redis=redis.url) == b"1"
            if trouble == "full":
                await server.ok("DELETE", f"runs/{deleted.run_id}", token=admin_key)
                assert deleted.run_id not in str(redis_command(redis, "KEYS", "*"))
                redis_command(redis, "CONFIG", "SET", "maxmemory", 0)
            else:
                redis_command(redis, "REPLICAOF", "NO", "ONE")
            await play_again(server, p1)
            game = await server.create_and_join("spar")
            await game.p1.execute(game.p1.card("jab", "p2"))
            assert game.p1.vigour("p2") == 15
        assert await stored_format(redis=redis.url) == b"2"
        assert "Traceback" not in node.output


@pytest.mark.parametrize("has_log", [False, True])
async def test_read_only_folder_is_restored_from_served_and_mended(tmp_path, has_log):
    data = tmp_path / "read-only"
    async with serving(tmp_path) as server:
        game, admin_key = await server.create("spar"), server.admin_key
        if has_log:
            # As a crash leaves it, with the game in the log alone.
            shutil.copytree(tmp_path / "data", data, ignore=shutil.ignore_patterns("*-shm"))
    if not has_log:
        shutil.copytree(tmp_path / "data", data)
    make_read_only(data)
    assert unprivileged("admin-key", "--data", data).stdout == f"{admin_key}\n"
    assert unprivileged("restore", data, "--data", tmp_path / "new").stdout.startswith("Copied 1 run")
    with UnprivilegedServer(tmp_path, "--data", data, "--content", tmp_path / "yard") as node:
        async with ApiClient(node.url) as server:
            p1 = await read_but_not_play(server, game, admin_key)
            make_read_only(data, False)
            await play_again(server, p1)


def test_read_only_backup_of_format_1_is_restored(tmp_path):
    (tmp_path / "backup").mkdir()
    shutil.copy(FIXTURES / "format-1" / DATABASE, tmp_path / "backup")
    make_read_only(tmp_path / "backup")
    restored = unprivileged("restore", tmp_path / "backup", "--data", tmp_path / "new")
    assert (restored.returncode, restored.stderr) == (0, "")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_embedded_store_is_healthy_only_while_it_can_commit(tmp_path):
    with ServerProcess(tmp_path, "--content", sample_pack.write(tmp_path / "yard")) as node:
        async with ApiClient(node.url) as server:
            game = await server.create("spar")
            admin_key = tiltyard("admin-key", cwd=tmp_path).stdout.strip()
            limits = resource.prlimit(node.child.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(node.child.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
            p1 = await read_but_not_play(server, game, admin_key)
            resource.prlimit(node.child.pid, resource.RLIMIT_FSIZE, limits)
            await play_again(server, p1)


@contextmanager
def small_disk(folder):
    """Yield a disk of 12 MiB as seen from here, and the launcher of a program that has it at `folder`."""
    folder.mkdir()
    script = 'mount -t tmpfs -o size=12m tmpfs "$0" && echo mounted && exec cat'
    argv = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    if not shutil.which("unshare"):
        pytest.skip("needs Linux")
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs a mount namespace")
        inside = "nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"
        yield Path(f"/proc/{holder.pid}/root{folder}"), (*inside, *TILTYARD)


@pytest.mark.parametrize("stop", ["kill", "terminate"])
async def test_runs_are_deleted_from_a_full_disk_to_make_room(tmp_path, stop):
    with small_disk(tmp_path / "disk") as (disk, launcher), ExitStack() as running:
        options = "--content", sample_pack.write(tmp_path / "yard"), "--admin-key", "key"
        node = UnhealthyServer(tmp_path, "--data", tmp_path / "disk/data", *options)
        node.launcher = launcher
        running.enter_context(node)
        async with ApiClient(node.url) as server:
            # Too few for a checkpoint, after which the log would have room that it can use again.
            kept, *others = [await server.create("spar") for _ in range(20)]
        getattr(node.child, stop)()
        node.child.wait()
        with pytest.raises(OSError, match="No space left"):
            (disk / "other").write_bytes(bytes(12 << 20))
        node.start()
        async with ApiClient(node.url) as server:
            while (await server.request("POST", "combats", {"encounterId": "spar"}))[0] != 503:
                pass
            p1 = await read_but_not_play(server, kept, "key")
            for game in others:
                await server.ok("DELETE", f"runs/{game.run_id}", token="key")
            await play_again(server, p1)
            for _ in range(10):
                await server.create("spar")


def foreign_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE runs (distance)")


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("A shopping list\n" * 99), "is damaged or is not a Tiltyard store"),
        (foreign_database, "is not a Tiltyard store"),
    ],
)
def test_empty_or_foreign_database_is_refused_and_left_alone(tmp_path, make, fault):
    make(tmp_path / DATABASE)
    before = (tmp_path / DATABASE).read_bytes()
    for command in ("serve", "--port", 0), ("admin-key",):
        refused = tiltyard(*command, "--data", tmp_path)
        assert (refused.returncode, f"{DATABASE} {fault}" in refused.stderr) == (1, True), refused.stderr
    assert (tmp_path / DATABASE).read_bytes() == before


@pytest.mark.parametrize("first", ["game", "second node"])
async def test_tokens_work_everywhere_after_redis_was_emptied(tmp_path, redis_url, shared_redis, first):
    options = "--redis", redis_url, "--content", sample_pack.write(tmp_path / "yard")
    with ExitStack() as running:
        node = running.enter_context(ServerProcess(tmp_path, *options))
        node.freeze()
        redis_command(shared_redis, "FLUSHALL")
        if first == "second node":
            other = running.enter_context(ServerProcess(tmp_path, *options))
        node.thaw()
        async with ApiClient(node.url) as server:
            games = [await server.create("spar")]
        node.kill()
        if first == "game":
            other = running.enter_context(ServerProcess(tmp_path, *options))
        async with ApiClient(other.url) as server:
            games.append(await server.create("spar"))
        node.start()
        admin_key = tiltyard("admin-key", "--redis", redis_url).stdout.strip()
        for url in node.url, other.url:
            async with ApiClient(url) as server:
                await server.ok("GET", "runs", token=admin_key)
                for game in games:
                    await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"])


async def test_every_node_stores_its_packs_again_after_redis_was_emptied(tmp_path, redis_url, shared_redis):
    newer = (sample_pack.write(tmp_path / "newer", sample_pack.pack(jab=5)),)
    async with (
        serving(tmp_path, redis=redis_url) as first,
        serving(tmp_path, redis=redis_url, content=newer) as second,
    ):
        redis_command(shared_redis, "FLUSHALL")
        await first.create("spar")
        await second.create("spar")
        assert len(await first.node.store.get_all(Map.REVISIONS)) == 2

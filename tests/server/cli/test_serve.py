from tests.processes import RedisProcess, ServerProcess, free_port, tiltyard
from tests.server import sample_pack
from tests.server.harness import ApiClient, serving, store_options
from tiltyard_server.stores.contents import Map


async def test_server_gives_its_admin_key_keeps_its_folder_and_stops_cleanly(tmp_path):
    content = ("--content", sample_pack.write(tmp_path / "yard"))
    with ServerProcess(tmp_path, *content) as process:
        key = tiltyard("admin-key", cwd=tmp_path).stdout.strip()
        second = tiltyard("serve", "--port", 0, *content, cwd=tmp_path)
        assert (second.returncode, "another server is using tiltyard-data" in second.stderr) == (1, True)
        async with ApiClient(process.url) as server:
            await server.ok("POST", "content/reload", token=key)
            game = await server.create_and_join("spar")
            process.child.terminate()
            assert await game.p1.close_code() == 1012
        assert process.child.wait(30) == 0
        assert (
            process.output == f"Tiltyard is serving at {process.url}, and keeps its games in tiltyard-data.\n"
        )


async def test_admin_key_makes_none_for_servers_that_were_given_their_own(tmp_path, store_settings):
    async with serving(tmp_path, admin_key="the operator's own", **store_settings) as server:
        before = await server.node.store.get_all(Map.SERVER)
        result = tiltyard("admin-key", *store_options(store_settings))
        assert (result.returncode, result.stdout, "TILTYARD_ADMIN_KEY" in result.stderr) == (1, "", True)
        assert await server.node.store.get_all(Map.SERVER) == before


def test_a_sentinel_that_is_away_is_one_clear_line():
    result = tiltyard("admin-key", "--redis", f"redis+sentinel://127.0.0.1:{(port := free_port())}/games")
    cause = f"no sentinel at 127.0.0.1:{port} could name a working primary for 'games'"
    assert (result.returncode, result.stderr) == (1, f"tiltyard: the store cannot be used: {cause}\n")


def test_what_stops_a_start_is_one_clear_line(tmp_path):
    content = ("--content", sample_pack.write(tmp_path / "yard"))
    with RedisProcess(tmp_path, "--appendfsync", "everysec") as weak:
        for arguments, cause in [
            (("--redis", weak.url), "Set `appendfsync always`"),
            (("--redis", f"redis://127.0.0.1:{free_port()}"), "the store cannot be used"),
            (("--port", weak.port), "cannot listen on 127.0.0.1"),
        ]:
            result = tiltyard("serve", *content, *arguments, cwd=tmp_path)
            assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
            assert cause in result.stderr

"""A real server process is killed just before and just after each move of a journal."""

import asyncio
import signal
from contextlib import suppress

import httpx

from tests.processes import CrashingServer
from tests.server.games import play_duel
from tests.server.harness import ApiClient, serving, store_options
from tests.server.packing import DAY, Calendar, place_of, read_all
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store


async def test_no_kill_loses_a_run(tmp_path, store_settings):
    last_week = Calendar()
    last_week.skipped = -7 * DAY
    async with serving(tmp_path, last_week.environment, **store_settings) as server:
        game = await play_duel(server)
        before = await read_all(server, game.run_id)
    options = "--archive", tmp_path / "archive", "--pack-finished", 0, "--content", tmp_path / "yard"
    process = CrashingServer(tmp_path, *store_options(store_settings), *options)

    async def place_after_kill(moment, ask_for_run=False):
        (tmp_path / f"die-{moment}-rewrite").touch()
        # It may be dead before it has answered.
        with suppress(AssertionError):
            await asyncio.to_thread(process.start)
        try:
            if ask_for_run:
                async with ApiClient(process.url) as server:
                    with suppress(httpx.TransportError):
                        await server.request("GET", f"runs/{game.run_id}", token=game.tokens["p1"])
            assert await asyncio.to_thread(process.child.wait, 30) == -signal.SIGKILL
        finally:
            process.kill()
        assert not (tmp_path / f"die-{moment}-rewrite").exists()
        async with open_store(Settings(**store_settings), serving=False) as store:
            return await place_of(store, game.run_id)

    assert await place_after_kill("after") == "packed"
    # The object has been written by now, and is written again.
    assert await place_after_kill("before") == "packed"
    assert await place_after_kill("after") == "archived"
    assert await place_after_kill("after", ask_for_run=True) == "loose"
    assert len(list((tmp_path / "archive").rglob("*.zst"))) == 1
    async with serving(tmp_path, archive=str(tmp_path / "archive"), **store_settings) as server:
        assert await read_all(server, game.run_id) == before
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await p1.execute(p1.card("finisher", "p2"))

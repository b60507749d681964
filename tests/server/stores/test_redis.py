import asyncio

import pytest
import redis

from tests.processes import RedisProcess
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Commit, StoreUnavailable, Verdict


@pytest.mark.parametrize(
    ("weakness", "advice"),
    [
        (["--appendonly", "no"], "Set `appendonly yes` in"),
        (["--appendfsync", "everysec"], "Set `appendfsync always` in"),
        (["--maxmemory-policy", "allkeys-lru"], "Set `maxmemory-policy noeviction` in"),
        (["--rename-command", "CONFIG", "HIDDEN"], "cannot confirm that Redis has `appendonly yes`"),
    ],
)
async def test_redis_that_may_lose_commits_needs_the_operators_consent(tmp_path, weakness, advice):
    with RedisProcess(tmp_path, *weakness) as weak:
        with pytest.raises(CannotStart, match=advice):
            async with open_store(Settings(redis=weak.url)):
                pass
        async with open_store(Settings(redis=weak.url, allow_weak_durability=True)) as store:
            await store.check()


async def test_commits_outlive_a_killed_redis_and_the_store_reconnects(tmp_path):
    with RedisProcess(tmp_path) as process:
        async with open_store(Settings(redis=process.url)) as store:
            await store.commit(Commit("run", "owner", 1, b"kept", "a"))
            process.kill()
            with pytest.raises(StoreUnavailable):
                await store.commit(Commit("run", "owner", 2, b"lost", "b"))
            await asyncio.to_thread(process.start)
            assert await store.commit(Commit("run", "owner", 2, b"new", "b")) is Verdict.COMMITTED
            assert await store.entries("run", 1, 2) == [b"kept", b"new"]


async def test_full_redis_is_not_healthy(tmp_path):
    with RedisProcess(tmp_path) as process, redis.Redis.from_url(process.url) as operator:
        async with open_store(Settings(redis=process.url)) as store:
            operator.config_set("maxmemory", 1)
            with pytest.raises(StoreUnavailable, match="maxmemory"):
                await store.check()


async def test_commits_that_are_ready_together_are_one_script_call(redis_url):
    with redis.Redis.from_url(redis_url) as operator:
        async with open_store(Settings(redis=redis_url)) as store:
            await store.check()
            operator.config_resetstat()
            await asyncio.gather(*(store.commit(Commit(f"{n}", "owner", 1, b"x", "a")) for n in range(50)))
        assert operator.info("commandstats")["cmdstat_evalsha"]["calls"] == 1

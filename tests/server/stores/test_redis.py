import asyncio

import pytest
import redis

from tests.processes import RedisProcess
from tests.redis_deployments import NO_SYNC_DELAY, replica_of, wait_for_replicas
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Commit, CommitResult, StoreUnavailable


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
            await store.require_writable()


async def test_commits_outlive_a_killed_redis_and_the_store_reconnects(tmp_path):
    with RedisProcess(tmp_path) as process:
        async with open_store(Settings(redis=process.url)) as store:
            await store.commit(Commit("run", "owner", 1, b"kept", "a"))
            process.kill()
            with pytest.raises(StoreUnavailable):
                await store.commit(Commit("run", "owner", 2, b"lost", "b"))
            await asyncio.to_thread(process.start)
            assert await store.commit(Commit("run", "owner", 2, b"new", "b")) is CommitResult.COMMITTED
            assert await store.entries("run", 1, 2) == [b"kept", b"new"]


async def test_full_redis_is_not_healthy(tmp_path):
    with RedisProcess(tmp_path) as process, redis.Redis.from_url(process.url) as operator:
        async with open_store(Settings(redis=process.url)) as store:
            operator.config_set("maxmemory", 1)
            with pytest.raises(StoreUnavailable, match="maxmemory"):
                await store.require_writable()


async def test_commits_that_are_ready_together_are_one_script_call(redis_url):
    with redis.Redis.from_url(redis_url) as operator:
        async with open_store(Settings(redis=redis_url)) as store:
            await store.require_writable()
            operator.config_resetstat()
            await asyncio.gather(*(store.commit(Commit(f"{n}", "owner", 1, b"x", "a")) for n in range(50)))
        assert operator.info("commandstats")["cmdstat_evalsha"]["calls"] == 1


async def test_lease_that_has_lapsed_cannot_be_renewed(redis_url):
    async with open_store(Settings(redis=redis_url)) as store:
        await store.bus.lease("steady", 600, new=True)
        assert await store.bus.lease("brief", 0.05, new=True) == {"steady", "brief"}
        await asyncio.sleep(0.06)
        assert await store.bus.lease("brief", 600) == {"steady"}
        assert await store.bus.lease("steady", 0) == set()


async def test_subscriber_hears_messages_in_order_and_then_that_redis_is_gone(tmp_path):
    with RedisProcess(tmp_path) as process:
        async with open_store(Settings(redis=process.url)) as store:
            heard = asyncio.Queue()
            await store.bus.subscribe("channel", heard.put_nowait)
            sent = [
                store.bus.publish(channel, b"%d" % n) for n, channel in enumerate(["channel", "x", "channel"])
            ]
            assert await asyncio.gather(*sent) == [True, False, True]
            assert [await heard.get(), await heard.get()] == [b"0", b"2"]
            process.kill()
            assert (await heard.get(), await store.bus.publish("channel", b"late")) == (None, None)


async def test_nothing_is_acknowledged_or_read_until_a_replica_has_it(tmp_path, monkeypatch):
    with (
        RedisProcess(tmp_path / "primary", *NO_SYNC_DELAY) as primary,
        replica_of(primary, tmp_path / "replica") as replica,
    ):
        await asyncio.to_thread(wait_for_replicas, primary, 1)
        async with open_store(Settings(redis=primary.url)) as store:
            await store.commit(Commit("run", "owner", 1, b"first", "a"))
            replica.freeze()
            with monkeypatch.context() as impatient:
                impatient.setattr("tiltyard_server.stores.redis.primary.REPLICA_MILLISECONDS", 50)
                for attempt in (
                    lambda: store.commit(Commit("run", "owner", 2, b"doubtful", "b")),
                    lambda: store.receipt("run", "b"),
                    lambda: store.entries("run", 2, 2),
                    lambda: store.take_ownership("run", "next"),
                    store.require_writable,
                ):
                    with pytest.raises(StoreUnavailable, match="0 of the 1 replicas"):
                        await attempt()
            async with open_store(Settings(redis=primary.url, replicas=0)) as reckless:
                assert await reckless.receipt("run", "b") == 2
            replica.thaw()
            assert await store.receipt("run", "b") == 2


async def test_url_carries_the_password_and_the_database(tmp_path):
    with RedisProcess(tmp_path) as process, redis.Redis.from_url(f"{process.url}/3") as operator:
        operator.config_set("requirepass", "p@ss")
        with pytest.raises(StoreUnavailable):
            async with open_store(Settings(redis=process.url)):
                pass
        async with open_store(
            Settings(redis=f"redis://:p%40ss@127.0.0.1:{process.port}/3?decode_responses=true")
        ) as store:
            await store.bus.subscribe("channel", lambda message: None)
            await store.put("map", "name", b"value")
        assert operator.dbsize() == 1


@pytest.mark.parametrize("ending", ["/abc", "/3x", "/1/2", "/-1", "/4?db=5", "?db=1&db=2"])
async def test_mistyped_database_is_refused_and_not_taken_for_another(redis_url, ending):
    with pytest.raises(CannotStart, match="must be one number"):
        async with open_store(Settings(redis=redis_url + ending)):
            pass


@pytest.mark.parametrize("url", ["localhost:6379", "redis+ring://127.0.0.1", "redis+sentinel://127.0.0.1:1"])
async def test_url_that_names_no_redis_is_explained(url):
    with pytest.raises(CannotStart, match="--redis takes a URL such as"):
        async with open_store(Settings(redis=url)):
            pass

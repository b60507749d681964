import asyncio
import gc
import os
from time import perf_counter

import pytest
import redis

from tests.processes import RedisProcess
from tests.simulated.loop import VirtualLoop

pytest.register_assert_rewrite("tests.engine.table")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a timer or another process."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """Otherwise the garbage collector goes over thousands of collected tests again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def long_jobs_follow_virtual_time(monkeypatch):
    """Otherwise this machine's speed would decide the order of a simulation."""

    def now():
        loop = asyncio.get_running_loop()
        return loop.time() if isinstance(loop, VirtualLoop) else perf_counter()

    monkeypatch.setattr("tiltyard_server.limits.long_jobs.perf_counter", now)


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as process:
        yield process


@pytest.fixture
def redis_url(shared_redis):
    """An empty Redis. A test that kills or reconfigures one starts its own `RedisProcess`."""
    with redis.Redis.from_url(shared_redis.url) as client:
        client.flushall()
    return shared_redis.url


@pytest.fixture(params=["sqlite", "redis"])
def store_settings(request, tmp_path):
    """The fields of `Settings` that name an empty store, of each kind in turn."""
    if request.param == "redis":
        return {"redis": request.getfixturevalue("redis_url")}
    return {"data": tmp_path / "data"}


@pytest.fixture
async def server(tmp_path):
    """An `ApiClient` of a server in this process, with the sample pack and the embedded store."""
    from tests.server.harness import in_own_task, serving

    async with in_own_task(serving(tmp_path)) as client:
        yield client

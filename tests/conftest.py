import pytest
import redis

from tests.processes import RedisProcess

pytest.register_assert_rewrite("tests.engine.table")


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
    """A `Visitor` of a server in this process, with the yard pack and the embedded store."""
    from tests.server.harness import in_own_task, serving

    async with in_own_task(serving(tmp_path)) as visitor:
        yield visitor

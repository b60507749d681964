import pytest

from tests.server.harness import in_own_task, serving
from tests.server.ranked import serving_backend


@pytest.fixture
async def either_server(tmp_path, store_settings):
    """As `server`, on each kind of store in turn."""
    async with in_own_task(serving(tmp_path, **store_settings)) as client:
        yield client


@pytest.fixture
async def backend(tmp_path, store_settings):
    """A server with a creator key and the timed pack, on each kind of store in turn."""
    async with in_own_task(serving_backend(tmp_path, **store_settings)) as client:
        yield client

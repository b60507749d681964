import pytest

from tests.server.harness import in_own_task, serving


@pytest.fixture
async def either_server(tmp_path, store_settings):
    """As `server`, on each kind of store in turn."""
    async with in_own_task(serving(tmp_path, **store_settings)) as client:
        yield client

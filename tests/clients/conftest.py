import pytest

from tests.server.harness import in_own_task
from tests.server.ranked import serving_backend


@pytest.fixture
async def open_server(tmp_path):
    """Serves the timed pack, and lets anyone create a game. Its only key is the admin's."""
    async with in_own_task(serving_backend(tmp_path, creator_key=None)) as client:
        yield client

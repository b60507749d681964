import logging

import pytest

from tests.server.harness import in_own_task, serving
from tests.server.hosts import HOSTS, mounted_on
from tiltyard_server.api import listener


@pytest.fixture(params=["serve", *HOSTS])
def listen(request, caplog):
    """Each way to serve a node in turn, for `serving`. An error in the log fails the test."""
    yield listener.listen if request.param == "serve" else mounted_on(request.param)
    records = [record for phase in ("call", "teardown") for record in caplog.get_records(phase)]
    assert [record.getMessage() for record in records if record.levelno >= logging.ERROR] == []


@pytest.fixture
async def any_server(tmp_path, listen):
    """As `server`, served in each way in turn."""
    async with in_own_task(serving(tmp_path, listen=listen)) as client:
        yield client

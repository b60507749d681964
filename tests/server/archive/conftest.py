import os

import httpx
import pytest
from moto.server import ThreadedMotoServer


@pytest.fixture(scope="session")
def s3_endpoint():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """The URL of a folder in a new bucket. With credentials given, the client asks no other host for any."""
    name = f"games-{os.urandom(4).hex()}"
    httpx.put(f"{s3_endpoint}/{name}", trust_env=False, verify=False).raise_for_status()
    variables = {
        "ENDPOINT": s3_endpoint,
        "ALLOW_HTTP": "true",
        "ACCESS_KEY_ID": "id",
        "SECRET_ACCESS_KEY": "key",
    }
    for variable, value in variables.items():
        monkeypatch.setenv(f"AWS_{variable}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return f"s3://{name}/finished"


@pytest.fixture(params=["folder", "s3"])
def archive(request, tmp_path):
    return request.getfixturevalue("bucket") if request.param == "s3" else str(tmp_path / "archive")

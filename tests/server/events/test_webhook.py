from base64 import b64encode
from contextlib import asynccontextmanager

import pytest
from standardwebhooks import Webhook
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.processes import ServerProcess, tiltyard
from tests.server import timed_pack
from tests.server.harness import ApiClient, eventually
from tests.server.ranked import KEY, finish_match, read_events, result_of, serving_backend
from tiltyard_server.api.uvicorn_adapter import serve_app
from tiltyard_server.events import webhook

SECRET = b"0123456789abcdef01234567"
ENCODED_SECRET = f"whsec_{b64encode(SECRET).decode()}"


class Receiver:
    """Checks each post with the standard's own library."""

    def __init__(self):
        self.status, self.attempts, self.taken = 204, 0, []

    async def take(self, request):
        event = Webhook(ENCODED_SECRET).verify(await request.body(), dict(request.headers))
        assert request.headers["webhook-id"] == event["eventId"]
        self.attempts += 1
        self.taken += [event] if self.status == 204 else []
        return Response(status_code=self.status)

    def ended(self):
        return {event["runId"] for event in self.taken if event["type"] == "run.ended"}


@asynccontextmanager
async def receiving():
    receiver = Receiver()
    async with serve_app(
        Starlette(routes=[Route("/hook", receiver.take, methods=["POST"])]), "127.0.0.1", 0
    ) as url:
        receiver.url = f"{url}/hook"
        yield receiver


async def test_receiver_that_is_down_slows_no_game_and_misses_nothing(
    tmp_path, store_settings, monkeypatch, caplog
):
    monkeypatch.setattr(webhook, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(webhook, "MAX_RETRY_SECONDS", 0.04)
    async with receiving() as receiver:
        settings = store_settings | {"webhook_url": receiver.url, "webhook_secret": SECRET}
        receiver.status = 500
        async with serving_backend(tmp_path, **settings) as server:
            await result_of(server, (await finish_match(server)).run_id)
            await eventually(lambda: receiver.attempts > 4)
        pauses = [record.args[2] for record in caplog.records if "webhook" in record.msg]
        assert pauses[:4] == [0.01, 0.02, 0.04, 0.04]
        receiver.status = 204
        async with serving_backend(tmp_path, **settings) as server:
            await eventually(lambda: len(receiver.ended()) == 1)
            await finish_match(server)
            await eventually(lambda: len(receiver.ended()) == 2)
            assert receiver.taken == await read_events(server)


async def test_one_node_posts_and_another_goes_on_when_it_dies(tmp_path, redis_url):
    async with receiving() as receiver:
        options = "--redis", redis_url, "--content", timed_pack.write(tmp_path / "pack"), "--creator-key", KEY
        options += "--webhook", receiver.url, "--webhook-secret", ENCODED_SECRET
        with ServerProcess(tmp_path, *options) as first:
            async with ApiClient(first.url) as server:
                await finish_match(server)
            await eventually(receiver.ended)
            with ServerProcess(tmp_path, *options) as second:
                async with ApiClient(second.url) as server:
                    await finish_match(server)
                    await eventually(lambda: len(receiver.ended()) == 2)
                    assert len(receiver.taken) == 6
                    first.kill()
                    await finish_match(server)
                    await eventually(lambda: len(receiver.ended()) == 3)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--webhook", "example.test/hook?password=hunter2", "--webhook-secret", ENCODED_SECRET], "http://"),
        (["--webhook", "http://127.0.0.1:9"], "whsec_"),
        (["--webhook", "http://127.0.0.1:9", "--webhook-secret", "hunter2!"], "whsec_"),
    ],
)
def test_bad_url_or_secret_stops_the_start_and_is_not_printed(tmp_path, options, named):
    done = tiltyard("serve", "--port", 0, *options, cwd=tmp_path)
    assert (done.returncode, named in done.stderr, "hunter2" in done.stderr) == (2, True, False)

"""How a node takes connections, and how it lets go of them when it stops."""

import asyncio
import json
import signal
from types import SimpleNamespace

import pytest
from websockets.exceptions import InvalidStatus

from tests.processes import ServerProcess
from tests.server import sample_pack
from tests.server.harness import TIMEOUT_SECONDS, ApiClient, claim_id, serving
from tiltyard_server.api import uvicorn_adapter
from tiltyard_server.settings import Limits


async def begin_post(process, path, length):
    """A request that the server is working on, and whose body is still to be sent."""
    reader, writer = await asyncio.open_connection("127.0.0.1", process.port)
    head = f"POST /api/v1/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
    writer.write(f"{head}Expect: 100-continue\r\n\r\n".encode())
    assert b" 100 " in await reader.readuntil(b"\r\n\r\n")
    return reader, writer


async def answer_to(reader, writer):
    head, _, body = (await asyncio.wait_for(reader.read(), TIMEOUT_SECONDS)).partition(b"\r\n\r\n")
    writer.close()
    return int(head.split()[1]), json.loads(body)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_stop_answers_the_requests_under_way_and_logs_nothing(tmp_path, number):
    wanted = json.dumps({"encounterId": "spar", "claimId": claim_id("ann")}).encode()
    with ServerProcess(tmp_path, "--content", sample_pack.write(tmp_path / "yard")) as process:
        matching = await begin_post(process, "matches", len(wanted))
        matching[1].write(wanted)
        stalled = await begin_post(process, "combats", 100)
        process.child.send_signal(number)
        assert await answer_to(*matching) == (202, {"status": "waiting"})
        status, error = await answer_to(*stalled)
        assert (status, error["code"]) == (503, "unavailable")
        assert process.child.wait(TIMEOUT_SECONDS) == 0
        assert process.output.splitlines()[1:] == []


@pytest.mark.parametrize(
    "headers", [{"cookie": "a=" + "b" * 30_000}, {f"x-{number}": "a" for number in range(500)}]
)
async def test_socket_takes_any_head_that_a_request_may_have(tmp_path, headers):
    # In a process of its own, so that the limits of the test's client play no part.
    with ServerProcess(tmp_path, "--content", sample_pack.write(tmp_path / "yard")) as process:
        async with ApiClient(process.url) as server:
            game = await server.create("spar")
            peer = await server.open_socket(game.run_id, additional_headers=headers)
            await peer.send({"kind": "hello", "token": game.tokens["p1"]})
            assert (await peer.receive())["kind"] == "snapshot"
            with pytest.raises(InvalidStatus, match="413"):
                await server.open_socket(
                    game.run_id, additional_headers={"cookie": "a" * Limits.header_bytes}
                )


async def test_on_windows_a_failed_accept_does_not_end_the_listening(tmp_path, monkeypatch):
    loop, failures = asyncio.get_running_loop(), [OSError(64, "The network name is no longer available")]
    accept = loop.sock_accept

    async def flaky(listening):
        if failures:
            raise failures.pop()
        return await accept(listening)

    monkeypatch.setattr(uvicorn_adapter, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(loop, "sock_accept", flaky)
    async with serving(tmp_path) as server:
        game = await server.create_and_join("spar")
        await game.p1.execute(game.p1.card("jab", "p2"))
    assert failures == []

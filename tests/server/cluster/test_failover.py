"""Real nodes on real Redis deployments, losing a process of each."""

import asyncio
import signal
from contextlib import AsyncExitStack, ExitStack

import pytest

from tests.processes import ServerProcess
from tests.redis_deployments import ClusterRedis, SentinelRedis, SingleRedis
from tests.server import sample_pack
from tests.server.harness import ApiClient, card_payload, vigour
from tests.tcp_proxy import TcpProxy
from tiltyard_client import Connection


def nodes(running, folder, url, *options):
    content = sample_pack.write(folder / "yard")
    return [
        running.enter_context(ServerProcess(folder, "--redis", url, "--content", content, *options))
        for _ in "ab"
    ]


async def jab(p1, p2):
    answer = await p1.send("PLAY_CARD", card_payload(p1.view, "jab", "p2"))
    await p2.until(lambda: p2.head.sequence == answer.sequence)
    return 20 - vigour(p2.view, "p2")


@pytest.mark.parametrize("kind", [SingleRedis, SentinelRedis, ClusterRedis])
async def test_play_goes_on_through_the_loss_of_the_primary_and_then_of_the_host(tmp_path, kind, caplog):
    with kind(tmp_path / "redis") as redises, ExitStack() as running:
        first, second = nodes(running, tmp_path, redises.url, "--lease", 1.5)
        async with asyncio.timeout(120), ApiClient(first.url) as server, AsyncExitStack() as joined:
            game = await server.create_and_watch("spar")
            p1, p2 = [
                await joined.enter_async_context(Connection(second.url, game.run_id, game.tokens[seat]))
                for seat in ("p1", "p2")
            ]
            sockets = p1._socket, p2._socket
            await asyncio.to_thread(redises.fail_over, game.run_id)
            assert await jab(p1, p2) == 1
            while (await server.request("GET", "/healthz"))[0] != 200:
                await asyncio.sleep(0.1)
            hosted = await server.create_and_watch("spar")
            p3, p4 = (Connection(second.url, hosted.run_id, hosted.tokens[seat]) for seat in ("p1", "p2"))
            async with p3, p4:
                assert await jab(p3, p4) == 1
                first.kill()
                assert [await jab(p1, p2), await jab(p3, p4)] == [2, 2]
            assert (p1._socket, p2._socket) == sockets
    assert [record for record in caplog.records if record.name == "tiltyard.client"] == []
    assert "Traceback" not in first.output + second.output


@pytest.mark.parametrize("kind", [SingleRedis, SentinelRedis, ClusterRedis])
async def test_dead_host_is_replaced_without_waiting_for_its_lease_but_a_frozen_one_is_not(tmp_path, kind):
    with kind(tmp_path / "redis", 15_000) as redises, ExitStack() as running:
        host, other = nodes(running, tmp_path, redises.url, "--lease", 3600)
        async with asyncio.timeout(60), ApiClient(host.url) as near, ApiClient(other.url) as far:
            game = await near.create_and_join("spar")
            p1 = await far.join(game.run_id, game.tokens["p1"])
            host.freeze()
            jabbing = asyncio.create_task(p1.execute(p1.card("jab", "p2")))
            await asyncio.wait([jabbing], timeout=1.5)
            assert not jabbing.done()
            host.kill()
            await jabbing


async def test_live_host_that_was_taken_for_dead_shows_no_old_state(tmp_path, shared_redis, redis_url):
    options = "--content", sample_pack.write(tmp_path / "yard"), "--lease", 3600
    with (
        TcpProxy(lambda: shared_redis.port) as link,
        ServerProcess(tmp_path, "--redis", link.url, *options) as host,
        ServerProcess(tmp_path, "--redis", redis_url, *options) as other,
    ):
        async with asyncio.timeout(60), ApiClient(host.url) as near, ApiClient(other.url) as far:
            game = await near.create_and_join("spar")
            p1 = await far.join(game.run_id, game.tokens["p1"])
            with link.cut(is_seen_by_redis=True):
                played = await p1.execute(p1.card("jab", "p2"))
                late = await near.open_socket(game.run_id)
                await late.send({"kind": "hello", "token": game.tokens["spectator"]})
                assert (await late.receive()).get("code") == "unavailable"
            await game.p2.receive_until(played["sequence"])


async def test_sigterm_hands_a_run_over_without_waiting_for_the_lease_or_the_clients(tmp_path, redis_url):
    with ExitStack() as running:
        host, other = nodes(running, tmp_path, redis_url, "--lease", 3600)
        async with asyncio.timeout(60), ApiClient(host.url) as near, ApiClient(other.url) as far:
            game = await near.create_and_join("spar")
            game.spectator.socket.transport.pause_reading()
            p1 = await far.join(game.run_id, game.tokens["p1"])
            host.child.send_signal(signal.SIGTERM)
            assert await asyncio.to_thread(host.child.wait, 30) == 0
            await p1.execute(p1.card("jab", "p2"))
            game.spectator.socket.transport.abort()

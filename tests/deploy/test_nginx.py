"""deploy/nginx.conf under a real nginx, before two nodes and a Redis with deploy/redis.conf."""

import asyncio
import json
import os
import re
import shutil
import signal
from contextlib import ExitStack

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.processes import ROOT, RedisProcess, ServerProcess
from tests.server import sample_pack
from tests.server.harness import ApiClient

RUNS_PER_MINUTE = 4


class NginxProcess(ServerProcess):
    """Only the port, the scratch folder and the list of nodes differ from a deployment's."""

    settings = (ROOT / "deploy/nginx.conf").read_text()
    # One process, so that killing it leaves no worker behind.
    directives = "daemon off; master_process off;"

    def argv(self):
        settings = self.settings.replace("/tmp/", f"{self.folder}/")
        (self.folder / "nginx.conf").write_text(
            settings.replace("listen 8080", f"listen 127.0.0.1:{self.port}")
        )
        (self.folder / "nodes.conf").write_text("".join(f"server 127.0.0.1:{p};\n" for p in self.arguments))
        nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        return [nginx, "-e", "stderr", "-c", str(self.folder / "nginx.conf"), "-g", self.directives]


class NginxWithWorkers(NginxProcess):
    """Its old workers get one second after a reload."""

    settings = re.sub(r"(?m)^(worker_shutdown_timeout) \w+", r"\1 1s", NginxProcess.settings)
    directives = "daemon off;"

    def kill(self):
        self.child.terminate()
        self.child.wait()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as running:
        redis = running.enter_context(RedisProcess(folder))
        content = sample_pack.write(folder / "yard")
        options = "--redis", redis.url, "--content", content, "--max-runs-per-minute", RUNS_PER_MINUTE
        nodes = [running.enter_context(ServerProcess(folder, *options)) for _ in range(2)]
        nginx = running.enter_context(NginxProcess(folder, *(node.port for node in nodes)))
        nginx.nodes = nodes
        yield nginx


def create(site, address, **headers):
    transport = httpx.HTTPTransport(local_address=address, verify=False)
    with httpx.Client(transport=transport, timeout=30) as client:
        return client.post(f"{site.url}/api/v1/combats", json={"encounterId": "spar"}, headers=headers)


def test_each_client_has_its_own_limit_whatever_it_claims_to_be(site):
    claims = ["127.0.0.1", *(f"203.0.113.{n}" for n in range(RUNS_PER_MINUTE + 3))]
    statuses = [create(site, "127.0.0.2", **{"x-forwarded-for": claim}).status_code for claim in claims]
    assert statuses[:RUNS_PER_MINUTE] == [201] * RUNS_PER_MINUTE
    assert 429 in statuses
    assert create(site, "127.0.0.3").status_code == 201


async def test_own_pages_get_in_and_others_do_not_and_metrics_are_not_served(site):
    assert create(site, "127.0.0.4", origin=site.url).status_code == 201
    assert create(site, "127.0.0.4", origin="https://elsewhere.example").status_code == 403
    async with ApiClient(site.url) as visitor:
        await visitor.open_socket("any", origin=site.url)
        with pytest.raises(InvalidStatus, match="403"):
            await visitor.open_socket("any", origin="https://elsewhere.example")
        assert await visitor.refusal("GET", "/metrics") == (404, "not_found")


def test_a_header_line_may_be_as_long_as_a_node_allows(site):
    assert create(site, "127.0.0.5", cookie="a=" + "x" * 30_000).status_code == 201


def test_a_request_that_fails_is_logged_without_its_path_and_query(tmp_path):
    with (
        ServerProcess(tmp_path) as node,
        NginxProcess(tmp_path, node.port) as nginx,
        httpx.Client(base_url=nginx.url, trust_env=False, timeout=30) as client,
    ):
        assert client.post("/secret?token=secret", content=bytes(10 << 20)).status_code == 413
        node.kill()
        # nginx logs a request after it answers, so the second makes sure of the first's line.
        assert [client.get("/secret?token=secret").status_code for _ in range(2)] == [502, 502]
    assert "secret" not in nginx.output
    logged = [json.loads(line) for line in nginx.output.splitlines() if line.startswith("{")]
    assert (f"127.0.0.1:{node.port}", "502") in [(line["node"], line["node_status"]) for line in logged]


async def test_after_a_reload_an_old_worker_closes_its_sockets(site, tmp_path):
    with NginxWithWorkers(tmp_path, site.nodes[0].port) as nginx:
        async with ApiClient(nginx.url) as visitor:
            game = await visitor.create("spar")
            p1 = await visitor.join(game.run_id, game.tokens["p1"])
            nginx.child.send_signal(signal.SIGHUP)
            await asyncio.wait_for(p1.socket.wait_closed(), 20)
            p1 = await visitor.join(game.run_id, game.tokens["p1"])
            await p1.execute(p1.card("jab", "p2"))
            assert p1.vigour("p2") == 19


async def test_a_game_outlives_the_stopping_of_each_node_in_turn(site):
    async with ApiClient(site.url) as visitor:
        game = await visitor.create("spar")
        for number, node in enumerate(site.nodes, 1):
            node.child.terminate()
            assert node.child.wait(30) == 0
            p1 = await visitor.join(game.run_id, game.tokens["p1"])
            await p1.execute(p1.card("jab", "p2"))
            assert p1.vigour("p2") == 20 - number
            node.start()
            # nginx passes over a node that has failed, for a time.
            site.kill()
            site.start()
    assert all(token not in site.output for token in game.tokens.values())

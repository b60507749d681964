"""`serve --workers 2`, as real processes on a real Redis."""

import asyncio
import os
import re
import signal
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner
from websockets.exceptions import InvalidStatus

from tests.processes import ROOT, RedisProcess, ServerProcess, free_port, tiltyard
from tests.server import sample_pack
from tests.server.api.test_metrics import get, scrape
from tests.server.events.test_webhook import ENCODED_SECRET, receiving
from tests.server.harness import TIMEOUT_SECONDS, ApiClient, eventually
from tiltyard_server.cli import app
from tiltyard_server.limits import shared_usage
from tiltyard_server.limits.caller import Caller
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.settings import Limits

SPAR = {"encounterId": "spar", "seat": "p1"}
FAULTS = "watch"


class Workers(ServerProcess):
    def __init__(self, folder, redis_url, *arguments):
        self.pack, self.metrics_port = sample_pack.write(folder / "yard"), free_port()
        options = "--redis", redis_url, "--content", self.pack, "--metrics-port", self.metrics_port
        super().__init__(folder, "--workers", 2, *options, *arguments)

    def start(self):
        super().start()
        wait_until(lambda: "Tiltyard is serving" in self.output)
        return self

    @property
    def pids(self):
        return {int(n): int(pid) for n, pid in re.findall(r"Worker (\d) is process (\d+)", self.output)}

    @contextmanager
    def only(self, number):
        """The other worker is frozen meanwhile, so a new connection goes to this one."""
        os.kill(other := self.pids[1 - number], signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(other, signal.SIGCONT)

    def client_of(self, number, address=None):
        """An HTTP client that has a connection to that worker."""
        headers = {"x-forwarded-for": address} if address else {}
        client = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, trust_env=False, verify=False)
        client.timeout = TIMEOUT_SECONDS
        with self.only(number):
            client.get(f"{self.url}/livez")
        return closing(client)


def wait_until(holds):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with suppress(OSError):
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return False


async def join_at(workers, number, server, run_id, token, address=None):
    with workers.only(number):
        peer = await server.open_socket(run_id, additional_headers=address and {"x-forwarded-for": address})
    await peer.send({"kind": "hello", "token": token})
    assert (await peer.receive())["kind"] == "snapshot"
    return peer


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    """At the end the supervisor is killed, and no worker may outlive it."""
    folder = tmp_path_factory.mktemp("workers")
    limits = "--max-runs-per-minute=4", "--max-connections-per-address=2", "--max-bot-seats-per-address=1"
    with RedisProcess(folder) as redis:
        with Workers(folder, redis.url, *limits) as process:
            process.redis_url = redis.url
            yield process
        wait_until(lambda: not any(map(is_running, process.pids.values())))


async def test_a_game_spans_the_workers_and_the_metrics_have_both(workers):
    before = scrape(workers.metrics_port)
    key = tiltyard("admin-key", "--redis", workers.redis_url).stdout.strip()
    with workers.client_of(0) as first, workers.client_of(1) as second:
        combat = first.post("combats", json=SPAR).json()
        path, admin = f"runs/{combat['runId']}/tokens", {"authorization": f"Bearer {key}"}
        [token] = {
            one.post(path, json={"holder": "p2"}, headers=admin).json()["token"] for one in (first, second)
        }
    async with ApiClient(workers.url) as server:
        p1 = await join_at(workers, 1, server, combat["runId"], combat["token"])
        p2 = await join_at(workers, 0, server, combat["runId"], token)
        await p2.receive_until((await p1.execute(p1.card("jab", "p2")))["sequence"])
        assert p2.vigour("p2") == 19
        found = scrape(workers.metrics_port)
    created = "tiltyard_runs_created_total"
    assert [found[created, n] - before[created, n] for n in "01"] == [1, 0]
    for number in "01":
        assert found["tiltyard_worker_up", number] == 1
        assert found["tiltyard_sockets", number] >= 1
        assert found["tiltyard_loop_lag_seconds_bucket", "+Inf", number] > 0
    page = (ROOT / "docs/reference/server.md").read_text()
    assert [name for name, *_ in found if "_worker_" in name and f"`{name}`" not in page] == []
    with workers.only(1):
        assert [get(workers.metrics_port, path).status_code for path in ("/livez", "/healthz")] == [200, 200]


def test_an_address_s_new_runs_count_across_the_workers(workers):
    with workers.client_of(0, "203.0.113.1") as first, workers.client_of(1, "203.0.113.1") as second:
        answers = [client.post("combats", json=SPAR) for client in (first, second) * 3]
        assert [answer.status_code for answer in answers] == [201] * 4 + [429] * 2
        assert second.post("combats", json=SPAR, headers={"x-forwarded-for": "203.0.113.2"}).is_success


async def test_an_address_has_one_bot_whichever_worker_it_asks(workers):
    async with ApiClient(workers.url) as server:
        games = [await server.ok("POST", "combats", SPAR) for _ in range(2)]
        p1 = await server.join(games[0]["runId"], games[0]["token"])
        with workers.client_of(0, "203.0.113.3") as first, workers.client_of(1, "203.0.113.3") as second:
            answers = [
                client.post(f"runs/{game['runId']}/bots", json={"invite": game["invites"]["p2"]})
                for game in games
                for client in (first, second)
            ]
        assert [answer.json() for answer in answers[:2]] == [{"seatId": "p2"}] * 2
        assert [(one.status_code, one.headers["retry-after"]) for one in answers[2:]] == [(429, "10")] * 2
        while (p1.presence or {}).get("seats") != ["p1", "p2"]:
            await p1.receive(presence=True)
        await p1.execute(p1.command("CONCEDE"))
    assert "a bot left" not in workers.output


async def test_a_dead_worker_is_replaced_frees_its_connections_and_reads_no_folder(workers):
    address = "203.0.113.4"
    async with ApiClient(workers.url) as server:
        with workers.client_of(0) as first:
            combat, packs = first.post("combats", json=SPAR).json(), first.get("content").json()
        watch = combat["runId"], combat["spectatorToken"], address
        await join_at(workers, 0, server, *watch)
        p1 = await join_at(workers, 1, server, combat["runId"], combat["token"], address)
        with pytest.raises(InvalidStatus, match="429"):
            await join_at(workers, 1, server, *watch)

        (workers.pack / "cards/all.json").write_text("[{")
        os.kill(dead := workers.pids[0], signal.SIGKILL)
        await eventually(lambda: workers.pids[0] != dead)
        await p1.execute(p1.card("jab", "p2"))
        assert (await join_at(workers, 0, server, *watch)).vigour("p2") == 19
        with workers.client_of(0) as first:
            assert first.get("content").json() == packs
    assert "Worker 0 was ended by signal 9; restarting it" in workers.output
    assert scrape(workers.metrics_port)["tiltyard_worker_restarts_total", "0"] == 1


async def test_each_event_is_posted_once_a_save_reaches_both_and_a_stop_is_clean(tmp_path, redis_url):
    async with receiving() as receiver:
        options = "--watch", "--webhook", receiver.url, "--webhook-secret", ENCODED_SECRET
        with Workers(tmp_path, redis_url, *options) as workers:
            async with ApiClient(workers.url) as server:
                game = await server.create("spar")
                peers = [
                    await join_at(workers, number, server, game.run_id, game.tokens[seat])
                    for number, seat in enumerate(["p1", "p2"])
                ]
                await peers[1].execute(peers[1].command("CONCEDE"))
                await eventually(receiver.ended)

                with workers.client_of(0) as first, workers.client_of(1) as second:
                    packs = first.get("content").json()
                    sample_pack.write(workers.pack, sample_pack.pack(jab=5))
                    await eventually(
                        lambda: packs != first.get("content").json() == second.get("content").json()
                    )
                    (workers.pack / "cards/all.json").write_text("[{")
                    await eventually(lambda: all(one.get(FAULTS).json()["faults"] for one in (first, second)))

                logged = workers.output
                workers.child.terminate()
                assert [await peer.close_code() for peer in peers] == [1012, 1012]
            assert await asyncio.to_thread(workers.child.wait, TIMEOUT_SECONDS) == 0
    assert not any(map(is_running, workers.pids.values()))
    assert "Worker" not in workers.output.removeprefix(logged) and "Traceback" not in workers.output
    assert [event["type"] for event in receiver.taken] == ["run.started", "run.ended"]


def test_without_redis_it_says_what_it_needs():
    result = CliRunner().invoke(app, ["serve", "--workers", "2"])
    assert (result.exit_code, "--redis" in result.stderr) == (2, True)


def test_what_stops_the_workers_start_is_one_clear_line():
    result = tiltyard("serve", "--workers", 2, "--port", 0, "--redis", f"redis://127.0.0.1:{free_port()}")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert result.stderr.startswith("tiltyard: the store cannot be used")


def test_a_shared_limit_on_runs_comes_back_and_is_not_saved_up_for_ever(monkeypatch):
    usage = shared_usage.SharedUsage(2)
    callers = [Caller(Limits(runs_per_minute=2), "192.0.2.1", usage, worker) for worker in range(2)]
    for now, allowed in (0, 2), (30, 1), (10_000, 2):
        monkeypatch.setattr(shared_usage, "monotonic", lambda now=now: now)
        for caller in callers[:allowed]:
            caller.count_new_run()
        with pytest.raises(OverLimit, match="try again in 30 s"):
            callers[0].count_new_run()

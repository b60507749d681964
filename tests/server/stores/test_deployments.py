"""Redis as operators set it up: with ACLs, TLS and an idle timeout, behind one address, and resharded."""

import asyncio
import re
import subprocess
from contextlib import ExitStack

import pytest

from tests.processes import ROOT, RedisProcess, ServerProcess, free_port, tiltyard
from tests.redis_deployments import (
    ClusterRedis,
    ManagedRedis,
    SentinelProcess,
    SentinelRedis,
    SingleRedis,
    redis_command,
    wait_until,
)
from tests.server import sample_pack, timed_pack
from tests.server.harness import TIMEOUT_SECONDS, ApiClient, card_payload, serving
from tiltyard_client import Connection
from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Commit, CommitResult, StoreUnavailable
from tiltyard_server.stores.redis import errors
from tiltyard_server.stores.redis.url import USAGE

ACL = re.search(
    r"^user tiltyard on >PASSWORD (.*)$", (ROOT / "docs/reference/clustering.md").read_text(), re.M
)[1].split()


def with_user(redises, rules):
    for member in redises.members:
        redis_command(member, "ACL", "SETUSER", "tiltyard", "reset", "on", ">secret", *rules)
    return redises.url.replace("://", "://tiltyard:secret@")


def denials(redises):
    return [
        dict(zip(line[::2], line[1::2], strict=True))["object"]
        for member in redises.members
        for line in redis_command(member, "ACL", "LOG")
    ]


@pytest.mark.parametrize("kind", [SingleRedis, SentinelRedis, ClusterRedis])
async def test_user_with_exactly_the_documented_acl_can_do_everything(tmp_path, kind):
    with kind(tmp_path / "redis", 15_000) as redises:
        url = with_user(redises, ACL) + ("" if kind is ClusterRedis else "/1")
        settings = {"redis": url, "content": (timed_pack.write(tmp_path / "pack"),)}
        async with serving(tmp_path, **settings) as host, serving(tmp_path, **settings) as relay:
            for _ in redises.migration("server") if kind is ClusterRedis else ():
                await host.node.setup.verify()
            await host.ok("POST", "combats", {"encounterId": "turns", "public": True})
            game = await host.create_and_join("spar")
            p1 = await relay.join(game.run_id, game.tokens["p1"])
            await p1.execute(p1.card("jab", "p2"))
            copied = await asyncio.to_thread(tiltyard, "backup", tmp_path / "copy", "--redis", url)
            assert copied.stdout.startswith("Copied 2 runs"), copied.stderr
            await relay.ok("DELETE", f"runs/{game.run_id}", token=relay.admin_key)
            await p1.close_code()
        assert denials(redises) == []


async def test_each_missing_permission_is_named_at_the_start(tmp_path):
    # These are for a database other than 0, and for a cluster.
    optional = {"+scan", "+select", "+asking", "+cluster|slots", "+cluster|nodes"}
    with ManagedRedis(tmp_path) as redises:
        for missing in sorted(set(ACL) - optional):
            url = with_user(redises, [rule for rule in ACL if rule != missing])
            named = missing[1:].split("|")[0] if missing[0] == "+" else "keys|channels"
            with pytest.raises(
                (CannotStart, StoreUnavailable), match=f"(?i)permission.*({named})|may not run.*({named})"
            ):
                async with open_store(Settings(redis=url)):
                    pass


async def test_permission_that_is_withdrawn_is_logged(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(errors, "_denial_log_limit", TokenBucket(rate=1, capacity=1))
    with SingleRedis(tmp_path) as redises:
        async with open_store(Settings(redis=with_user(redises, ACL))) as store:
            redis_command(redises.members[0], "ACL", "SETUSER", "tiltyard", "-spublish")
            assert await store.bus.publish("channel", b"message") is None
    assert re.search("ERROR.*lacks a permission.*spublish", caplog.text)


@pytest.fixture
def certificate(tmp_path):
    """For the name localhost, and for no IP address."""
    files = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    argv = ["openssl", *options.split(), "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*argv, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


def tls_options(certificate, port):
    files = "--tls-cert-file", certificate[0], "--tls-key-file", certificate[1]
    return "--tls-port", port, *files, "--tls-ca-cert-file", certificate[0], "--tls-auth-clients", "no"


async def commit_and_hear(url):
    async with open_store(Settings(redis=url, replicas=0)) as store:
        heard = asyncio.Queue()
        await store.bus.subscribe("run", heard.put_nowait)
        assert await store.commit(Commit("run", "owner", 1, b"first", "a")) is CommitResult.COMMITTED
        assert (await store.bus.publish("run", b"message"), await heard.get()) == (True, b"message")


async def test_tls_checks_the_certificate_and_its_name(tmp_path, certificate):
    port, trusting = free_port(), f"?ssl_ca_certs={certificate[0]}"
    with RedisProcess(tmp_path, *tls_options(certificate, port)):
        await commit_and_hear(f"rediss://localhost:{port}{trusting}")
        for url in f"rediss://localhost:{port}", f"rediss://127.0.0.1:{port}{trusting}":
            with pytest.raises(StoreUnavailable, match="CERTIFICATE_VERIFY_FAILED"):
                await commit_and_hear(url)


async def test_tls_reaches_a_cluster_member_that_is_known_by_its_address(tmp_path, certificate):
    port = free_port()
    cluster = "--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-announce-ip", "127.0.0.1"
    with RedisProcess(
        tmp_path, *tls_options(certificate, port), *cluster, "--cluster-port", free_port()
    ) as member:
        redis_command(member, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        wait_until(lambda: "cluster_state:ok" in redis_command(member, "CLUSTER", "INFO"))
        await commit_and_hear(f"rediss+cluster://localhost:{port}?ssl_ca_certs={certificate[0]}")


async def test_tls_and_a_password_reach_the_primary_that_sentinel_names(tmp_path, certificate):
    port, sentinel_port = free_port(), free_port()
    options = tls_options(certificate, sentinel_port)
    lines = [f"{name[2:]} {value}" for name, value in zip(options[::2], options[1::2], strict=True)]
    lines += "tls-replication yes", f"sentinel monitor games 127.0.0.1 {port} 1"
    with (
        RedisProcess(tmp_path, *tls_options(certificate, port)),
        SentinelProcess(tmp_path / "sentinel", *lines) as sentinel,
    ):
        redis_command(sentinel, "ACL", "SETUSER", "default", ">secret")
        query = f"ssl_ca_certs={certificate[0]}&sentinel_password=secret"
        await commit_and_hear(f"rediss+sentinel://localhost:{sentinel_port}/games?{query}")


async def test_connection_that_redis_closed_as_idle_fails_no_request(tmp_path):
    with RedisProcess(tmp_path, "--timeout", 1) as process:
        async with open_store(Settings(redis=process.url)) as store:
            await store.commit(Commit("run", "owner", 1, b"first", "a"))
            await asyncio.to_thread(
                wait_until, lambda: "connected_clients:1\r" in redis_command(process, "INFO")
            )
            assert await store.commit(Commit("run", "owner", 2, b"second", "b")) is CommitResult.COMMITTED
            assert await store.entries("run", 1, 2) == [b"first", b"second"]
            assert await store.bus.lease("node", 1, new=True) == {"node"}


async def test_nodes_follow_one_address_to_its_new_primary(tmp_path):
    with ManagedRedis(tmp_path / "redis") as redises, ExitStack() as running:
        options = "--redis", redises.url, "--content", sample_pack.write(tmp_path / "yard")
        host, relay = (running.enter_context(ServerProcess(tmp_path, *options)) for _ in range(2))
        async with ApiClient(host.url) as server:
            game = await server.create("spar")
        p1 = Connection(relay.url, game.run_id, game.tokens["p1"])
        p2 = Connection(host.url, game.run_id, game.tokens["p2"])
        async with asyncio.timeout(2 * TIMEOUT_SECONDS), p2, p1:
            for _ in range(2):
                await asyncio.to_thread(redises.settle)
                redises.demote(redises.members[0])
                answer = await p1.send("PLAY_CARD", card_payload(p1.view, "jab", "p2"))
                await p2.until(lambda answer=answer: p2.head.sequence == answer.sequence)


async def test_slot_that_is_being_moved_holds_up_only_its_own_runs(tmp_path):
    with ClusterRedis(tmp_path, 15_000) as cluster:
        async with open_store(Settings(redis=cluster.url)) as store:
            await store.put("server", "name", b"kept")
            await store.bus.lease("node", 600, new=True)
            # The slot of a shard's mark, which holds a run too, and the slots that every run depends on.
            neighbour = "neighbour"
            marked = store._topology.primary_for(neighbour).hash_tags[0]
            heard = {run_id: asyncio.Queue() for run_id in (marked, neighbour)}
            for run_id, queue in heard.items():
                await store.commit(Commit(run_id, "owner", 1, b"first", "a"))
                await store.bus.subscribe(run_id, queue.put_nowait)
            sequence = 1
            for tag in marked, "leases", "server", "runs":
                for stage in cluster.migration(tag):
                    sequence += 1
                    commit = Commit(neighbour, "owner", sequence, b"next", f"{tag} {stage}")
                    assert await store.commit(commit) is CommitResult.COMMITTED
                    assert await store.bus.lease("node", 600) == {"node"}
                    assert await store.put("server", "name", b"late", replace=False) == b"kept"
                    assert await store.run_ids("", 9) == sorted(heard)
                    assert await store.bus.publish(neighbour, b"message")
                    assert await heard[neighbour].get() == b"message"
                    await store.require_writable()
            assert await heard[marked].get() is None
            assert (await store.take_ownership(marked, "next")).sequence == 1
            assert await store.commit(Commit(marked, "next", 2, b"second", "b")) is CommitResult.COMMITTED


@pytest.mark.parametrize(
    "url",
    [
        *(f"redis://:s3cret{mark}t4il@127.0.0.1:PORT" for mark in ("/", "#", "?", "[", "/?", "?x=")),
        *(f"redis://127.0.0.1:PORT{mark}s3cret@127.0.0.1:PORT" for mark in "/#?"),
        "redis+sentinel://user:s3cret/t4il@127.0.0.1:PORT/games",
        "redis+cluster://user:s3cret,t4il/@127.0.0.1:PORT",
        "redis://127.0.0.1:PORT?password=s3cret&t4il=x",
        "redis://:s3cret",
        "s3cret:t4il@127.0.0.1:PORT",
    ],
)
async def test_url_with_an_unescaped_password_is_refused_without_quoting_it(url):
    with pytest.raises(CannotStart) as refused:
        async with open_store(Settings(redis=url.replace("PORT", str(free_port())))):
            pass
    assert str(refused.value) == USAGE


def test_no_command_prints_a_password(tmp_path):
    with RedisProcess(tmp_path, "--rename-command", "AUTH", "HIDDEN") as process:
        address = f"127.0.0.1:{process.port}"
        for arguments in (
            ("serve", "--redis", f"redis://:s3cret/tail@{address}"),
            ("admin-key", "--redis", f"redis://:s3cret@{address}"),
            ("admin-key", "--redis", f"redis+sentinel://{address}/games?sentinel_password=s3cret"),
            ("admin-key", "--data", f"redis://:s3cret@{address}"),
        ):
            refused = tiltyard(*arguments, cwd=tmp_path)
            assert refused.returncode == 1
            assert not re.search("s3cret|Traceback", refused.stdout + refused.stderr)

"""`Tiltyard` in a studio's own app. Its sockets pass the tests of api/, on each host."""

import asyncio
import subprocess
import sys
from contextlib import aclosing, asynccontextmanager
from ipaddress import ip_network
from pathlib import Path

import anyio
import httpx
import pytest
import uvicorn
from fastapi import FastAPI
from websockets.asyncio.client import unix_connect
from websockets.exceptions import InvalidStatus

from tests.server import sample_pack
from tests.server.harness import ApiClient, SocketClient, eventually
from tests.server.hosts import HOSTS, PREFIX, on_hypercorn, on_uvicorn
from tiltyard_client import Refusal, SeatRequest
from tiltyard_server import Tiltyard
from tiltyard_server.api.uvicorn_adapter import _Server
from tiltyard_server.cli.keywords import settings_from_keywords
from tiltyard_server.settings import CannotStart, Limits

SPAR = {"encounterId": "spar"}
STRANGER = {"x-forwarded-for": "203.0.113.1"}


@pytest.fixture
def make(tmp_path):
    pack = sample_pack.write(tmp_path / "yard")
    return lambda **options: Tiltyard(content=pack, data=tmp_path / "data", **options)


def mounting(tiltyard, prefix=PREFIX, *, has_lifespan=True):
    app = FastAPI(lifespan=tiltyard.lifespan if has_lifespan else None)
    app.mount(prefix, tiltyard)
    return app


def web(url="", **options):
    return httpx.AsyncClient(base_url=url, trust_env=False, verify=False, **options)


@asynccontextmanager
async def raw_request(url, text):
    reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(url).port)
    writer.write(text.encode())
    try:
        yield reader
    finally:
        writer.transport.abort()


@pytest.mark.parametrize("host", HOSTS)
async def test_the_host_creates_a_game_and_hears_of_its_end(make, host):
    tiltyard = make(creator_key="backend")
    async with HOSTS[host](mounting(tiltyard)) as url, ApiClient(url + PREFIX) as server:
        assert await server.refusal("POST", "combats", SPAR) == (401, "unauthorized")
        seats = {seat: SeatRequest(player_id=f"user {seat}") for seat in ("p1", "p2")}
        combat = await tiltyard.api.create_combat("spar", seats=seats)

        async def hear_end():
            async with aclosing(tiltyard.api.follow_events()) as pages:
                while (event := (await anext(pages)).events[-1]).type != "run.ended":
                    pass
            return {seat.player_id: seat.result for seat in event.seats.values()}

        hearing = asyncio.create_task(hear_end())
        p1 = await server.join(combat.run_id, combat.tokens["p1"])
        async with tiltyard.api.connect(combat.run_id, combat.tokens["p2"]) as p2:
            await p1.execute(p1.card("finisher", "p2"))
            await p2.until(lambda: p2.head.run_outcome)
        assert await hearing == {"user p1": "won", "user p2": "lost"}


@pytest.mark.parametrize(
    ("pattern", "prefix"), [("/", ""), ("/a b/é", "/a%20b/%C3%A9"), ("/api/v1/{combatId}", "/api/v1/x")]
)
async def test_any_prefix_serves_routes_sockets_and_pages(make, pattern, prefix):
    async with on_hypercorn(mounting(make(), pattern)) as url:
        async with ApiClient(url + prefix) as server, web(url + prefix) as client:
            game = await server.arrive(await server.create_and_join("spar"))
            await game.p1.execute(game.p1.card("jab", "p2"))
            for page in "", "/", "/admin", "/admin/":
                answer = await client.get(url + prefix + page, follow_redirects=True)
                assert (await client.get(answer.url.join("web/crest.svg"))).status_code == 200
            document = await server.ok("GET", "openapi.json")
        assert document.get("servers") == ([{"url": prefix}] if prefix else None)


async def test_it_is_an_app_by_itself_and_serves_a_unix_socket(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = _Server(uvicorn.Config(make(max_runs_per_minute=1), uds="socket", log_config=None))
    serving = asyncio.create_task(server.serve())
    await eventually(lambda: server.started)
    async with web(
        "http://game.example", transport=httpx.AsyncHTTPTransport(uds="socket", verify=False)
    ) as http:
        answers = [
            await http.post("/api/v1/combats", json=SPAR | {"seat": "p1"}, headers=headers)
            for headers in (STRANGER, STRANGER, {"x-forwarded-for": "203.0.113.2"})
        ]
    assert [answer.status_code for answer in answers] == [201, 429, 201]
    combat = answers[0].json()
    async with unix_connect("socket", f"ws://game.example/api/v1/runs/{combat['runId']}/ws") as socket:
        await (peer := SocketClient(socket)).send({"kind": "hello", "token": combat["token"]})
        assert (await peer.receive())["kind"] == "snapshot"
        server.should_exit = True
        assert await peer.close_code() == 1012
    await serving


async def test_without_its_lifespan_it_says_so(make):
    tiltyard = make()
    async with on_hypercorn(mounting(tiltyard, has_lifespan=False)) as url, ApiClient(url + PREFIX) as server:
        status, error = await server.request("GET", "/livez")
        assert (status, "`lifespan`" in error["message"]) == (503, True)
        with pytest.raises(InvalidStatus, match="503"):
            await server.open_socket("any")
    with pytest.raises(RuntimeError, match="`lifespan`"):
        _ = tiltyard.api


async def test_the_end_of_the_lifespan_releases_every_client_and_the_next_goes_on(make):
    tiltyard = make()
    async with on_hypercorn(mounting(tiltyard, has_lifespan=False)) as url, ApiClient(url + PREFIX) as server:
        async with tiltyard.lifespan():
            game = await server.create_and_join("spar")
            await game.p1.execute(game.p1.card("jab", "p2"))
            silent = await server.open_socket(game.run_id)
            with pytest.raises(RuntimeError, match="event loop"):
                await asyncio.to_thread(lambda: tiltyard.api)
        assert [await game.p1.close_code(), await silent.close_code()] == [1012, 1012]
        async with tiltyard.lifespan():
            assert (await server.join(game.run_id, game.tokens["p2"])).vigour("p2") == 19


async def test_a_saved_api_works_on_its_loop_for_its_whole_lifespan_and_nowhere_else(make):
    tiltyard = make()
    async with tiltyard.lifespan():
        async with tiltyard.api as api:
            combat = await api.create_combat("spar", seat="p1")
        for call in api.end_run(combat.run_id), api.connect(combat.run_id, combat.token).__aenter__():
            with pytest.raises(RuntimeError, match="event loop"):
                await asyncio.to_thread(asyncio.run, call)
        assert (await api.summary(combat.run_id)).run_id == combat.run_id
    with pytest.raises(RuntimeError, match="lifespan that has ended"):
        await api.lobby()


async def test_an_error_of_the_lifespan_s_body_comes_out_as_it_is(make):
    tiltyard = make()
    with pytest.raises(Refusal, match="did you mean 'spar'"):
        async with tiltyard.lifespan():
            await tiltyard.api.create_combat("sparr")


async def test_messages_name_keywords(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiltyard = make()
    async with tiltyard.lifespan(), web("http://localhost", transport=httpx.ASGITransport(tiltyard)) as http:
        answer = await http.get("/api/v1/lobby", headers={"origin": "https://game.example"})
        assert answer.json()["message"].endswith("see allow_origin=")
        for other, message in [
            (make(), r"another data= folder\. .* only with redis=$"),
            (Tiltyard(data=":memory:"), "^data= takes a folder"),
            (Tiltyard(data="sqlite:///games.db"), "^data= takes a folder"),
        ]:
            with pytest.raises(CannotStart, match=message):
                await other.lifespan().__aenter__()


async def test_it_works_behind_a_proxy_that_strips_the_app_s_root_path(make):
    app = mounting(make())
    app.root_path = "/edge"
    async with on_hypercorn(app) as url, ApiClient(url + PREFIX) as server:
        await server.create_and_join("spar")
        assert (await server.ok("GET", "openapi.json"))["servers"] == [{"url": f"/edge{PREFIX}"}]


async def test_a_node_that_has_failed_does_not_look_alive(make, monkeypatch):
    failing = asyncio.Event()

    async def fail(self):
        await failing.wait()
        raise KeyError("a bug")

    monkeypatch.setattr("tiltyard_server.events.outbox.Outbox.keep_moving", fail)
    tiltyard = make()
    async with web("http://localhost", transport=httpx.ASGITransport(tiltyard)) as client:
        with pytest.RaisesGroup(KeyError):
            async with tiltyard.lifespan():
                assert (await client.get("/livez")).status_code == 200
                failing.set()
                await anyio.sleep_forever()
        assert (await client.get("/livez")).status_code == 503


@pytest.mark.parametrize("host", HOSTS)
async def test_requests_keep_their_limits(make, host, caplog):
    limits = {"max_header_bytes": 2000, "max_request_seconds": 0.2, "max_connections": 2}
    tiltyard = make(max_connections_per_address=1, **limits)
    async with HOSTS[host](mounting(tiltyard)) as url, ApiClient(url + PREFIX) as server, web(url) as client:

        async def status(**headers):
            return (await client.get(f"{PREFIX}/livez", headers=headers)).status_code

        assert await status(cookie="a" * 2000) == 413
        with pytest.raises(InvalidStatus, match="413"):
            await server.open_socket("any", additional_headers={"cookie": "a" * 2000})
        assert await server.refusal("POST", "combats", b" " * 70_000) == (413, "too_large")
        head = f"POST {PREFIX}/api/v1/combats HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{{"
        async with raw_request(url, head) as reader:
            assert b" 400 " in await reader.readuntil(b"took over 0.2 s")

        await server.open_socket("any", additional_headers=STRANGER)
        assert [await status(**STRANGER), await status()] == [429, 200]
        await server.open_socket("any")
        assert await status() == 429
        assert (await tiltyard.api.create_combat("spar")).invites
    assert "--trusted-proxy" not in caplog.text


async def test_the_bot_needs_no_way_through_the_host_s_middleware(make):
    tiltyard = make()
    app = mounting(tiltyard)

    async def let_nobody_in(scope, receive, send):
        assert scope["type"] == "lifespan"
        await app(scope, receive, send)

    async with on_uvicorn(let_nobody_in):
        await eventually(lambda: tiltyard._running)
        combat = await tiltyard.api.create_combat("spar", seat="p1")
        await tiltyard.api.request("POST", f"/runs/{combat.run_id}/bots", {"invite": combat.invites["p2"]})
        async with tiltyard.api.connect(combat.run_id, combat.token) as p1:
            await p1.until(lambda: "p2" in p1.present)


def test_keywords_are_the_options_of_serve_and_no_variable_is_read(monkeypatch):
    monkeypatch.setenv("TILTYARD_REDIS", "redis://127.0.0.1:1")
    options = {"content": "mine", "exempt": ["10.0.0.0/8"], "allow_origin": "https://Game.example:443"}
    settings = settings_from_keywords(options | {"retention_days": 2, "max_nesting": 9, "watch": True})
    assert (settings.content, settings.redis, settings.watch) == ((Path("mine"),), None, True)
    assert (settings.limits, settings.retention_seconds) == (Limits(nesting=9), 172_800)
    assert settings.exempt_addresses == (ip_network("10.0.0.0/8"),)
    assert settings.allowed_origins == ("https://game.example",)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"creater_key": "a"}, TypeError, "did you mean 'creator_key'"),
        ({"port": 1}, TypeError, "`tiltyard serve` only"),
        ({"max_nesting": 1}, ValueError, "^max_nesting: .*8"),
        ({"creator_key": ""}, ValueError, "^creator_key: an empty key"),
        ({"trusted_proxy": "nginx"}, ValueError, "^trusted_proxy: "),
    ],
)
def test_a_wrong_keyword_is_named(options, error, message):
    with pytest.raises(error, match=message):
        Tiltyard(**options)


def test_the_cli_starts_without_the_server_s_modules():
    program = "import sys, tiltyard_server.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    heavy = {"tiltyard_server.embedding", "tiltyard_engine", "starlette", "httpx", "asyncio"}
    assert ("typer" in loaded, heavy.intersection(loaded)) == (True, set())

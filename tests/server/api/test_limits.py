"""Each limit, met by a client of a real server. `STRANGER` is what a proxy on loopback would add."""

import asyncio
import json
import tracemalloc
from contextlib import asynccontextmanager
from ipaddress import ip_network

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.server import sample_pack
from tests.server.harness import TIMEOUT_SECONDS, claim_id, eventually, serving
from tests.server.hosts import PREFIX
from tiltyard_engine.saves import checksum, read_save
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.packs.revisions import from_folder
from tiltyard_server.settings import Limits
from tiltyard_server.tools.server_bot.search import SearchBot

STRANGER = {"x-forwarded-for": "203.0.113.1"}
ANOTHER = {"x-forwarded-for": "203.0.113.2"}
SPAR = {"encounterId": "spar"}


async def call(server, method, path, body=None, headers=STRANGER):
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=TIMEOUT_SECONDS) as client:
        return await client.request(method, f"{server.url}/api/v1/{path}", json=body, headers=headers)


async def create(server, headers=STRANGER):
    return (await call(server, "POST", "combats", SPAR, headers)).status_code


async def join(server, game, name, headers=STRANGER):
    peer = await server.open_socket(game.run_id, additional_headers=headers)
    await peer.send({"kind": "hello", "token": game.tokens[name]})
    assert (await peer.receive())["kind"] == "snapshot"
    return peer


@asynccontextmanager
async def raw_connection(server, data=b"", source="127.0.0.1"):
    """A connection that has sent `data`."""
    port = int(server.url.rpartition(":")[2])
    reader, writer = await asyncio.open_connection("127.0.0.1", port, local_addr=(source, 0))
    writer.write(data)
    try:
        yield reader
    finally:
        writer.transport.abort()


class IdleBot:
    """A bot that keeps its seat and never moves."""

    def __init__(self, server):
        self.awake = asyncio.Event()

    async def play(self, run_id, token):
        await self.awake.wait()

    def is_alone(self, run_id):
        return False

    async def aclose(self):
        self.awake.set()


async def status_of(reader):
    return int((await asyncio.wait_for(reader.readline(), TIMEOUT_SECONDS)).split()[1])


async def test_runs_are_limited_by_address_but_not_for_loopback_or_a_key(tmp_path):
    exempt = (ip_network("198.51.100.0/24"),)
    async with serving(tmp_path, limits=Limits(runs_per_minute=1), exempt_addresses=exempt) as server:
        assert await create(server) == 201
        for path in "combats", "runs", "matches", "runs/import", "runs/any/timeline/1/branches":
            refused = await call(server, "POST", path, SPAR)
            assert (refused.status_code, refused.json()["code"]) == (429, "busy"), path
            assert 0 < int(refused.headers["retry-after"]) <= 60
        assert await create(server, ANOTHER) == 201
        keyed = STRANGER | {"authorization": f"Bearer {server.admin_key}"}
        for headers in {}, keyed, {"x-forwarded-for": "198.51.100.7"}:
            assert [await create(server, headers) for _ in range(2)] == [201, 201]


async def test_proxy_on_loopback_that_names_nobody_exempts_nobody(tmp_path):
    async with serving(tmp_path, limits=Limits(runs_per_minute=1)) as server:
        assert [await create(server, {"host": "game.example"}) for _ in range(2)] == [201, 429]
        async with raw_connection(
            server, b"POST /api/v1/combats HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n"
        ) as reader:
            assert await status_of(reader) == 429


async def test_creator_key_guards_every_way_to_a_new_run_and_nothing_else(tmp_path):
    async with serving(tmp_path, creator_key="backend") as server:
        for path in "combats", "runs", "matches", "runs/import", "runs/any/timeline/1/branches":
            assert await server.refusal("POST", path, SPAR) == (401, "unauthorized")
            assert await server.refusal("POST", path, SPAR, token="guess") == (403, "forbidden")
        await server.ok("POST", "combats", SPAR, token=server.admin_key)
        made = await server.ok("POST", "combats", {"encounterId": "drill", "seat": "p1"}, token="backend")
        await server.join(made["runId"], made["token"])
        both = {"authorization": f"Bearer {made['token']}", "tiltyard-key": "backend"}
        branched = await call(server, "POST", f"runs/{made['runId']}/timeline/2/branches", headers=both)
        assert branched.status_code == 201
        assert await server.refusal("GET", "runs", token="backend") == (403, "forbidden")
        assert (await server.ok("GET", "lobby"))["creatingNeedsKey"] is True


async def test_address_that_has_used_its_share_is_refused_while_its_game_and_others_go_on(tmp_path):
    async with serving(tmp_path, limits=Limits(work_milliseconds=1)) as server:
        game = await server.create("library")
        p1, token = await join(server, game, "p1"), {"authorization": f"Bearer {game.tokens['p1']}"}
        previews = f"runs/{game.run_id}/legal-actions"
        flood = await asyncio.gather(
            *(call(server, "GET", previews, None, STRANGER | token) for _ in range(30))
        )
        statuses = [answer.status_code for answer in flood]
        assert set(statuses) == {200, 429}
        assert statuses.count(200) <= 2 * Limits.requests_at_once
        await p1.execute(p1.card("jab", "p2"))
        assert (await call(server, "GET", previews, None, ANOTHER | token)).status_code == 200


async def test_other_work_gets_a_turn_between_previews(server, monkeypatch):
    game, loop, turns = await server.create("library"), asyncio.get_running_loop(), []

    def noting(previewer, action):
        turns.append("preview")
        loop.call_soon(turns.append, "other")
        return action | {"preview": {}}

    monkeypatch.setattr("tiltyard_engine.Previewer.add_preview", noting)
    for path in "legal-actions", "cards/evaluations":
        await server.ok("GET", f"combats/{game.combat_id}/{path}", token=game.tokens["p1"])
    assert turns == ["preview", "other"] * 601


async def test_commands_are_paid_for_on_both_paths_and_a_socket_that_will_not_stop_is_closed(
    tmp_path, listen
):
    async with serving(tmp_path, listen=listen, limits=Limits(work_milliseconds=1)) as server:
        game = await server.create("library")
        p1, token = await join(server, game, "p1"), {"authorization": f"Bearer {game.tokens['p1']}"}
        jab, path = p1.card("jab", "p2"), f"runs/{game.run_id}/commands"
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while (answer := await call(server, "POST", path, jab, ANOTHER | token)).status_code == 200:
                pass
        assert answer.json()["code"] == "busy"
        with pytest.raises(ConnectionClosed) as closed:
            for _ in range(1000):
                await p1.attempt(jab | {"padding": [0] * 10_000})
        assert (closed.value.rcvd.code, closed.value.rcvd.reason) == (1008, "busy")


async def test_one_address_cannot_take_all_of_the_server_s_bots(tmp_path):
    async with serving(tmp_path, limits=Limits(bot_seats_per_address=1), server_bot=IdleBot) as server:
        statuses = []
        for headers in STRANGER, STRANGER, ANOTHER:
            made = await server.ok("POST", "combats", SPAR)
            wanted = {"invite": made["invites"]["p2"]}
            statuses.append(
                (await call(server, "POST", f"runs/{made['runId']}/bots", wanted, headers)).status_code
            )
        assert statuses == [200, 429, 200]


async def test_bots_at_an_address_s_limit_leave_its_deserted_game_for_its_new_one(tmp_path):
    async def start_game():
        made = await server.ok("POST", "combats", SPAR | {"seat": "p1"})
        return made, await server.join(made["runId"], made["token"])

    async def seat_bot(made, headers=STRANGER):
        wanted = {"invite": made["invites"]["p2"]}
        return (await call(server, "POST", f"runs/{made['runId']}/bots", wanted, headers)).status_code

    async def until_present(peer, seats):
        while (peer.presence or {}).get("seats") != seats:
            await peer.receive(presence=True)

    limits = Limits(bot_seats=1, bot_seats_per_address=1)
    async with serving(tmp_path, limits=limits, server_bot=SearchBot) as server:
        (old, old_player), (new, new_player) = await start_game(), await start_game()
        assert await seat_bot(old) == 200
        await until_present(old_player, ["p1", "p2"])
        assert await seat_bot(new) == 429

        await old_player.socket.close()
        await eventually(lambda: server.node.bots._bot.is_alone(old["runId"]))
        assert [await seat_bot(new, ANOTHER), await seat_bot(new)] == [429, 200]
        await until_present(new_player, ["p1", "p2"])


async def test_sockets_are_limited_by_address_and_a_closed_one_frees_its_place(tmp_path, listen):
    async with serving(tmp_path, listen=listen, limits=Limits(connections_per_address=1)) as server:
        game = await server.create("spar")
        first = await join(server, game, "spectator")
        with pytest.raises(InvalidStatus) as refused:
            await join(server, game, "spectator")
        assert refused.value.response.status_code == 429
        assert "may have 1 connections" in json.loads(refused.value.response.body)["message"]
        assert await create(server) == 429
        await join(server, game, "spectator", ANOTHER)
        sockets = meters.sockets
        await first.socket.close()
        await eventually(lambda: meters.sockets < sockets)
        await join(server, game, "spectator")


async def test_silent_connections_count_against_their_address(tmp_path, monkeypatch):
    monkeypatch.setattr("tiltyard_server.api.callers.Callers.may_be_proxy", lambda self, peer: False)
    async with (
        serving(tmp_path, limits=Limits(connections_per_address=1)) as server,
        raw_connection(server, source="127.0.0.2"),
        raw_connection(server, source="127.0.0.2") as second,
        raw_connection(server, b"GET /livez HTTP/1.1\r\nHost: a\r\n\r\n", "127.0.0.3") as other,
    ):
        assert (await status_of(second), await status_of(other)) == (429, 200)


async def test_full_node_says_so_and_serves_those_it_has(tmp_path):
    async with serving(tmp_path, limits=Limits(connections=4)) as server:
        game = await server.create_and_join("spar")
        async with raw_connection(server), raw_connection(server) as another:
            assert await status_of(another) == 429
        await game.p1.execute(game.p1.card("jab", "p2"))


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"", 400),
        (b"GET /livez HTTP/1.1\r\nHost:", 400),
        (b"POST /api/v1/combats HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{", 400),
        (b"POST /api/v1/combats HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999\r\n\r\n", 413),
        (b"GET /livez HTTP/1.1\r\nHost: a\r\nCookie: " + b"x" * 40_000 + b"\r\n\r\n", 413),
    ],
    ids=["silence", "half a head", "half a body", "long body", "long head"],
)
async def test_slow_or_long_request_is_refused_and_closed(tmp_path, sent, status):
    limits = Limits(request_seconds=0.2 if status == 400 else 30)
    async with serving(tmp_path, limits=limits) as server, raw_connection(server, sent) as reader:
        assert await status_of(reader) == status
        if status == 400:
            assert b"took over 0.2 s" in await asyncio.wait_for(reader.read(), TIMEOUT_SECONDS)


async def test_waiting_for_a_match_is_not_a_slow_request(tmp_path):
    async with serving(tmp_path, limits=Limits(request_seconds=1), match_poll_seconds=1.2) as server:
        assert (await call(server, "POST", "matches", SPAR | {"claimId": claim_id("me")})).status_code == 202


@pytest.mark.parametrize(
    ("limits", "message"),
    [(Limits(refusals_per_second=1), "{"), (Limits(messages_per_second=5), {"kind": "heartbeat"})],
)
async def test_flooding_socket_is_told_and_closed_alone(tmp_path, listen, limits, message):
    async with serving(tmp_path, listen=listen, limits=limits) as server:
        game = await server.create_and_join("spar")
        flooder = await join(server, game, "spectator")
        for _ in range(100):
            await flooder.send(message)
        assert await flooder.close_code() == 1008
        assert len(flooder.traffic) < 50
        assert "a socket may" in json.loads(flooder.traffic[-1])["message"]
        await game.p1.execute(game.p1.card("jab", "p2"))


async def test_healthy_client_survives_a_burst_of_a_thousand_frames(tmp_path, listen):
    pack = sample_pack.pack()
    sting = {"type": "MODIFY_RESOURCE", "target": "source", "targetResource": "vigour"}
    pack["cards"][0]["effects"] = [sting | {"amount": -1}, sting | {"amount": 1}] * 500
    async with serving(
        tmp_path, listen=listen, content=(sample_pack.write(tmp_path / "storm", pack),)
    ) as server:
        game = await server.create_and_join("spar")
        watcher = await join(server, game, "spectator")
        for _ in range(2):
            played = await game.p1.execute(game.p1.card("jab", "p2"))
        assert len((await watcher.receive_until(played["sequence"]))["frames"]) > 1000


async def test_participants_and_their_cards_are_bounded_on_both_paths(tmp_path):
    async with serving(tmp_path, limits=Limits(participants=2, cards=400)) as server:
        run = await server.ok("POST", "runs", {"modeId": "open"})
        owner = await server.join(run["runId"], run["ownerToken"])
        hoarders = [sample_pack.seat(id, [{"cardId": "jab", "count": 201}]) for id in "ab"]
        for participants in [sample_pack.seat(id) for id in "abc"], hoarders:
            start = owner.command("START_ENCOUNTER", {"participants": participants})
            assert (await owner.attempt(start))["code"] == "too_large"
            path = f"runs/{run['runId']}/commands"
            assert await server.refusal("POST", path, start, run["ownerToken"]) == (413, "too_large")
        assert (await owner.attempt(owner.command("START_ENCOUNTER", {"participants": [[]]})))[
            "code"
        ] != "internal"
        await owner.execute(
            owner.command("START_ENCOUNTER", {"participants": [sample_pack.seat(id) for id in "ab"]})
        )


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        (Limits(pack_bytes=1000), "a pack holds at most"),
        (Limits(formula_characters=8), "a formula may be 8 characters"),
        (Limits(participants=1), "'spar' has over 1 participants"),
    ],
)
def test_pack_past_a_limit_is_refused(tmp_path, limits, cause):
    with pytest.raises(Refusal, match=cause):
        from_folder(sample_pack.write(tmp_path), limits)


async def test_only_allowed_pages_get_in_and_they_get_cors(tmp_path, listen):
    page, foreign = "https://game.example", "https://elsewhere.example"
    async with serving(tmp_path, listen=listen, allowed_origins=(page,)) as server:
        asking = {"access-control-request-method": "PUT", "access-control-request-headers": "authorization"}
        preflight = await call(server, "OPTIONS", "combats", headers=asking | {"origin": page})
        created = await call(server, "POST", "combats", SPAR, {"origin": page})
        assert (preflight.status_code, created.status_code) == (200, 201)
        assert {one.headers["access-control-allow-origin"] for one in (preflight, created)} == {page}
        refused = await call(server, "POST", "combats", SPAR, {"origin": foreign})
        assert (refused.status_code, "access-control-allow-origin" in refused.headers) == (403, False)
        for origin in page, server.url.removesuffix(PREFIX):
            await server.open_socket("any", origin=origin)
        with pytest.raises(InvalidStatus, match="403"):
            await server.open_socket("any", origin=foreign)


@pytest.mark.parametrize(("sent", "answered"), [(10, 10), (200, 0)])
async def test_only_a_few_requests_may_be_pipelined(server, sent, answered):
    head = b"GET /livez HTTP/1.1\r\nHost: a\r\n"
    async with raw_connection(
        server, (head + b"\r\n") * (sent - 1) + head + b"Connection: close\r\n\r\n"
    ) as reader:
        assert (await asyncio.wait_for(reader.read(), TIMEOUT_SECONDS)).count(b"200 OK") == answered


async def test_socket_that_says_too_much_before_its_snapshot_is_closed(any_server):
    game = await any_server.create("spar")
    peer = await any_server.open_socket(game.run_id)
    await peer.send({"kind": "hello", "token": game.tokens["spectator"]})
    for _ in range(5):
        await peer.send(" " * Limits.message_bytes)
    assert "before the snapshot" in (await peer.receive()).get("message", "")
    assert (await peer.close_code(), peer.socket.close_reason) == (1008, "busy")


async def test_fragments_past_the_limit_are_not_kept(server, monkeypatch):
    game, lengths = await server.create_and_join("spar"), []
    monkeypatch.setattr(
        "tiltyard_server.api.websocket.session.find_command_id", lambda data: lengths.append(len(data))
    )
    await game.p1.socket.send([" " * 50_000] * 10)
    assert ((await game.p1.receive())["code"], lengths) == ("too_large", [Limits.message_bytes + 1])
    await game.p1.execute(game.p1.card("jab", "p2"))


async def test_pass_settings_are_refused_to_an_address_that_has_used_its_share(server):
    game = await server.create("joust")
    p1, token = await join(server, game, "p1"), {"authorization": f"Bearer {game.tokens['p1']}"}
    # VisibleHistory what can be saved up, and short of what closes a socket.
    (session,) = server.node.runs.actors[game.run_id].sockets.live.all()
    session._budget.charge(3.8)
    await p1.send({"kind": "passSettings", "whenNoResponse": True})
    assert (await p1.receive()).get("code") == "busy"
    put = await call(server, "PUT", f"runs/{game.run_id}/pass-settings", {}, STRANGER | token)
    assert put.status_code == 429


@pytest.mark.parametrize("is_whole", [True, False])
async def test_socket_keeps_little_of_its_last_frame(server, is_whole):
    game = await server.create_and_join("spar")
    socket, frame = game.p1.socket, b" " * 2_000_000
    tracemalloc.start()
    try:
        socket.protocol.send_text(frame, fin=is_whole)
        socket.send_data()
        # A ping would take the place of the frame in the parser.
        await server.ok("GET", "lobby")
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < len(frame) / 2 and peak > len(frame)


@pytest.mark.parametrize(
    ("count", "value", "cause"),
    [
        (1000, ["x" * 1000] * 60, "of one entity"),
        (1000, ["x" * 1000], "counting each copy"),
        (1000, [[1] * 200], "counting each copy"),
        (1000, [{"k" * 1000: 1}], "counting each copy"),
    ],
)
async def test_participants_cannot_be_multiplied_into_the_store(server, count, value, cause):
    run = await server.ok("POST", "runs", {"modeId": "open"})
    owner = await server.join(run["runId"], run["ownerToken"])
    participants = [
        sample_pack.seat("a", [{"cardId": "jab", "count": count, "attributes": {"mark": value}}]),
        sample_pack.seat("b"),
    ]
    answer = await owner.attempt(owner.command("START_ENCOUNTER", {"participants": participants}))
    assert (answer["code"], cause in answer["message"]) == ("too_large", True)


@pytest.mark.parametrize("path", [("attributes", "mark"), ("actor", "lastAction")])
async def test_an_imported_save_cannot_bring_a_large_row_without_the_admin_key(server, path):
    game = await server.create("drill")
    document = await server.ok("GET", f"runs/{game.run_id}/save", token=game.tokens["p1"])
    document["entities"]["dummy"].setdefault(path[0], {})[path[1]] = "x" * 400_000
    document["checksum"] = checksum(read_save(document))
    assert await server.refusal("POST", "runs/import", document) == (413, "too_large")
    await server.ok("POST", "runs/import", document, server.admin_key)

import json

import pytest

from tests.server import sample_pack
from tests.server.harness import serving
from tests.server.ranked import (
    KEY,
    RED,
    finish_match,
    join_match,
    read_events,
    result_of,
    results,
    serving_backend,
)
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated


async def test_second_device_gets_the_current_token(backend):
    game = await join_match(backend)
    path = f"runs/{game.run_id}"
    renewed = await backend.ok("POST", f"{path}/revocations", {}, game.tokens["p1"])
    assert await backend.ok("POST", f"{path}/tokens", {"holder": "p1"}, KEY) == renewed
    for holder in "p3", "$system":
        assert await backend.refusal("POST", f"{path}/tokens", {"holder": holder}, KEY) == (404, "not_found")


@pytest.mark.parametrize(("winners", "expected"), [(["p2"], ["lost", "won"]), ([], ["void", "void"])])
async def test_support_ends_a_run_with_a_commit_that_verifies(backend, winners, expected):
    game = await join_match(backend)
    path = f"runs/{game.run_id}"
    await game.p1.execute(game.p1.card("vote"))
    assert await backend.refusal("POST", f"{path}/end", {"winners": ["p9"]}, KEY) == (422, "illegal")
    summary = await backend.ok("POST", f"{path}/end", {"winners": winners}, KEY)
    assert await backend.ok("POST", f"{path}/end", {"winners": winners}, KEY) == summary
    assert await backend.refusal("POST", f"{path}/end", {"winners": ["p1"]}, KEY) == (422, "illegal")
    assert (await game.p1.receive())["runOutcome"]["reason"] == summary["reason"] == "admin"
    assert [result for result, _ in results(await result_of(backend, game.run_id)).values()] == expected
    assert (await backend.ok("POST", f"{path}/verify", token=game.tokens["p2"]))["valid"]


async def test_creator_key_has_no_power_over_a_run_without_a_player_id(backend):
    made = await backend.ok("POST", "combats", {"encounterId": "spar", "seat": "p1"}, KEY)
    for method, path, body in (
        ("GET", "", None),
        ("GET", "/summary", None),
        ("POST", "/tokens", {"holder": "p1"}),
        ("POST", "/end", {}),
    ):
        request = method, f"runs/{made['runId']}{path}", body
        assert await backend.refusal(*request, KEY) == (403, "forbidden")
        assert not path or await backend.refusal(*request, made["token"]) == (403, "forbidden")
        await backend.ok(*request, backend.admin_key)


async def test_admin_reads_what_a_seat_saw_and_that_is_no_arrival(backend):
    body = {"encounterId": "turns", "seats": {"p1": {"playerId": "a"}, "p2": {}}}
    made = await backend.ok("POST", "combats", body, KEY)
    run = f"runs/{made['runId']}"
    paths = "history", "journal", "timeline/2/state", "legal-actions"
    seen = [await backend.ok("GET", f"{run}/{path}?as=p2", token=backend.admin_key) for path in paths]
    assert (await backend.ok("GET", f"{run}?as=p2", token=backend.admin_key))["waitingFor"] == ["p1", "p2"]
    assert seen == [await backend.ok("GET", f"{run}/{path}", token=made["tokens"]["p2"]) for path in paths]
    for token in KEY, made["tokens"]["p1"]:
        assert await backend.refusal("GET", f"{run}?as=p2", token=token) == (403, "forbidden")
    assert await backend.refusal("GET", f"{run}?as=p3", token=backend.admin_key) == (404, "not_found")
    command = {"commandId": "a", "expectedSequence": 0, "expectedStep": 0, "type": "CONCEDE"}
    assert await backend.refusal("POST", f"{run}/commands?as=p2", command, backend.admin_key) == (
        403,
        "forbidden",
    )


@in_virtual_time
async def test_erased_player_is_gone_from_every_route_and_node_and_the_games_still_verify(tmp_path):
    async with simulated(tmp_path, 3, creator_key=KEY) as (_, host, relay, third):
        over, live = await finish_match(host), await join_match(host, public=True)
        watcher = await relay.join(live.run_id, live.tokens["spectator"])
        assert await third.refusal("DELETE", "players/u-red", token=KEY) == (403, "forbidden")
        assert await third.ok("DELETE", "players/u-red", token=third.admin_key) == {"runs": 2}
        assert await third.ok("DELETE", "players/u-red", token=third.admin_key) == {"runs": 0}
        while "p1" in (await watcher.receive(presence=True))["profiles"]:
            pass
        await live.p2.execute(live.p2.command("CONCEDE"))
        await result_of(third, live.run_id)
        paths = ["runs?playerId=u-red", "runs?playerId=u-blue", "lobby", f"runs/{over.run_id}?as=p2"]
        answers = [
            await read_events(third),
            *[await relay.ok("GET", path, token=third.admin_key) for path in paths],
        ]
        assert (
            "u-blue" in json.dumps(answers)
            and "u-red" not in json.dumps(answers)
            and "Red" not in json.dumps(answers)
        )
        assert (await relay.ok("POST", f"runs/{over.run_id}/verify", token=over.tokens["p1"]))["valid"]


async def test_player_whose_id_is_a_dot_segment_is_erased_by_the_query(tmp_path):
    async with serving_backend(tmp_path) as server:
        await finish_match(server, p1={"playerId": ".."})
        assert await server.refusal("DELETE", "players?playerId=..", token=KEY) == (403, "forbidden")
        assert await server.refusal("DELETE", "players", token=server.admin_key) == (400, "malformed")
        assert await server.ok("DELETE", "players?playerId=..", token=server.admin_key) == {"runs": 1}
        assert await server.ok("GET", "runs?playerId=..", token=KEY) == {"runs": []}


async def test_erased_player_is_nowhere_in_the_database_file(tmp_path):
    async with serving_backend(tmp_path) as server:
        player = {"playerId": "erase/me", "profile": {"name": "Forget Me", "about": "x" * 900}}
        await result_of(server, (await finish_match(server, "built", player, requestId="a")).run_id)
        await server.ok("DELETE", "players/erase/me", token=server.admin_key)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())
    assert (b"u-blue" in stored, b"erase/me" in stored, b"Forget Me" in stored) == (True, False, False)


async def test_publishing_an_earlier_revision_rolls_back_and_a_restart_keeps_that(tmp_path, store_settings):
    async def jab(server):
        return (await server.ok("GET", "content/cards/jab"))["effects"][0]["amount"]

    async with serving(tmp_path, **store_settings) as server:
        sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
        for path in "reload", "publish":
            await server.ok("POST", f"content/{path}", {}, server.admin_key)
        new, old = (await server.ok("GET", "content/revisions", token=server.admin_key))["revisions"]
        assert (new["current"], old["current"], old["packId"], await jab(server)) == (True, False, "yard", 5)
        await server.ok("POST", "content/publish", {"revision": old["revision"]}, server.admin_key)
        assert await server.refusal("GET", "content/revisions") == (401, "unauthorized")
    async with serving(tmp_path, **store_settings) as server:
        assert await jab(server) == 1


@pytest.mark.parametrize("holder", ["p1", "$owner"])
async def test_token_for_a_solo_run_leaves_its_player_as_it_is(backend, holder):
    described = {"seats": {"p1": RED}} if holder == "$owner" else RED
    made = await backend.ok("POST", "runs", {"modeId": "built-solo"} | described, KEY)
    await backend.ok("POST", f"runs/{made['runId']}/tokens", {"holder": holder}, KEY)
    seat = (await backend.ok("GET", f"runs/{made['runId']}/summary", token=KEY))["seats"]["p1"]
    assert (seat["playerId"], seat["profile"]) == (RED["playerId"], RED["profile"])

"""No route drops a field of its body, and none stores more of a body than it means."""

import re
import secrets

import pytest

from tests.server import sample_pack
from tests.server.harness import claim_id, in_own_task, serving
from tiltyard_server.api.http.app import ROUTES


@pytest.fixture
async def server(tmp_path):
    pack = sample_pack.pack()
    pack["modes"][0]["options"] = [{"optionId": "weather", "values": ["fair", "foul"]}]
    sample_pack.write(tmp_path / "yard", pack)
    async with in_own_task(serving(tmp_path)) as client:
        yield client


async def malformed_message(server, *request):
    status, error = await server.request(*request)
    assert (status, error.get("code")) == (400, "malformed"), (request, error)
    return error["message"]


async def test_every_route_names_an_unknown_field_and_does_nothing(server):
    game = await server.create("spar")
    places = {"runId": game.run_id, "combatId": game.combat_id}
    required = {"/api/v1/runs": {"modeId": "plain"}, "/api/v1/combats": {"encounterId": "spar"}}
    for method, template in [(route.operation.method, route.path_format) for route in ROUTES]:
        path = re.sub("{(.*?)}", lambda name: places.get(name[1], "1"), template)
        is_for_admin = path.endswith(("/publish", "/images", "/end", "/tokens"))
        token = server.admin_key if is_for_admin else game.tokens["p1"]
        message = await malformed_message(server, method, path, {"zzz": 1} | required.get(path, {}), token)
        assert re.search("unknown field .zzz.", message), (method, path)
    assert await server.node.store.run_ids("", 9) == [game.run_id]
    assert (await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"]))["sequence"] == 2


async def test_misspelt_field_is_named_with_the_nearest_known_one(server):
    game = await server.create("spar")
    for method, path, body, typo, meant in [
        ("POST", "runs", {"modeId": "alone", "sead": "a"}, "sead", "seed"),
        ("POST", "runs", {"weather": "foul", "mode_id": "plain"}, "mode_id", "modeId"),
        ("POST", "combats", {"encounterId": "spar", "wether": "foul"}, "wether", "weather"),
        ("POST", "matches", {"encounterId": "spar", "claimID": claim_id("ann")}, "claimID", "claimId"),
        ("POST", "content/publish", {"revison": "abc"}, "revison", "revision"),
        ("POST", f"runs/{game.run_id}/revocations", {"holdr": "p2"}, "holdr", "holder"),
    ]:
        message = await malformed_message(server, method, path, body, server.admin_key)
        assert message == f"unknown field {typo!r}; did you mean {meant!r}?"


async def test_long_unknown_field_is_not_sent_back_whole(server):
    assert len(await malformed_message(server, "POST", "matches", {"x" * 60_000: 1})) < 200


async def test_null_field_is_not_given_even_if_it_is_unknown(server):
    made = await server.ok(
        "POST", "combats", {"encounterId": "spar", "seat": "p1", "weather": None, "x": None}
    )
    await server.ok("PUT", f"runs/{made['runId']}/pass-settings", {"x": None}, made["token"])


@pytest.mark.parametrize(
    ("path", "body"), [("runs", {"modeId": "plain"}), ("combats", {"encounterId": "spar"})]
)
async def test_option_of_the_mode_may_stand_beside_the_seed(server, path, body):
    made = await server.ok("POST", path, body | {"weather": "foul"})
    snapshot = await server.ok("GET", f"runs/{made['runId']}", token=made["spectatorToken"])
    assert snapshot["view"]["run"]["options"] == {"weather": "foul"}
    both = body | {"weather": "foul", "options": {"weather": "fair"}}
    assert "'weather' has one value" in await malformed_message(server, "POST", path, both)


async def test_option_of_another_mode_is_an_unknown_field(server):
    body = {"modeId": "alone", "weather": "foul"}
    assert await malformed_message(server, "POST", "runs", body) == "unknown field 'weather'"


async def test_no_field_outside_a_payload_takes_long_text(server):
    made = await server.ok("POST", "combats", {"encounterId": "spar", "seat": "p1"})
    run, junk = f"runs/{made['runId']}", secrets.token_hex(1000)
    head = await server.ok("GET", run, token=made["token"])
    turn = {"commandId": "a", "expectedSequence": 2, "expectedStep": head["step"], "type": "END_TURN"}
    for method, path, body in [
        ("POST", "runs", {"modeId": "alone", "seed": "a"}),
        ("POST", "runs", {"modeId": "plain", "weather": "foul"}),
        ("POST", "combats", {"encounterId": "spar", "seat": "p1", "options": {}, "public": True}),
        ("POST", "matches", {"encounterId": "drill", "claimId": claim_id("ann")}),
        ("POST", f"{run}/seats", {"invite": made["invites"]["p2"], "claimId": claim_id("bob")}),
        ("PUT", f"{run}/pass-settings", {"whenNoResponse": True, "untilEndOfTurn": False}),
        ("POST", f"{run}/commands", turn),
        ("POST", f"{run}/revocations", {"holder": "p1", "requestId": claim_id("ann")}),
    ]:
        for field in body:
            for value in junk, {junk: "foul"}, {"weather": junk}:
                status, error = await server.request(method, path, body | {field: value}, made["token"])
                assert status in (400, 403, 422), (path, field, error)
        await server.ok(method, path, body, made["token"])

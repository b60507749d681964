import json
import re

import httpx
import pytest

from tests.server import sample_pack
from tests.server.harness import card_payload, serving
from tiltyard_server.api.http.app import ROUTES


def start(*participants):
    envelope = {"commandId": "start", "expectedSequence": 1, "expectedStep": 1, "type": "START_ENCOUNTER"}
    return envelope | {"payload": {"participants": participants}}


async def test_owner_starts_an_encounter_gets_its_invites_and_sees_no_hand(server):
    status, run = await server.request("POST", "runs", {"modeId": "open"})
    assert (status, run["sequence"], run["step"]) == (201, 1, 1)
    path, owner = f"runs/{run['runId']}", run["ownerToken"]
    spectator = await server.join(run["runId"], run["spectatorToken"])
    assert await server.refusal("GET", f"{path}/encounters/current", token=owner) == (404, "not_found")

    command = start(sample_pack.seat("p1", ["finisher"]), sample_pack.seat("p2"))
    started = await server.ok("POST", f"{path}/commands", command, owner)
    assert started["invites"].keys() == {"p1", "p2"}
    assert await server.ok("POST", f"{path}/commands", command, owner) == started
    assert "invites" not in await spectator.receive()
    current = await server.ok("GET", f"{path}/encounters/current", token=owner)
    assert (current["combatId"], current["view"]) == (started["combatId"], spectator.view)


async def test_owner_of_a_solo_run_is_its_seat(server):
    run = await server.ok("POST", "runs", {"modeId": "alone", "seed": "chosen"})
    owner = await server.join(run["runId"], run["ownerToken"])
    command = {"kind": "command"} | start(
        sample_pack.seat("hero", ["jab"]), sample_pack.seat("dummy", kind="AI")
    )
    started = await owner.execute(command)
    assert started["invites"] == {}
    await owner.execute(owner.card("jab", "dummy"))
    assert await owner.attempt(command) == started


async def test_unknown_participant_rejects_the_whole_start(server):
    run = await server.ok("POST", "runs", {"modeId": "open"})
    command = start(sample_pack.seat("p1"), sample_pack.seat("p2", definitionId="nobody"))
    path = f"runs/{run['runId']}"
    assert await server.refusal("POST", f"{path}/commands", command, run["ownerToken"]) == (422, "illegal")
    assert (await server.ok("GET", path, token=run["ownerToken"]))["sequence"] == 1


async def test_invite_works_once_and_again_only_for_the_same_claim(server):
    combat = await server.ok("POST", "combats", {"encounterId": "spar", "seat": "p1"})
    assert combat["invites"].keys() == {"p2"}
    path, claim = f"runs/{combat['runId']}/seats", {"invite": combat["invites"]["p2"], "claimId": "mine"}
    claimed = await server.ok("POST", path, claim)
    assert claimed["seatId"] == "p2"
    assert await server.ok("POST", path, claim) == claimed
    assert await server.refusal("POST", path, claim | {"claimId": "other"}) == (409, "conflict")
    assert await server.refusal("POST", path, claim | {"invite": combat["token"]}) == (403, "forbidden")
    assert await server.refusal("GET", f"runs/{combat['runId']}", token=claim["invite"]) == (403, "forbidden")


async def test_chosen_seed_needs_a_solo_mode_or_the_admin_key(server):
    body = {"encounterId": "spar", "seed": 7}
    assert await server.refusal("POST", "combats", body) == (403, "forbidden")
    await server.ok("POST", "combats", body, server.admin_key)


async def test_bad_requests_get_coded_errors_and_make_no_run(server):
    for method, path, body, expected in [
        ("POST", "combats", {"encounterId": "sparr"}, (404, "not_found")),
        ("POST", "combats", {"encounterId": "spar", "seat": "p3"}, (422, "illegal")),
        ("POST", "runs", {"modeId": "plain", "options": {"deck": "red"}}, (422, "illegal")),
        ("POST", "runs", {}, (400, "malformed")),
        ("POST", "runs", b"{", (400, "malformed")),
        ("POST", "runs", b"[" * 9000, (400, "malformed")),
        ("POST", "runs", b" " * 70_000, (413, "too_large")),
        ("GET", "combats/nonsense", None, (401, "unauthorized")),
        ("GET", "nowhere", None, (404, "not_found")),
        ("PATCH", "combats", None, (405, "malformed")),
    ]:
        assert await server.refusal(method, path, body) == expected, path
    assert not server.node.runs.actors


async def test_an_unknown_path_is_named(server):
    _, error = await server.request("POST", "api/v1/combats")
    assert error["message"] == "Not Found: POST '/api/v1/api/v1/combats'"


async def test_a_wrong_method_is_told_every_method_of_the_path(server):
    async with httpx.AsyncClient(trust_env=False, verify=False) as web:
        answer = await web.patch(f"{server.url}/api/v1/runs")
    assert (answer.status_code, answer.headers["allow"]) == (405, "GET, HEAD, POST")


async def test_every_route_of_a_run_needs_one_of_its_tokens(server):
    game, other = await server.create("spar"), await server.create("spar")
    claims = ("/seats", "/bots", "/invitation")
    guarded = [route for route in ROUTES if "Id}" in route.path and not route.path.endswith(claims)]
    assert len(guarded) > 10
    for route in guarded:
        path = re.sub(
            r"{\w+}", "1", route.path.replace("{runId}", game.run_id).replace("{combatId}", game.combat_id)
        )
        (method,) = route.methods - {"HEAD"}
        assert await server.refusal(method, path) == (401, "unauthorized"), path
        assert await server.refusal(method, path, token=other.tokens["p1"]) == (403, "forbidden"), path


async def test_command_over_http_reaches_sockets_and_answers_with_traces(server):
    game = await server.create_and_join("spar")
    command, token = game.p1.card("jab", "p2"), game.tokens["p1"]
    answer = await server.ok("POST", f"combats/{game.combat_id}/commands", command, token)
    assert (await game.p1.receive())["finalHash"] == answer["finalHash"]
    assert [c["value"] for frame in answer["frames"] for c in frame.get("calculations", ())] == [1]
    stale = command | {"commandId": "new"}
    assert await server.refusal("POST", f"combats/{game.combat_id}/commands", stale, token) == (409, "stale")


async def test_legal_actions_previews_and_evaluations_are_the_seats_own(server):
    game = await server.create_and_join("spar")
    path, token = f"combats/{game.combat_id}", game.tokens["p1"]
    listed = await server.ok("GET", f"{path}/legal-actions", token=token)
    prompted = game.p1.head["prompt"]["legalActions"]
    assert [action["payload"] for action in listed["legalActions"]] == [
        action["payload"] for action in prompted
    ]
    assert all("preview" in action for action in listed["legalActions"])

    jab = {"type": "PLAY_CARD", "payload": card_payload(game.p1.view, "jab", "p2")}
    assert '"after": 19' in json.dumps(await server.ok("POST", f"{path}/preview", jab, token))
    cards = (await server.ok("GET", f"{path}/cards/evaluations", token=token))["cards"]
    assert len(cards) == 5
    one = f"{path}/cards/{cards[0]['cardInstanceId']}/evaluation"
    assert (await server.ok("GET", one, token=token)).items() >= cards[0].items()

    spectator = game.tokens["spectator"]
    assert (await server.ok("GET", f"{path}/legal-actions", token=spectator))["legalActions"] == []
    assert await server.refusal("GET", one, token=spectator) == (404, "not_found")


async def test_campaign_with_several_seats_gives_their_invites_at_once(server):
    assert (await server.ok("POST", "runs", {"modeId": "tour"}))["invites"].keys() == {"a", "b"}
    assert "invites" not in await server.ok("POST", "runs", {"modeId": "quest"})


async def test_earlier_combat_of_a_run_reads_as_it_ended_and_takes_no_command(server):
    run = await server.ok("POST", "runs", {"modeId": "quest"})
    token = run["ownerToken"]
    owner = await server.join(run["runId"], token)
    await owner.execute(owner.command("START_ENCOUNTER", {"nodeId": "ford"}))
    ended = await owner.execute(owner.card("finisher", "dummy"))
    second = await owner.execute(owner.command("START_ENCOUNTER", {"nodeId": "gate"}))
    assert second["combatId"] != ended["combatId"]
    read = await server.ok("GET", f"combats/{ended['combatId']}", token=token)
    assert (read["hash"], read["outcome"]) == (ended["finalHash"], ended["outcome"])
    path = f"combats/{ended['combatId']}/commands"
    assert await server.refusal("POST", path, owner.command("CONCEDE"), token) == (409, "stale")


@pytest.mark.parametrize(
    ("path", "body"), [("runs", {"modeId": "plain"}), ("combats", {"encounterId": "spar"})]
)
async def test_option_beside_the_seed_counts_unless_it_is_null(tmp_path, path, body):
    pack = sample_pack.pack()
    pack["modes"][0]["options"] = [{"optionId": "deck", "values": ["red", "blue"]}]
    async with serving(tmp_path, content=(sample_pack.write(tmp_path / "decks", pack),)) as server:
        for given, taken in ("blue", "blue"), (None, "red"):
            made = await server.ok("POST", path, body | {"deck": given})
            spectator = await server.join(made["runId"], made["spectatorToken"])
            assert spectator.view["run"]["options"] == {"deck": taken}

from hashlib import sha256

import pytest

from tests.server.games import get, play_duel, play_solo
from tests.server.harness import serving
from tiltyard_protocol.canonical import view_hash
from tiltyard_protocol.patch import merge


async def test_the_timeline_points_to_each_resolution_and_state(either_server):
    server, game = either_server, await play_duel(either_server)
    items = (await get(server, game, "timeline"))["items"]
    assert [(item["sequence"], item["type"], item["sender"], item["turn"]) for item in items] == [
        (2, "START_ENCOUNTER", "$owner", 1),
        (3, "PLAY_CARD", "p1", 1),
        (4, "END_TURN", "p1", 2),
        (5, "END_TURN", "p2", 3),
    ]
    for item in items:
        resolution = await get(server, game, f"resolutions/{item['resolutionCommandId']}")
        state = await get(server, game, f"timeline/{item['sequence']}/state")
        assert item["hash"] == resolution["finalHash"] == state["hash"] == view_hash(state["view"])


async def test_a_stored_resolution_is_the_one_that_was_sent_with_its_workings(server):
    game = await play_duel(server)
    stored = await get(server, game, "resolutions/a%2Fjab")
    assert stored["fingerprint"] == view_hash([stored["initialHash"], stored["frames"], stored["finalHash"]])
    (blow,) = [frame for frame in stored["frames"] if frame["type"] == "resource.changed"]
    assert blow.pop("calculations")[0]["value"] == 1
    assert [(one["before"], one["after"]) for one in blow.pop("applications")] == [(20, 19)]
    assert len(blow.pop("effectSteps")) == 1
    assert stored == game.jab | {"fingerprint": stored["fingerprint"]}


async def test_pages_of_history_rebuild_the_view_from_nothing(either_server):
    server, game = either_server, await play_solo(either_server, turns=66)
    view, after, sizes = {}, 0, []
    while after is not None:
        page = await server.ok(
            "GET", f"runs/{game.run_id}/history?after={after}&limit=30", token=game.tokens["p1"]
        )
        for resolution in page["items"]:
            assert resolution["initialHash"] == view_hash(view)
            for frame in resolution["frames"]:
                view = merge(view, frame.get("patch", {}))
        after = page.get("next")
        sizes.append(len(page["items"]))
    assert (view, sizes) == (game.p1.view, [30, 30, 9])
    assert await get(server, game, "history?after=500") == {"items": []}


async def test_the_journal_has_the_participants_and_only_the_holder_s_payloads(server):
    game = await play_duel(server, finished=True)
    start, *commands = (await get(server, game, "journal", "p2"))["items"]
    assert [(one["instanceId"], one["definitionId"]) for one in start["participants"]] == [
        ("p1", "knight"),
        ("p2", "knight"),
    ]
    assert [item["sender"] for item in commands if "payload" in item] == ["p2"]


async def test_an_id_that_two_seats_used_leads_each_to_its_own(server):
    game = await server.create_and_join("spar")
    await game.p1.execute(game.p1.command("END_TURN", commandId="same"))
    await game.p2.receive_until(3)
    await game.p2.execute(game.p2.command("END_TURN", commandId="same"))
    asked = [("", "p1"), ("", "p2"), ("", "spectator"), ("?sequence=4", "p1")]
    found = [await get(server, game, f"resolutions/same{query}", holder) for query, holder in asked]
    assert [one["sequence"] for one in found] == [3, 4, 3, 4]


async def test_each_combat_of_a_campaign_has_its_own_part_of_the_timeline(server):
    run = await server.ok("POST", "runs", {"modeId": "quest"})
    hero = await server.join(run["runId"], run["ownerToken"])
    await hero.execute(hero.command("START_ENCOUNTER"))
    await hero.execute(hero.card("finisher", "dummy"))
    await hero.execute(hero.command("START_ENCOUNTER"))

    async def sequences(place):
        page = await server.ok("GET", f"{place}/timeline", token=run["ownerToken"])
        return [item["sequence"] for item in page["items"]]

    assert await sequences(f"runs/{run['runId']}") == [1, 2, 3, 4]
    assert [await sequences(f"combats/{run['runId']}.{number}") for number in (1, 2)] == [[2, 3], [4]]
    third = await server.refusal("GET", f"combats/{run['runId']}.3/timeline", token=run["ownerToken"])
    assert third == (404, "not_found")


async def test_a_node_that_does_not_host_a_run_reads_its_past(tmp_path, redis_url):
    async with serving(tmp_path, redis=redis_url) as host, serving(tmp_path, redis=redis_url) as other:
        game = await play_duel(host)
        for path in "history", "journal", "timeline/4/state", "resolutions/a%2Fjab":
            assert await get(other, game, path) == await get(host, game, path)
        assert not other.node.runs.actors


async def test_a_bad_request_for_the_past_is_refused(server):
    game = await play_duel(server)
    for path, status in {
        "timeline/6/state": 404,
        "timeline/0/state": 404,
        "timeline/x/state": 400,
        "resolutions/none": 404,
        "resolutions/none?sequence=3": 404,
        "history?limit=201": 400,
        "journal?after=-1": 400,
    }.items():
        assert (await server.refusal("GET", f"runs/{game.run_id}/{path}", token=game.tokens["p1"]))[
            0
        ] == status


@pytest.mark.parametrize("holder", ["p2", "spectator"])
async def test_the_seed_at_the_end_opens_the_commitment_of_the_start(server, holder):
    game = await play_duel(server)
    peer = getattr(game, holder)
    commitment = (await get(server, game, "timeline/2/state", holder))["seedCommitment"]
    assert commitment in peer.traffic[0]
    assert "seed" not in await get(server, game, "provenance", holder)
    assert "seed" not in await peer.receive_until(5)

    await game.p1.execute(game.p1.card("finisher", "p2"))
    for answer in await peer.receive_until(6), await get(server, game, "provenance", holder):
        assert sha256(f"{answer['seedSalt']}:{answer['seed']}".encode()).hexdigest() == commitment


async def test_the_same_chosen_seed_has_another_commitment_in_each_run(server):
    body, commitments = {"encounterId": "spar", "seed": 1}, set()
    for _ in range(2):
        made = await server.ok("POST", "combats", body, token=server.admin_key)
        state = await server.ok("GET", f"runs/{made['runId']}", token=made["spectatorToken"])
        commitments.add(state["seedCommitment"])
    assert len(commitments) == 2

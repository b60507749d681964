"""Creating games for known players, who may bring loadouts."""

import asyncio
import json

import pytest

from tests.server.harness import claim_id
from tests.server.ranked import BLUE, KEY, RED, WINNING, join_match, match_body, result_of
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.stores.contents import Map


def hand(peer):
    rows = peer.view["entities"].values()
    return sorted(
        row["definitionId"] for row in rows if row["zone"] == f"{peer.head.get('seatId', 'p1')}/hand"
    )


async def test_described_seats_get_tokens_and_the_rest_invites(backend):
    made = await backend.ok("POST", "combats", {"encounterId": "spar", "seats": {"p2": BLUE}}, KEY)
    assert (list(made["tokens"]), list(made["invites"])) == (["p2"], ["p1"])
    forged = {"invite": backend.node.keys.for_run(made["runId"]).invite("p2"), "claimId": "a"}
    assert await backend.refusal("POST", f"runs/{made['runId']}/seats", forged) == (409, "conflict")


async def test_everyone_sees_profiles_and_only_keys_see_ids_and_metadata(backend):
    game = await join_match(backend, metadata={"queue": "top-secret"})
    watcher = await backend.join(game.run_id, game.tokens["spectator"])
    snapshots = [
        await backend.ok("GET", f"runs/{game.run_id}{path}", token=game.tokens["p2"])
        for path in ("", "/timeline/2/state")
    ]
    for snapshot in game.p1.head, watcher.head, *snapshots:
        assert snapshot["profiles"] == {"p1": {"name": "Red"}, "p2": {"name": "Blue"}}
        assert "u-red" not in json.dumps(snapshot) and "top-secret" not in json.dumps(snapshot)
    summary = await backend.ok("GET", f"runs/{game.run_id}/summary", token=KEY)
    assert (summary["metadata"], summary["seats"]["p1"]["playerId"]) == ({"queue": "top-secret"}, "u-red")


@in_virtual_time
async def test_same_request_on_any_node_gives_the_same_run_and_another_body_conflicts(tmp_path):
    async with simulated(tmp_path, 3, creator_key=KEY) as (world, *servers):
        body = match_body("built", requestId="match-1", public=True)
        answers = await asyncio.gather(*(server.ok("POST", "combats", body, KEY) for server in servers * 2))
        reordered = dict(reversed(body.items()))
        assert answers == [await servers[0].ok("POST", "combats", reordered, KEY)] * 6
        assert await world.network.store.run_ids("", 9) == [answers[0]["runId"]]
        assert len((await servers[1].ok("GET", "runs?playerId=u-red", token=KEY))["runs"]) == 1
        assert len((await servers[1].ok("GET", "lobby"))["combats"]) == 1
        for path, other in (
            ("combats", body | {"metadata": 1}),
            ("runs", {"modeId": "plain", "requestId": "match-1"}),
        ):
            assert await servers[2].refusal("POST", path, other, KEY) == (409, "conflict")


@pytest.mark.parametrize(
    "fields", [{"seats": {}}, {"metadata": {}}, {"requestId": "a"}, {"seat": "p1", "playerId": "u-red"}]
)
async def test_backends_fields_need_a_key(server, fields):
    for path, body in ("combats", {"encounterId": "drill"}), ("runs", {"modeId": "alone"}):
        assert await server.refusal("POST", path, body | fields) == (401, "unauthorized")
        assert await server.refusal("POST", path, body | fields, "wrong") == (403, "forbidden")
    assert await server.node.store.run_ids("", 9) == []


async def test_claim_takes_a_player_id_only_with_a_key(backend):
    made = await backend.ok("POST", "combats", {"encounterId": "spar"}, KEY)
    path, claim = f"runs/{made['runId']}/seats", {"invite": made["invites"]["p1"], "claimId": "a"} | RED
    assert await backend.refusal("POST", path, claim) == (401, "unauthorized")
    await backend.ok("POST", path, claim, KEY)
    assert [run["runId"] for run in (await backend.ok("GET", "runs?playerId=u-red", token=KEY))["runs"]] == [
        made["runId"]
    ]


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        (match_body(p1={"profile": {"name": "é" * 510}}), (413, "too_large")),
        (match_body(metadata={"note": "x" * 4096}), (413, "too_large")),
        (match_body(p1={"profile": {"name": 7}}), (400, "malformed")),
        (match_body(p1={"playerID": "u-red"}), (400, "malformed")),
        (match_body(p1={"playerId": "u\0red"}), (400, "malformed")),
        (match_body(joinSeconds=0), (400, "malformed")),
        (match_body(seats={"p3": RED}), (422, "illegal")),
        (match_body(profile={"name": "Whose?"}), (400, "malformed")),
        (match_body(p1=RED | {"loadout": WINNING}), (422, "illegal")),
        (
            match_body("built", RED | {"loadout": {"deck": [{"cardId": "jab", "attributes": {}}]}}),
            (400, "malformed"),
        ),
    ],
)
async def test_bad_request_stores_nothing(backend, body, refusal):
    assert await backend.refusal("POST", "combats", body, KEY) == refusal
    assert (await backend.node.store.run_ids("", 9), await backend.node.store.get_all(Map.PLAYER_IDS)) == (
        [],
        {},
    )


async def test_illegal_decks_get_every_broken_rule_at_once(backend):
    first, second = {"deck": [{"cardId": "finisher", "count": 5}, "costly"]}, {"deck": ["jabb"]}
    body = match_body("built", RED | {"loadout": first}, BLUE | {"loadout": second})
    status, error = await backend.request("POST", "combats", body, KEY)
    assert (status, await backend.node.store.run_ids("", 9)) == (422, [])
    for loadout, count in (first, 3), (second, 2), (WINNING, 0):
        verdict = await backend.ok("POST", "content/loadouts/check", {"modeId": "built", "loadout": loadout})
        assert (verdict["valid"], len(verdict["faults"])) == (not count, count)
        assert all(fault in error["message"] for fault in verdict["faults"])


async def test_anyone_can_ask_what_a_mode_allows(backend):
    allowed = await backend.ok("POST", "content/loadouts/allowed", {"modeId": "built"})
    cards = {card["cardId"]: card["copies"] for card in allowed["deck"].pop("cards")}
    assert cards == {"jab": 3, "riposte": 3, "finisher": 1}
    assert allowed == {"presetIds": ["jabs"], "deck": {"min": 3, "max": 4}}
    for body in {"modeId": "plain"}, {"modeId": "built", "heroId": "nobody"}:
        assert await backend.refusal("POST", "content/loadouts/allowed", body) == (422, "illegal")


async def test_invite_can_be_read_without_being_used(backend):
    body = {"encounterId": "built", "seats": {"p1": RED | {"loadout": WINNING}}}
    made, other = [await backend.ok("POST", "combats", body, KEY) for _ in range(2)]
    run, invite = f"runs/{made['runId']}", {"invite": made["invites"]["p2"]}
    invitation = await backend.ok("POST", f"{run}/invitation", invite)
    snapshot = await backend.ok("GET", run, token=made["tokens"]["p1"])
    assert "p2" in snapshot["waitingFor"]
    assert invitation == {
        "seatId": "p2",
        "modeId": "built",
        "encounterId": "built",
        "options": {},
        "revision": snapshot["revision"],
        "profiles": {"p1": {"name": "Red"}},
        "taken": False,
    }
    await backend.ok("POST", f"{run}/seats", invite | {"claimId": "a"})
    assert (await backend.ok("POST", f"{run}/invitation", invite))["taken"]
    assert await backend.refusal("POST", f"runs/{other['runId']}/invitation", invite) == (403, "forbidden")


async def test_nothing_is_dealt_until_every_seat_has_its_loadout(backend):
    made = await backend.ok(
        "POST", "combats", {"encounterId": "built", "seat": "p1", "loadout": WINNING}, KEY
    )
    p1, path = await backend.join(made["runId"], made["token"]), f"runs/{made['runId']}/seats"
    assert (hand(p1), p1.view["run"]["awaitingLoadouts"]) == ([], ["p2"])
    claim = {"invite": made["invites"]["p2"], "claimId": claim_id("blue"), "profile": {"name": "Blue"}}
    assert await backend.refusal("POST", path, claim | {"claimId": "x", "loadout": {"deck": []}}) == (
        422,
        "illegal",
    )
    seat = await backend.ok("POST", path, claim)
    assert await backend.ok("POST", path, claim | {"loadout": WINNING, "profile": {"name": "Other"}}) == seat
    await p1.receive_until(4)
    p2 = await backend.join(made["runId"], seat["token"])
    assert (hand(p1), hand(p2)) == (sorted(WINNING["deck"]), ["jab"] * 3)
    assert p2.head["profiles"] == {"p2": {"name": "Blue"}}
    await p1.execute(p1.card("finisher", "p2"))
    assert (await backend.ok("POST", f"runs/{made['runId']}/verify", token=seat["token"]))["valid"]


async def test_runs_take_the_same_fields(backend):
    body = {"modeId": "built", "seats": {"p1": RED | {"loadout": WINNING}, "p2": BLUE}, "metadata": "m"}
    made = await backend.ok("POST", "runs", body, KEY)
    p1 = await backend.join(made["runId"], made["tokens"]["p1"])
    await p1.execute(p1.card("finisher", "p2"))
    event = await result_of(backend, made["runId"])
    assert (event["metadata"], event["encounterId"], "invites" in made) == ("m", "built", False)

    solo = await backend.ok("POST", "runs", {"modeId": "quest"} | RED, KEY)
    assert (await backend.join(solo["runId"], solo["ownerToken"])).head["profiles"] == {
        "hero": {"name": "Red"}
    }


async def test_token_from_support_opens_a_seat_that_nobody_has_claimed(backend):
    made = await backend.ok("POST", "combats", {"encounterId": "built", "seats": {"p2": BLUE}}, KEY)
    given = await backend.ok("POST", f"runs/{made['runId']}/tokens", {"holder": "p1"}, KEY)
    assert hand(await backend.join(made["runId"], given["token"])) == ["jab"] * 3


async def test_delayed_spectator_learns_a_name_but_not_who_is_there(backend):
    made = await backend.ok("POST", "combats", {"encounterId": "screened"}, KEY)
    watcher = await backend.join(made["runId"], made["spectatorToken"])
    claim = {"invite": made["invites"]["p1"], "claimId": "a", "profile": {"name": "Red"}}
    await backend.ok("POST", f"runs/{made['runId']}/seats", claim)
    expected = {"kind": "presence", "seats": [], "profiles": {"p1": {"name": "Red"}}}
    assert await watcher.receive(presence=True) == expected


@in_virtual_time
async def test_combat_whose_creator_died_after_the_first_commit_is_started_by_its_next_host(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (world, first, second):
        creating = asyncio.create_task(first.request("POST", "combats", match_body("built"), KEY))
        while not (run_ids := await world.network.store.run_ids("", 1)):
            await asyncio.sleep(0.0001)
        first.crash()
        await creating
        await asyncio.sleep(70)
        event = await result_of(second, run_ids[0])
        assert (event["reason"], event["sequence"]) == ("no_show", 5)


async def test_unknown_seat_is_refused_with_the_seats_that_there_are(server):
    status, error = await server.request("POST", "combats", {"encounterId": "spar", "seat": "red"})
    assert (status, error["message"]) == (422, "unknown seat 'red'; the seats are ['p1', 'p2']")

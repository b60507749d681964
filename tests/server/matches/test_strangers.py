"""Players who meet by the lobby or quick match can neither take each other's seats nor read their hands."""

import asyncio
import uuid

import pytest

from tests.server import sample_pack
from tests.server.harness import claim_id, in_own_task, serving

GUESSABLE = ["7", "abc", "player-0000000001", "a" * 40, str(uuid.UUID(int=0))]


@pytest.fixture
async def server(tmp_path):
    pack = sample_pack.pack()
    pack["encounters"].append(
        sample_pack.encounter("practice", "open", sample_pack.seat("p1", ["jab"]), sample_pack.seat("p2"))
    )
    sample_pack.write(tmp_path / "yard", pack)
    async with in_own_task(serving(tmp_path)) as client:
        yield client


async def test_quick_match_refuses_a_claim_id_that_could_be_guessed(server):
    for guessable in GUESSABLE:
        status, error = await server.request("POST", "matches", {"encounterId": "spar", "claimId": guessable})
        assert (status, error["code"], "`claimId`" in error["message"]) == (400, "malformed", True)
    good = [str(uuid.uuid4()), "V1StGXR8_Z5jdHi6B-myT"]
    matches = await asyncio.gather(
        *(server.ok("POST", "matches", {"encounterId": "spar", "claimId": id}) for id in good)
    )
    assert {match["seatId"] for match in matches} == {"p1", "p2"}


async def test_public_table_refuses_a_claim_id_that_could_be_guessed_and_keeps_the_seat_free(server):
    await server.ok("POST", "combats", {"encounterId": "spar", "seat": "p1", "public": True})
    (listed,) = (await server.ok("GET", "lobby"))["combats"]
    path, invite = f"runs/{listed['runId']}/seats", {"invite": listed["invites"]["p2"]}
    for guessable in GUESSABLE:
        assert await server.refusal("POST", path, invite | {"claimId": guessable}) == (400, "malformed")
    claim = invite | {"claimId": claim_id("ann")}
    assert await server.ok("POST", path, claim) == await server.ok("POST", path, claim)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("matches", {"encounterId": "practice", "claimId": claim_id("ann")}),
        ("combats", {"encounterId": "practice", "seat": "p1", "public": True}),
        ("combats", {"encounterId": "spar", "seat": "p1", "public": True, "seed": 0}),
        ("combats", {"encounterId": "drill", "public": True, "seed": "known"}),
    ],
)
async def test_strangers_meet_neither_in_a_sandbox_nor_on_a_chosen_seed(server, path, body):
    for key in None, server.admin_key:
        assert await server.refusal("POST", path, body, key) == (403, "forbidden")
    assert await server.node.store.run_ids("", 9) == []


async def test_private_sandbox_keeps_its_seed_and_its_saves(server):
    made = await server.ok("POST", "combats", {"encounterId": "practice", "seat": "p1", "seed": "known"})
    save = await server.ok("GET", f"runs/{made['runId']}/save", token=made["token"])
    assert save["run"]["seed"] == "known"


async def test_game_with_no_free_seat_can_be_shown_whatever_its_mode_and_seed(server):
    await server.ok("POST", "combats", {"encounterId": "drill", "seat": "p1", "seed": 7, "public": True})
    (listed,) = (await server.ok("GET", "lobby"))["combats"]
    path = f"runs/{listed['runId']}/save"
    assert listed["invites"] == {}
    assert await server.refusal("GET", path, token=listed["spectatorToken"]) == (403, "forbidden")

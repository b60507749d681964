import asyncio
from random import Random

import pytest
from msgspec import msgpack

from tests.server.harness import claim_id
from tests.server.ranked import KEY, WINNING, result_of, results
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_server.matches import match_queue, quick_match
from tiltyard_server.matches.match_queue import StoredQueue
from tiltyard_server.matches.pairing import RatingRange, Ticket, form_groups
from tiltyard_server.stores.contents import Map


def match(server, claim, encounter="spar", **fields):
    return server.request("POST", "matches", {"encounterId": encounter, "claimId": claim_id(claim)} | fields)


async def rated(server, player, rating, claim=None, **fields):
    """Ask until matched."""
    body = {
        "encounterId": "spar",
        "claimId": claim or player,
        "playerId": player,
        "rating": rating,
        "queue": "ranked",
    }
    while (answer := await server.request("POST", "matches", body | fields, KEY))[0] == 202:
        pass
    assert answer[0] == 200, answer
    return answer[1]


@pytest.mark.parametrize(("encounter", "seats"), [("drill", 1), ("spar", 2), ("pact", 3)])
@in_virtual_time
async def test_crowd_on_three_nodes_is_seated_once_each_however_often_it_asks(tmp_path, encounter, seats):
    async with simulated(tmp_path, 3) as (world, *servers):
        claims = [f"player-{n}" for n in range(12)]
        answers = await asyncio.gather(
            *(match(world.random.choice(servers), c, encounter) for c in claims * 2)
        )
        assert answers[:12] == answers[12:] == [await match(servers[0], claim, encounter) for claim in claims]
        assert len({(answer["runId"], answer["seatId"]) for _, answer in answers}) == 12
        assert len(await world.network.store.run_ids("", 99)) == 12 // seats
        _, answer = answers[0]
        peer = await servers[1].join(answer["runId"], answer["token"])
        assert (peer.head["seatId"], peer.head["combatId"]) == (answer["seatId"], answer["combatId"])


@in_virtual_time
async def test_lone_player_gets_202_and_keeps_a_place_only_while_asking(tmp_path):
    async with simulated(tmp_path, 2) as (_, first, second):
        assert await match(first, "gone") == (202, {"status": "waiting"})
        await asyncio.sleep(5)
        assert (await match(first, "patient"))[0] == 202
        _, late = await match(second, "late")
        _, patient = await match(second, "patient")
        assert (patient["runId"], patient["seatId"], late["seatId"]) == (late["runId"], "p1", "p2")


@in_virtual_time
async def test_claim_is_forgotten_after_some_hours(tmp_path):
    async with simulated(tmp_path, lease_seconds=600) as (_, server):
        _, first = await match(server, "same", "drill")
        await asyncio.sleep(2 * 3600 + 1)
        assert (await match(server, "same", "drill"))[1]["runId"] != first["runId"]


async def test_closing_the_request_leaves_the_queue_at_once(server, monkeypatch):
    async def count_waiting():
        queues = (await server.node.store.get_all(Map.MATCH_QUEUES)).values()
        return sum(len(msgpack.decode(queue, type=StoredQueue).waiting) for queue in queues)

    async def until_waiting(count):
        async with asyncio.timeout(30):
            while await count_waiting() != count:
                await asyncio.sleep(0.02)

    monkeypatch.setattr(match_queue, "HOLD_SECONDS", 600)
    monkeypatch.setattr(quick_match, "POLL_SECONDS", 600)
    asking = asyncio.create_task(match(server, "fickle"))
    await until_waiting(1)
    asking.cancel()
    await until_waiting(0)


async def test_match_needs_an_encounter_with_seats(server):
    for encounter, refusal in ("none", (404, "not_found")), ("puppets", (422, "illegal")):
        status, error = await match(server, "a", encounter)
        assert (status, error["code"]) == refusal


@in_virtual_time
async def test_deleted_match_is_not_made_again(tmp_path):
    async with simulated(tmp_path, lease_seconds=600) as (world, server):
        _, first = await match(server, "same", "drill")
        await asyncio.sleep(61)
        await world.network.store.delete(first["runId"])
        assert (await match(server, "same", "drill"))[0] == 404
        assert await world.network.store.run_ids("", 9) == []


@in_virtual_time
async def test_nearest_ratings_meet_and_the_range_widens_while_they_wait(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, first, second):
        time = asyncio.get_running_loop().time
        start = time()
        low, high = (
            asyncio.create_task(rated(first, "low", 500)),
            asyncio.create_task(rated(second, "high", 2600)),
        )
        ann, bob = await asyncio.gather(rated(first, "ann", 1500), rated(second, "bob", 1560))
        assert ann["runId"] == bob["runId"] and time() - start < 1
        low, high = await low, await high
        # They are 2,100 apart: 100 at first, and 50 more each second.
        assert (low["runId"], time() - start) == (high["runId"], pytest.approx(40, abs=1))


@in_virtual_time
async def test_player_never_meets_themself_another_queue_or_a_player_without_a_key(tmp_path):
    async with simulated(tmp_path) as (_, server):
        admin, body = server.admin_key, {"encounterId": "spar", "playerId": "ann", "queue": "ranked"}
        answers = await asyncio.gather(
            server.request("POST", "matches", body | {"claimId": "phone"}, admin),
            server.request("POST", "matches", body | {"claimId": "laptop"}, admin),
            server.request(
                "POST", "matches", body | {"claimId": "a", "playerId": "bob", "queue": "casual"}, admin
            ),
            server.request(
                "POST", "matches", {"encounterId": "spar", "claimId": "b", "playerId": "cat"}, admin
            ),
            match(server, "stranger"),
        )
        assert [status for status, _ in answers] == [202] * 5
        for field, value in ("playerId", "ann"), ("queue", "ranked"), ("rating", 0):
            status, error = await match(server, "stranger", **{field: value})
            assert (status, f"`{field}`" in error["message"]) == (401, True)


@in_virtual_time
async def test_matched_players_bring_their_own_profiles_and_loadouts(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, first, second):
        fields = {"encounterId": "built", "loadout": WINNING, "profile": {"name": "Ann"}}
        waiting = asyncio.create_task(rated(first, "ann", 0, **fields))
        await asyncio.sleep(1)
        bob, ann = await rated(second, "bob", 0, encounterId="built"), await waiting
        p1, p2 = [await second.join(one["runId"], one["token"]) for one in (ann, bob)]
        assert p2.head["profiles"] == {"p1": {"name": "Ann"}}
        assert p2.view["loadout"]["deck"] == [{"cardId": "jab", "count": 3}]
        await p1.execute(p1.card("finisher", "p2"))
        event = await result_of(first, ann["runId"])
        assert (event["queue"], [seat["playerId"] for seat in event["seats"].values()]) == (
            "ranked",
            ["ann", "bob"],
        )


async def test_illegal_loadout_is_refused_before_it_waits(backend):
    body = {"encounterId": "built", "claimId": claim_id("ann"), "loadout": {"deck": ["jab"]}}
    assert await backend.refusal("POST", "matches", body, KEY) == (422, "illegal")


@in_virtual_time
async def test_player_who_is_matched_and_never_comes_back_is_named_as_a_no_show(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        body = {"encounterId": "built", "claimId": "a", "playerId": "ann", "queue": "ranked"}
        assert (await server.request("POST", "matches", body, KEY))[0] == 202
        bob = await rated(server, "bob", 0, encounterId="built")
        await server.join(bob["runId"], bob["token"])
        await asyncio.sleep(61)
        event = await result_of(server, bob["runId"])
        assert results(event) == {"p1": ("void", "no_show"), "p2": ("void", None)}
        assert event["seats"]["p1"]["playerId"] == "ann"


@pytest.mark.parametrize("size", [2, 3])
def test_groups_are_disjoint_within_everyones_range_and_hold_no_player_twice(size):
    random, accepted, formed = Random(size), RatingRange(100, 50), 0
    for _ in range(200):
        tickets = [
            Ticket(str(n), random.uniform(0, 10), 99, random.randrange(2000), random.choice("abcdefgh"))
            for n in range(random.randrange(12))
        ]
        groups = form_groups(tickets, size, accepted, 10)
        aliases = [ticket.alias for group in groups for ticket in group]
        assert len(set(aliases)) == len(aliases) == size * len(groups)
        for group in groups:
            spread = max(one.rating for one in group) - min(one.rating for one in group)
            assert all(spread <= 100 + 50 * (10 - one.since) for one in group)
        formed += len(groups)
    assert formed > 20


def test_nearer_of_two_acceptable_opponents_is_chosen():
    tickets = [Ticket(str(rating), 0, 99, rating) for rating in (1000, 1090, 1100)]
    assert form_groups(tickets, 2, RatingRange(100, 0), 0) == [tickets[1:]]


@in_virtual_time
async def test_player_who_is_erased_while_waiting_leaves_no_profile(tmp_path):
    async with simulated(tmp_path, creator_key=KEY) as (_, server):
        waiting = asyncio.create_task(rated(server, "ann", 0, profile={"name": "Ann"}))
        await asyncio.sleep(1)
        await server.ok("DELETE", "players/ann", token=server.admin_key)
        bob, _ = await rated(server, "bob", 0), await waiting
        assert "ann" not in str(await server.ok("GET", f"runs/{bob['runId']}/summary", token=KEY)).lower()

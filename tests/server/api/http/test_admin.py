import asyncio
from uuid import uuid4

import pytest

from tests.server.games import branch, play_solo
from tests.server.harness import serving
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated


async def test_runs_are_listed_in_pages_for_the_admin_alone(server):
    games = [await server.create_and_join("spar") for _ in range(3)]
    await games[0].p1.execute(games[0].p1.command("CONCEDE"))
    first = await server.ok("GET", "runs?limit=2", token=server.admin_key)
    second = await server.ok("GET", f"runs?limit=2&after={first['next']}", token=server.admin_key)
    assert {run["runId"]: run["finished"] for run in first["runs"] + second["runs"]} == {
        game.run_id: game is games[0] for game in games
    }
    assert "next" not in second
    for method, path in ("GET", "runs"), ("DELETE", f"runs/{games[1].run_id}"):
        assert await server.refusal(method, path, token=games[1].tokens["p1"]) == (403, "forbidden")


@in_virtual_time
async def test_deleting_a_run_closes_its_sockets_on_every_node(tmp_path):
    async with simulated(tmp_path, 3) as (_, host, second, third):
        game = await host.create_and_join("turns")
        far, path = await second.join(game.run_id, game.tokens["spectator"]), f"runs/{game.run_id}"
        await third.ok("DELETE", path, token=third.admin_key)
        assert [await peer.close_code() for peer in (game.p1, far)] == [4003, 4003]
        assert await host.refusal("GET", path, token=game.tokens["p1"]) == (404, "not_found")
        assert await host.refusal("DELETE", path, token=host.admin_key) == (404, "not_found")
        assert host.node.unattended.records == {}


@pytest.mark.parametrize(("retention", "kept"), [(None, 2), (60, 1)])
@in_virtual_time
async def test_finished_run_is_kept_unless_a_retention_is_set(tmp_path, retention, kept):
    async with simulated(tmp_path, retention_seconds=retention) as (world, server):
        live, finished = await server.create("spar"), await server.create_and_join("spar")
        await finished.p1.execute(finished.p1.command("CONCEDE"))
        await asyncio.sleep(59)
        assert len(await world.network.store.run_ids("", 9)) == 2
        await asyncio.sleep(40)
        runs = await world.network.store.run_ids("", 9)
        assert (len(runs), live.run_id in runs) == (kept, True)


@in_virtual_time
async def test_revoked_token_is_dead_on_every_node_and_after_a_crash(tmp_path):
    async with simulated(tmp_path, 3) as (_, host, second, third):
        game = await host.create_and_watch("spar")
        old, path = game.tokens["p1"], f"runs/{game.run_id}"
        thief = await second.join(game.run_id, old)
        new = (await third.ok("POST", f"{path}/revocations", {}, old))["token"]
        assert ((await thief.receive())["code"], await thief.close_code()) == ("forbidden", 4003)
        host.crash()
        for hello in {}, {"after": 1}:
            peer = await second.open_socket(game.run_id)
            await peer.send({"kind": "hello", "token": old} | hello)
            assert (await peer.receive())["code"] == "forbidden"
        for method, route in (
            ("GET", ""),
            ("GET", "/history"),
            ("POST", "/commands"),
            ("POST", "/revocations"),
        ):
            assert await third.refusal(method, path + route, token=old) == (403, "forbidden")
        p1 = await third.join(game.run_id, new)
        await p1.execute(p1.card("jab", "p2"))


async def test_a_revocation_whose_answer_was_lost_is_repeated_by_its_sender_alone(tmp_path, store_settings):
    body = {"requestId": str(uuid4())}
    async with serving(tmp_path, **store_settings) as server:
        game = await server.create("spar")
        old, path = game.tokens["p1"], f"runs/{game.run_id}/revocations"
        first, *others = await asyncio.gather(*(server.ok("POST", path, body, old) for _ in range(4)))
        assert others == [first] * 3
    async with serving(tmp_path, **store_settings) as server:
        assert await server.ok("POST", path, body, old) == first
        for token, other in (old, {}), (old, {"requestId": str(uuid4())}), (game.tokens["p2"], body):
            assert await server.refusal("POST", path, other | {"holder": "p1"}, token) == (403, "forbidden")
        assert await server.refusal("POST", path, {"requestId": "7"}, first["token"]) == (400, "malformed")
        await server.join(game.run_id, first["token"])
        await server.ok("POST", path, {"holder": "p1"}, server.admin_key)
        assert await server.refusal("POST", path, body, old) == (403, "forbidden")


async def test_a_repeat_is_answered_if_its_original_lands_just_after_it_has_read_the_run(
    tmp_path, store_settings, monkeypatch
):
    async with serving(tmp_path, **store_settings) as server:
        game, store, originals = await server.create("spar"), server.node.store, []
        request = "POST", f"runs/{game.run_id}/revocations", {"requestId": str(uuid4())}, game.tokens["p1"]

        async def read_and_let_the_original_land(run_id):
            monkeypatch.undo()
            head = await store.head(run_id)
            originals.append(await server.ok(*request))
            return head

        monkeypatch.setattr(store, "head", read_and_let_the_original_land)
        assert [await server.ok(*request)] == originals


@in_virtual_time
async def test_a_revocation_is_repeated_on_any_node(tmp_path):
    async with simulated(tmp_path, 3) as (_, host, second, third):
        game = await host.create_and_watch("spar")
        request = "POST", f"runs/{game.run_id}/revocations", {"requestId": str(uuid4())}, game.tokens["p1"]
        first = await second.ok(*request)
        host.crash()
        assert await third.ok(*request) == first
        await third.join(game.run_id, first["token"])


async def test_the_admin_finds_the_branches_of_a_deleted_run(server):
    game = await play_solo(server)
    child = await branch(server, game.run_id, game.tokens["p1"], 2)
    await child["peer"].execute(child["peer"].command("END_TURN"))
    grandchild = await branch(server, child["runId"], child["token"], 2)
    other = await server.create("spar")
    await server.ok("DELETE", f"runs/{game.run_id}", token=server.admin_key)
    listed = (await server.ok("GET", "runs", token=server.admin_key))["runs"]
    assert {run["runId"]: run.get("branchOf") for run in listed} == {
        child["runId"]: game.run_id,
        grandchild["runId"]: child["runId"],
        other.run_id: None,
    }


async def test_nobody_but_the_admin_gets_a_token_that_shows_more_than_their_own(server):
    game, run = await server.create_and_join("spar"), await server.ok("POST", "runs", {"modeId": "tour"})
    here, there = (f"runs/{id}/revocations" for id in (game.run_id, run["runId"]))
    for path, token, holder, refusal in [
        (here, game.tokens["p1"], "p2", (403, "forbidden")),
        (here, game.tokens["spectator"], None, (403, "forbidden")),
        (there, run["ownerToken"], "a", (403, "forbidden")),
        (here, server.admin_key, "p3", (404, "not_found")),
        (here, server.admin_key, None, (400, "malformed")),
    ]:
        assert await server.refusal("POST", path, {"holder": holder}, token) == refusal
    await server.ok("POST", there, {"holder": "$spectator"}, run["ownerToken"])
    await server.ok("POST", here, {"holder": "p2"}, server.admin_key)
    assert await game.p2.close_code() == 4003
    await game.p1.execute(game.p1.command("END_TURN"))

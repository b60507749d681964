import codecs
import json

from tests.server import sample_pack
from tests.server.games import branch, get, play_duel, play_solo
from tests.server.harness import serving
from tiltyard_server.settings import Limits


async def test_a_branch_goes_its_own_way_and_leaves_the_original(either_server):
    server, game = either_server, await play_solo(either_server, turns=1)
    journal = await server.node.store.entries(game.run_id, 1, 99)
    made = await branch(server, game.run_id, game.tokens["p1"], 2)
    peer, origin = made["peer"], {"kind": "branch", "runId": game.run_id, "sequence": 2}
    assert (peer.head["hash"], peer.head["origin"]) == (
        (await get(server, game, "timeline/2/state"))["hash"],
        "branch",
    )

    for _ in range(2):
        await peer.execute(peer.card("jab", "dummy"))
    assert (peer.vigour("dummy"), game.p1.vigour("dummy")) == (18, 19)
    assert await server.node.store.entries(game.run_id, 1, 99) == journal
    run = f"runs/{made['runId']}"
    assert (
        made["origin"]
        == (await server.ok("GET", f"{run}/provenance", token=made["token"]))["origin"]
        == origin
    )
    assert (await server.ok("GET", run, token=made["token"]))["origin"] == "branch"
    assert (await server.ok("POST", f"{run}/verify", token=made["token"]))["valid"]
    assert await server.refusal("GET", run, token=game.tokens["p1"]) == (403, "forbidden")


async def test_a_finished_game_branches_with_its_stack_open(server):
    game = await server.create_and_join("joust")
    await game.p1.execute(game.p1.card("jab", "p2"))
    await game.p1.execute(game.p1.command("CONCEDE"))
    made = await branch(server, game.run_id, game.tokens["p2"], 3)
    assert list(made["invites"]) == ["p1"]
    await made["peer"].execute(made["peer"].command("PASS_PRIORITY"))
    assert made["peer"].vigour("p2") == 19


async def test_a_game_branches_with_a_choice_open(server):
    game = await server.create_and_join("spar")
    await game.p1.execute(game.p1.card("vote"))
    await game.p1.execute(game.p1.command("CONCEDE"))
    peer = (await branch(server, game.run_id, game.tokens["p2"], 3))["peer"]
    assert (await peer.execute(peer.command("CHOOSE", {"chosen": [2]})))["sequence"] == 2


async def test_only_the_player_of_a_live_solo_game_can_branch_save_or_export(server):
    duel, solo = await play_duel(server), await play_solo(server)
    for game, holder in (duel, "p1"), (duel, "spectator"), (solo, "spectator"):
        for method, path in ("POST", "timeline/2/branches"), ("GET", "save"), ("GET", "replay"):
            refusal = await server.refusal(
                method, f"combats/{game.combat_id}/{path}", token=game.tokens[holder]
            )
            assert refusal == (403, "forbidden")
        assert "seed" not in await get(server, game, "provenance", holder)


async def test_a_sandbox_starts_from_a_chosen_hand_and_branches_while_live(server):
    run = await server.ok("POST", "runs", {"modeId": "open"})
    owner = await server.join(run["runId"], run["ownerToken"])
    cast = {
        "participants": [sample_pack.seat("a", ["finisher"]), sample_pack.seat("b")],
        "initialResourceValues": {"a": {"vigour": 3}},
    }
    await owner.execute(owner.command("START_ENCOUNTER", cast))
    made = await branch(server, run["runId"], run["ownerToken"], 2)
    claim = {"invite": made["invites"]["a"], "claimId": "a"}
    seat = await server.join(
        made["runId"], (await server.ok("POST", f"runs/{made['runId']}/seats", claim))["token"]
    )
    assert (await seat.execute(seat.card("finisher", "b")))["runOutcome"]["winners"] == ["a"]
    assert seat.vigour("a") == 3


async def test_a_save_plays_on_in_another_store_with_the_same_hashes(server, tmp_path, redis_url):
    game = await play_solo(server)
    # As an editor on Windows may leave it.
    text = codecs.BOM_UTF8 + json.dumps(await get(server, game, "save"), indent=2, sort_keys=True).encode()
    async with serving(tmp_path / "other", redis=redis_url) as other:
        made = await other.ok("POST", "runs/import", text.replace(b": 20", b": 20.0"))
        peer = await other.join(made["runId"], made["ownerToken"])
        assert (made["origin"], peer.head["origin"]) == ({"kind": "import"}, "import")
        for player in peer, game.p1:
            await player.execute(player.card("jab", "dummy"))
        assert peer.head["finalHash"] == game.p1.head["finalHash"]
        run, token = f"runs/{made['runId']}", made["ownerToken"]
        assert (await other.ok("POST", f"{run}/verify", token=token))["valid"]
        assert await other.refusal("GET", f"{run}/replay", token=token) == (422, "illegal")


async def test_a_duel_s_save_is_imported_if_it_is_over_or_by_the_admin(server):
    game = await play_duel(server, finished=True)
    assert (await server.request("POST", "runs/import", await get(server, game, "save")))[0] == 201
    live = await get(server, game, "save?sequence=3")
    assert await server.refusal("POST", "runs/import", live) == (403, "forbidden")
    assert list((await server.ok("POST", "runs/import", live, token=server.admin_key))["invites"]) == [
        "p1",
        "p2",
    ]


async def test_a_bad_save_is_refused_with_its_cause_and_stores_nothing(server):
    game = await play_solo(server)
    save = await get(server, game, "save")
    for body, status, cause in [
        (json.dumps(save).encode()[:-9], 400, "truncated"),
        ([], 400, "Expected `object`"),
        (save | {"revision": "0" * 64}, 422, "lacks the save's revision of 'yard'"),
        (save | {"zones": {}}, 422, "table/actors"),
        (save | {"pack": "x" * 2**22}, 413, "at most"),
    ]:
        found, answer = await server.request("POST", "runs/import", body)
        assert (found, cause in answer["message"]) == (status, True), answer
    assert await server.node.store.run_ids("", 9) == [game.run_id]


async def test_a_save_with_too_many_entities_needs_the_admin(server):
    save = await get(server, await play_solo(server), "save")
    object.__setattr__(server.node.settings, "limits", Limits(cards=1, participants=2))
    assert await server.refusal("POST", "runs/import", save) == (413, "too_large")
    await server.ok("POST", "runs/import", save, token=server.admin_key)

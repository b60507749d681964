import pytest

from tests.server.games import branch, play_duel
from tests.server.ranked import BLUE, KEY, RED, WINNING, finish_match, join_match, result_of
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated


def ask(server, game, holder):
    return server.request("POST", f"runs/{game.run_id}/rematch", token=game.tokens[holder])


@in_virtual_time
async def test_when_every_seat_has_asked_each_gets_a_token_of_one_new_game(tmp_path):
    async with simulated(tmp_path, 2, creator_key=KEY) as (_, host, other):
        game = await finish_match(
            host, "built", RED | {"loadout": WINNING}, BLUE, allowRematch=True, metadata=7
        )
        assert await ask(other, game, "p1") == (202, {"status": "waiting", "waitingFor": ["p2"]})
        while (await game.p2.receive(presence=True)).get("rematch") != ["p1"]:
            pass
        (_, second), (_, first) = await ask(host, game, "p2"), await ask(other, game, "p1")
        assert (first["runId"], first["seatId"], second["seatId"]) == (second["runId"], "p1", "p2")
        assert await ask(other, game, "p2") == (200, second)

        p1 = await other.join(first["runId"], first["token"])
        assert (p1.head["profiles"]["p2"], p1.head["waitingFor"]) == ({"name": "Blue"}, ["p2"])
        await p1.execute(p1.card("finisher", "p2"))
        event = await result_of(host, first["runId"])
        assert (event["rematchOf"], event["metadata"], event["seats"]["p1"]["playerId"]) == (
            game.run_id,
            7,
            "u-red",
        )


async def test_backends_game_allows_it_only_if_the_backend_said_so(backend):
    assert (await ask(backend, await finish_match(backend), "p1"))[0] == 403
    assert (await ask(backend, await join_match(backend, allowRematch=True), "p1"))[0] == 422
    assert (await ask(backend, await finish_match(backend, allowRematch=True), "spectator"))[0] == 403


async def test_game_without_a_backend_allows_it_but_its_branch_does_not(server):
    game = await play_duel(server, finished=True)
    assert [(await ask(server, game, seat))[0] for seat in ("p1", "p2")] == [202, 200]
    made = await branch(server, game.run_id, game.tokens["p1"], 6)
    assert await server.refusal("POST", f"runs/{made['runId']}/rematch", token=made["token"]) == (
        403,
        "forbidden",
    )


@pytest.mark.parametrize("mode", ["quest", "alone"])
async def test_solo_run_starts_again_at_once(server, mode):
    made = await server.ok("POST", "runs", {"modeId": mode, "profile": {"name": "Red"}})
    owner = await server.join(made["runId"], made["ownerToken"])
    await owner.execute(owner.command("CONCEDE"))
    again = await server.ok("POST", f"runs/{made['runId']}/rematch", token=made["ownerToken"])
    player = await server.join(again["runId"], again["token"])
    assert (player.head["profiles"], "prompt" in player.head) == ({again["seatId"]: {"name": "Red"}}, True)


@pytest.mark.parametrize("allowed", [False, True])
async def test_snapshot_says_whether_a_rematch_is_allowed_and_how_a_player_left(backend, allowed):
    game = await join_match(backend, allowRematch=allowed)
    assert (game.p1.head.get("allowsRematch", False), "left" in game.p1.head) == (allowed, False)
    ending = await game.p2.execute(game.p2.command("CONCEDE"))
    snapshot = await backend.ok("GET", f"runs/{game.run_id}", token=game.tokens["spectator"])
    assert ending["left"] == snapshot["left"] == {"p2": "conceded"}


async def test_rematch_that_was_deleted_is_not_made_again(server):
    game = await play_duel(server, finished=True)
    _, (_, rematch) = [await ask(server, game, seat) for seat in ("p1", "p2")]
    await server.ok("DELETE", f"runs/{rematch['runId']}", token=server.admin_key)
    assert (await ask(server, game, "p1"))[0] == 404
